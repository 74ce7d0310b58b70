"""A model's folder, as its manifest describes it. docs/models.md has the format.

Every `Language()` imports this module, so it stays light.
"""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError

FORMAT_VERSION = 1
MANIFEST, CARD = "manifest.json", "README.md"
#: The networks that a model may have. `tok2vec` and `discriminative` go together.
PARTS = ("tok2vec", "discriminative", "generative")
#: spaCy's code for many languages. A model that lists it serves any.
ANY_LANGUAGE = "xx"
#: The setting that names a language model, and that model's key among `base_models`.
LANGUAGE_MODEL = "language_model"
#: The settings that a manifest may give, with their values where neither it nor the config does.
UNTUNED_SETTINGS: dict[str, Any] = {
    "proposal_weight": 0.5,
    "span_weight": 0.0,
    "calibration": (0.493, 0.233),
    "int8": False,
    LANGUAGE_MODEL: None,
}


@dataclass(frozen=True)
class Manifest:
    """Every field but `folder` is a key of the file."""

    folder: Path
    name: str
    #: spaCy's codes. A command makes a blank pipeline of the first.
    languages: list[str]
    description: str = ""
    license: str = ""
    #: Whether a pipeline of these languages takes it unasked. Only a bundled model can be that.
    default: bool = False
    #: The networks whose weights are in the folder.
    parts: list[str] = field(default_factory=list)
    #: For each further network, the name of the model that has its weights.
    borrows: dict[str, str] = field(default_factory=dict)
    #: For each part over a frozen pretrained model, and for the `language_model`, that model's
    #: name, revision and identity.
    base_models: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: What the component's settings are where a config leaves them null.
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        """Return the manifest in `folder`, or raise `InputError` with what is wrong with it."""
        try:
            fields = dict(json.loads((folder / MANIFEST).read_bytes()))
            if fields.pop("format", FORMAT_VERSION) > FORMAT_VERSION:
                raise ValueError("It is from a later release. Upgrade spacy-rnng.")
            manifest = cls(folder, **fields)
            manifest._validate()
        except (ValueError, TypeError) as error:
            raise InputError(f"Cannot read {folder / MANIFEST}: {error}") from None
        return manifest

    def write(self) -> None:
        """Write the manifest into its folder."""
        fields = {"format": FORMAT_VERSION, **asdict(self)}
        del fields["folder"]
        text = json.dumps(fields, indent=2, ensure_ascii=False)
        (self.folder / MANIFEST).write_text(f"{text}\n", "utf-8")

    @property
    def size(self) -> int:
        """The bytes of the weights in the folder."""
        return sum(self.file(part).stat().st_size for part in self.parts)

    def file(self, part: str) -> Path:
        """Return the file with the weights of one of its `parts`."""
        return self.folder / f"{part}.safetensors"

    def serves(self, language: str | None) -> bool:
        """Whether it is for this language."""
        return language in self.languages or ANY_LANGUAGE in self.languages

    def _validate(self) -> None:
        for name, example in vars(Manifest(self.folder, "", [])).items():
            if not isinstance(getattr(self, name), type(example)):
                raise ValueError(f"{name} must be a {type(example).__name__}.")
        if unknown := set(self.settings) - set(UNTUNED_SETTINGS):
            raise ValueError(f"settings may be {', '.join(UNTUNED_SETTINGS)}, not {min(unknown)}.")
        if sorted([*self.parts, *self.borrows]) not in (sorted(PARTS), sorted(PARTS[:2])):
            raise ValueError(
                "parts and borrows must name tok2vec and discriminative once between them, and "
                "may name generative."
            )
        if not self.languages or not all("name" in base for base in self.base_models.values()):
            raise ValueError("It needs one of languages at least, and a name for each base model.")
