"""Imports point one way, and the core is pure."""

import ast
import tomllib
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path

import pytest
from rating_ledger.projections import RatingLedger

ROOT = Path(__file__).parents[1]
LAYERS = ["ledger", "projections", "cli"]
SOURCES = [path.relative_to(ROOT) for layer in LAYERS for path in sorted((ROOT / layer).rglob("*.py"))]
PURE = {"collections", "contextlib", "dataclasses", "functools", "itertools", "math", "numpy", "operator", "typing"}
FOR_COMPILING = {"inspect", "threading", "zlib"}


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
    allowed = PURE | (FOR_COMPILING if path.name == "engine.py" else set())
    outside = {name.split(".")[0] for name in imports(path) if not name.startswith("rating_ledger.projections.core")}
    assert outside <= allowed
    tree = ast.parse((ROOT / path).read_text("utf-8"))
    used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in ast.walk(tree)}
    assert not used & {"open", "print", "input", "random", "load", "save", "fromfile", "tofile"}


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {".".join(["rating_ledger", *path.parent.parts]) for path in SOURCES}


def test_no_job_overrides_another_by_accident():
    names = [name for job in RatingLedger.__mro__[:-1] for name in vars(job) if not name.startswith("__")]
    assert [name for name, count in Counter(names).items() if count > 1] == []
