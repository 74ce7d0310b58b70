"""The names that programs may rely on. Run as a file, it lists those of a checkout."""

import ast
import inspect
import json
import re
import sys
from enum import EnumType
from importlib.metadata import distribution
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
    return [f"{own.name} {own.kind.name} {default(own.default)}" for own in parameters]


def describe(value):
    """A function's signature, or a class's with those of its public methods and its fields."""
    if not inspect.isclass(value):
        return {"()": signature(value)} if inspect.isroutine(value) else {}
    if issubclass(value, Exception):
        return {}
    members = {name: own for name, own in vars(value).items() if not name.startswith("_")}
    return {"()": signature(value)} | {
        name: signature(own) if inspect.isfunction(own) else [] for name, own in members.items()
    }


def registered():
    points = distribution("spacy-rnng").entry_points
    spacy.blank("en")
    return {
        f"{point.group} {point.name}": signature(
            getattr(spacy.registry, point.group.removeprefix("spacy_")).get(point.name)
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
    return {owner.__name__: sorted(own) for owner, own in zip((Doc, Span, Token), tables)}


def commands():
    def parameter(own):
        annotation = own.type_descriptor.annotation
        choices = [one.value for one in annotation] if isinstance(annotation, EnumType) else []
        default = getattr(own.default, "value", own.default)
        return {"default": default, "required": own.required, "choices": choices}

    return {
        name: {
            flag: parameter(own)
            for own in command.params
            for flag in [*own.opts, *own.secondary_opts]
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def project(checkout):
    listed = srsly.read_yaml(checkout / "project.yml")
    names = [*listed["workflows"], *(command["name"] for command in listed["commands"])]
    return {"variables": list(listed["vars"]), "commands": names}


def _paths(checkout):
    """`__all__`, the dotted paths in the docs, and what the scripts import."""
    found = {f"spacy_rnng.{name}" for name in spacy_rnng.__all__}
    for page in [checkout / "README.md", *checkout.glob("docs/*.md")]:
        found.update(re.findall(r"\bspacy_rnng(?:\.\w+)+", page.read_text("utf-8")))
    for script in checkout.glob("scripts/*.py"):
        nodes = list(ast.walk(ast.parse(script.read_text("utf-8"))))
        imported = {
            alias.name: f"{node.module}.{alias.name}"
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.module.startswith("spacy_rnng")
            for alias in node.names
        }
        found.update(imported.values())
        for node in nodes:
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in imported:
                found.add(f"{imported[node.value.id]}.{node.attr}")
    return sorted(path for path in found if not re.search(r"\.v\d+$", path))


if __name__ == "__main__":
    checkout = Path(sys.argv[1])
    surface = {
        "paths": {path: describe(resolve_name(path)) for path in _paths(checkout)},
        "registered": registered(),
        "settings": settings(),
        "extensions": extensions(),
        "commands": commands(),
        "project": project(checkout),
    }
    # One line for each name.
    groups = (
        f'"{group}": {{\n'
        + ",\n".join(f"  {json.dumps(name)}: {json.dumps(own)}" for name, own in entries.items())
        + "\n}"
        for group, entries in surface.items()
    )
    SURFACE.write_text("{\n" + ",\n".join(groups) + "\n}\n")
