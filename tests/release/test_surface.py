"""The names that released user docs show, which `surface.txt` lists, keep working."""

import inspect
from pathlib import Path
from typing import Protocol

import typer
from pydantic import BaseModel

import evalkit
from evalkit.cli.app import app
from evalkit.helpdesk import api, forms
from evalkit.options import InspectorOptions, RunOptions

SURFACE = Path(__file__).with_name("surface.txt")


def parameters(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name not in ("self", "cls") and parameter.kind != parameter.VAR_KEYWORD:
            position = "" if parameter.kind == parameter.KEYWORD_ONLY else f" at {place}"
            yield f"{name}({parameter.name}{position})"


def python_names():
    for name in evalkit.__all__:
        thing = getattr(evalkit, name)
        if not inspect.isclass(thing):
            yield from parameters(name, thing)
            continue
        yield name
        if issubclass(thing, BaseModel):
            yield from (f"{name}.{field}" for field in thing.model_fields)
        elif "__init__" in vars(thing) and Protocol not in thing.__bases__:
            yield from parameters(name, thing)
        for member, value in inspect.getmembers_static(thing):
            if not member.startswith(("_", "model_")) and inspect.isfunction(value):
                yield from parameters(f"{name}.{member}", value)
            elif not member.startswith("_") and isinstance(value, property):
                yield f"{name}.{member}"
    yield from (f"QualityInspector({option})" for option in InspectorOptions.model_fields)
    yield from (f"score({option})" for option in RunOptions.model_fields)


def commands(name, command):
    yield name
    yield from (f"{name} {flag}" for p in command.params for flag in p.opts if flag.startswith("-"))
    for child, below in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {child}", below)


def routes():
    for route in [*api.routes(None).routes, *forms.routes(None).routes]:
        yield from (f"{method} {route.path}" for method in route.methods)


def surface():
    return {*python_names(), *commands("evalkit", typer.main.get_command(app)), *routes()}


def test_all_that_was_released_is_still_there():
    assert set(SURFACE.read_text("utf-8").splitlines()) - surface() == set()
