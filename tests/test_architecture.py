"""Imports point one way, and the core is pure."""

import ast
import dataclasses
import re
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest
from rating_ledger.projections import RatingLedger
from rating_ledger.projections.queries.question import Scope, ScopeKeywords

ROOT = Path(__file__).parents[1]
LAYERS = ["ledger", "projections", "cli"]
SOURCES = [path.relative_to(ROOT) for layer in LAYERS for path in sorted((ROOT / layer).rglob("*.py"))]
PURE = {"collections", "contextlib", "dataclasses", "functools", "itertools", "math", "numpy", "operator", "typing"}
# The core shares the definitions of a match's columns, the settings and the lengths of periods.
DEFINITIONS = ("packed.Matches", "settings.Settings", "calendar.NOMINAL_DAYS", "zones.DAY")
FOR_THE_CORE = ("rating_ledger.projections.core", *(f"rating_ledger.ledger.{name}" for name in DEFINITIONS))
# The parts of projections/, each of which may import only those before it.
PARTS = """progress core answers history words disputes cache people transaction tournaments members ledger_file upkeep
    queries importing commands tuning facade"""
FOR_COMPILING = {"inspect", "pathlib", "threading", "zlib"}


def imports(path):
    package = ".".join(["rating_ledger", *path.parent.parts])
    for node in ast.walk(ast.parse((ROOT / path).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS[:2])
def test_imports_point_one_way(layer):
    above = tuple(f"rating_ledger.{name}." for name in LAYERS[LAYERS.index(layer) + 1 :])
    found = [(path, name) for path in SOURCES if path.parts[0] == layer for name in imports(path)]
    assert found
    assert [(path, name) for path, name in found if f"{name}.".startswith(above)] == []


@pytest.mark.parametrize("path", [path for path in SOURCES if "core" in path.parts], ids=str)
def test_the_core_has_no_files_clock_chance_or_ledger(path):
    allowed = PURE | (FOR_COMPILING if path.name in ("engine.py", "compiler.py") else set())
    outside = {name.split(".")[0] for name in imports(path) if not name.startswith(FOR_THE_CORE)}
    assert outside <= allowed
    tree = ast.parse((ROOT / path).read_text("utf-8"))
    used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in ast.walk(tree)}
    assert not used & {"open", "print", "input", "random", "load", "save", "fromfile", "tofile"}


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {".".join(["rating_ledger", *path.parent.parts]) for path in SOURCES}


def test_imports_point_one_way_within_the_projections():
    order, prefix = PARTS.split(), "rating_ledger.projections."
    backwards = [
        (str(path), name)
        for path in SOURCES
        if path.parts[0] == "projections" and path.stem != "__init__"
        for name in imports(path)
        if name.startswith(prefix)
        and order.index(name.removeprefix(prefix).split(".")[0]) > order.index(path.parts[1].removesuffix(".py"))
    ]
    assert backwards == []


def test_the_facade_is_one_class():
    assert RatingLedger.__bases__ == (object,)


def test_only_the_command_line_spells_its_options():
    spelled = [
        (str(path), node.value)
        for path in SOURCES
        if path.parts[0] != "cli" and path.name != "advice.py"
        for node in ast.walk(ast.parse((ROOT / path).read_text("utf-8")))
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and re.search(r"(^| )--(?!json)[a-z]", node.value)
    ]
    assert spelled == []


def test_a_scope_has_the_same_keywords_as_fields():
    assert list(ScopeKeywords.__annotations__) == [field.name for field in dataclasses.fields(Scope)]
