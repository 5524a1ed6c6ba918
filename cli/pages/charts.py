"""Matplotlib figures as SVG that can stand in a page. Draw them in the colours of `colours`."""

import io
import threading
import warnings
from collections.abc import Callable
from typing import Any, cast
from xml.etree import ElementTree

import matplotlib.style
from markupsafe import Markup
from matplotlib.figure import Figure

from .colours import GRID, INK, MUTED, SERIES

Draw = Callable[[Figure], object]

_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",  # text stays text, in the reader's fonts
    "text.parse_math": False,
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": GRID,
    "axes.facecolor": "none",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": f"cycler(color={list(SERIES)})",
    "grid.color": GRID,
    "xtick.color": GRID,
    "ytick.color": GRID,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.frameon": False,
}
_LOCK = threading.Lock()  # matplotlib's settings are global
_SVG, _LINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}"


def _svg(draw: Draw, label: str, size: tuple[float, float]) -> Markup:
    """Call `draw` on a new figure of `size` inches. `label` describes it to a screen reader."""
    out = io.StringIO()
    # The salt makes ids repeatable, yet different among the charts of one page.
    style = _STYLE | {"svg.hashsalt": f"{label}{size}"}
    with _LOCK, cast(Any, matplotlib.style).context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=size, layout="constrained", facecolor="none")
        draw(figure)
        cast(Any, figure).savefig(out, format="svg")
    root = ElementTree.fromstring(out.getvalue())
    for element in list(root.iter()):
        _make_plain(element)
    root.attrib.update({"xmlns": _SVG[1:-1], "role": "img", "aria-label": label, "class": "chart"})
    root.set("font-family", "system-ui, sans-serif")
    root.set("stroke-linejoin", "round")
    return Markup(ElementTree.tostring(root, "unicode"))


def responsive(draw: Draw, label: str, *, height: float = 3.6) -> Markup:
    """The chart at two widths, of which the stylesheet shows one, so that a phone can read its text."""
    wide, narrow = (_svg(draw, label, size) for size in ((9, height), (4.4, height * 0.85)))
    return Markup('<div class="wide">{}</div><div class="narrow">{}</div>').format(wide, narrow)


def _make_plain(element: ElementTree.Element) -> None:
    """No namespaces, which HTML does not read, and no inline styles, which the pages' policy forbids."""
    element.tag = element.tag.removeprefix(_SVG)
    element[:] = [child for child in element if child.tag not in (f"{_SVG}style", f"{_SVG}metadata")]
    if element.tag == "g":
        element.attrib.pop("id", None)
    if link := element.attrib.pop(f"{_LINK}href", None):
        element.set("href", link)
    for declaration in element.attrib.pop("style", "").split(";"):
        name, _, value = (part.strip() for part in declaration.partition(":"))
        if value and name != "font-family":
            element.set(name, value)
