"""The names that programs may rely on. Run as a file, it lists those of a checkout."""

import inspect
import json
import re
import sys
from enum import EnumType
from importlib.metadata import distribution
from itertools import count
from pathlib import Path
from pkgutil import resolve_name

import spacy
import srsly
import typer
from spacy.tokens import Doc, Span, Token
from spacy.tokens.underscore import Underscore

import spacy_rnng
from spacy_rnng.cli import app

SURFACE = Path(__file__).with_suffix(".json")


def signature(function):
    """Each parameter's name, kind and default. A default is given if it is a plain value."""

    def default(value):
        if value is inspect.Parameter.empty:
            return "required"
        return repr(value) if isinstance(value, str | int | float | tuple | None) else "optional"

    parameters = inspect.signature(function).parameters.values()
    return [f"{one.name} {one.kind.name} {default(one.default)}" for one in parameters]


def describe(value):
    """A function's signature, or a class's with those of its public methods and its fields."""
    if not inspect.isclass(value):
        return {"()": signature(value)} if inspect.isroutine(value) else {}
    if issubclass(value, Exception):
        return {}
    return {"()": signature(value)} | {
        name: signature(member) if inspect.isfunction(member) else []
        for name, member in inspect.getmembers(value)
        if not name.startswith("_")
    }


def registered():
    points = distribution("spacy-rnng").entry_points
    spacy.blank("en")
    return {
        f"{point.group} {point.name}": signature(
            getattr(spacy.registry, point.group.split("_", 1)[1]).get(point.name)
        )
        for point in points
        if point.group not in ("spacy_cli", "spacy_factories")
    }


def settings():
    def flat(block, path):
        for name, value in block.items():
            if isinstance(value, dict):
                yield from flat(value, f"{path}.{name}")
            else:
                yield f"{path}.{name}", value

    nlp = spacy.blank("en")
    defaults = {
        n: nlp.get_factory_meta(n).default_config for n in ("rnng_parser", "rnng_sentiment")
    }
    return dict(flat(defaults, "components"))


def extensions():
    spacy_rnng.register_extensions()
    tables = Underscore.doc_extensions, Underscore.span_extensions, Underscore.token_extensions
    return {owner.__name__: sorted(names) for owner, names in zip((Doc, Span, Token), tables)}


def commands():
    """Each command's flags by their spellings, and its arguments by their places."""

    def describe_parameter(parameter):
        annotation = parameter.type_descriptor.annotation
        choices = [one.value for one in annotation] if isinstance(annotation, EnumType) else []
        default = getattr(parameter.default, "value", parameter.default)
        return {"default": default, "required": parameter.required, "choices": choices}

    def parameters(command):
        places = count(1)
        for parameter in command.params:
            flags = [*parameter.opts, *parameter.secondary_opts]
            for flag in flags if flags[0].startswith("-") else [f"argument {next(places)}"]:
                yield flag, describe_parameter(parameter)

    found = typer.main.get_command(app).commands
    return {name: dict(parameters(command)) for name, command in found.items()}


def project(checkout):
    listed = srsly.read_yaml(checkout / "project.yml")
    names = [*listed["workflows"], *(command["name"] for command in listed["commands"])]
    return {"variables": list(listed["vars"]), "commands": names}


def _documented_paths(manual):
    """Each dotted path in the manual, with those of its members that the manual names."""
    paths = set(re.findall(r"\bspacy_rnng(?:\.\w+)+", manual))
    paths |= set(map(".".join, re.findall(r"from (spacy_rnng[\w.]*) import (\w+)", manual)))
    members = {"()", *re.findall(r"[.`](\w+)[(`]", manual)}
    return {
        path: {
            name: found for name, found in describe(resolve_name(path)).items() if name in members
        }
        for path in sorted(paths)
        if not re.search(r"\.v\d+$", path)
    }


def _documented_project(checkout, manual):
    listed = project(checkout)
    workflows = srsly.read_yaml(checkout / "project.yml")["workflows"]
    commands = {*workflows, *re.findall(r"project run ([\w-]+)", manual)}
    # The manual promises every variable.
    return listed | {"commands": [name for name in listed["commands"] if name in commands]}


if __name__ == "__main__":
    checkout = Path(sys.argv[1])
    pages = ["README.md", "docs/*.md", "spacy_rnng/bundled/**/README.md"]
    manual = "".join(path.read_text("utf-8") for page in pages for path in checkout.glob(page))
    surface = {
        "paths": _documented_paths(manual),
        "registered": registered(),
        "settings": settings(),
        "extensions": extensions(),
        "commands": commands(),
        "project": _documented_project(checkout, manual),
    }
    # One line for each name.
    groups = (
        f'"{group}": {{\n'
        + ",\n".join(
            f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items()
        )
        + "\n}"
        for group, entries in surface.items()
    )
    SURFACE.write_text("{\n" + ",\n".join(groups) + "\n}\n")
