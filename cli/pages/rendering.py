"""The Jinja environment of pages and reports. Everything is escaped unless it is Markup."""

from functools import cache
from pathlib import Path
from typing import Any, cast

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...projections import words
from .. import wording
from ..output import figure
from . import linking

TEMPLATES = Path(__file__).with_name("templates")


@cache
def stylesheet() -> Markup:
    return Markup((TEMPLATES / "style.css").read_text("utf-8"))


def _signed(points: float | None, form: str = "+.1f") -> Markup:
    """A change, in the colour of its direction."""
    if points is None:
        return Markup()
    shown = figure(points, form)
    colour = "up" if float(shown) > 0 else "down" if float(shown) < 0 else "muted"
    return Markup(f'<span class="{colour}">{shown.replace("-", "−")}</span>')


@cache
def environment(*folders: Path) -> Environment:
    """Finds templates in `folders`, then among the shared ones."""
    made = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    cast(dict[str, Any], made.filters).update(
        figure=figure,
        day=wording.day,
        record=wording.record,
        signed=_signed,
        to=linking.anchor,
        match_label=linking.match_label,
        linked=linking.linked,
        named=linking.name,
    )
    cast(dict[str, Any], made.globals).update(stylesheet=stylesheet(), wording=wording, count=words.count)
    return made


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(values)
