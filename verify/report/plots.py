"""Curves from the record as inline SVG. A plot illustrates; no verdict rests on one."""

import io
import math
import re
import warnings
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

from verify.report.text import printable
from verify.report.view import View, is_latex
from verify.run.record import VersionRecord

_MARGIN_PLOTS, _MARGIN_PLOTS_A_PAGE = 24, 4  # each costs a tenth of a second
# Told apart by dashes and markers as well as by colour.
_COLOURS = ("#1f4e79", "#b5482a", "#2f7d4f", "#7a4f9a", "#8a6d00", "#444444")
# The style sheet has a light and a dark value for each.
_THEMED = {colour: f"var(--plot{index})" for index, colour in enumerate(_COLOURS)}
_THEMED |= {"#000000": "var(--ink)", "#e6e3dc": "var(--rule)"}
_MARKERS = "os^Dv*"
_DASHES = ((5, 2), (1, 1.5), (6, 2, 1, 2), (2.5, 2.5))
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_STYLE = {
    "svg.fonttype": "none",
    "axes.titley": 1.0,  # a fixed place, or matplotlib measures everything to find one
    "text.parse_math": False,
    "font.family": "serif",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "grid.color": "#e6e3dc",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.4,
}


def curves_by_page(view: View) -> dict[str, list[dict[str, Any]]]:
    """The leading statements get their margins plotted first, and on each page the steps that force a threshold."""
    pages, room = {}, _MARGIN_PLOTS
    for statement in sorted(view.record["statements"], key=lambda one: one not in view.leading):
        forcing = {forced["step"] for forced in statement["thresholds"] + statement["proof_thresholds"]}
        margins = [
            _margin_plot(version, view.link(step["id"], statement).label)
            for step in statement["steps"]
            if step["id"] in forcing or is_latex(statement)
            if (version := step["amended"] or step["printed"]) and version["margin_curve"]
        ][: min(room, _MARGIN_PLOTS_A_PAGE)]
        room -= len(margins)
        computed = [curve for curve in view.record["curves"].values() if curve["statement"] == statement["id"]]
        pages[statement["id"]] = margins + computed
    return pages


def _margin_plot(version: VersionRecord, place: str) -> dict[str, Any]:
    """A step's margin around its threshold, in the form that `draw` takes."""
    curve, threshold = version["margin_curve"], version["threshold"]
    assert curve is not None and threshold is not None
    sides = "the logarithms of the two sides" if curve.get("logarithms") else "the two sides"
    others = " The other variables come from the failure just below the threshold." if curve["fixed"] else ""
    return {
        "title": f"The margin of {place}",
        "heading": ["Why ", threshold["condition"], f": {place}."],
        "caption": f"The gap between {sides}, relative to the larger. The line fails where it is negative.{others}",
        "x_label": curve["axis"],
        "y_label": "",
        "series": [{"label": "", "x": curve["x"], "y": curve["margin"], "style": "line"}],
        "crossing": curve["crossing"],
    }


def draw(curve: Mapping[str, Any], name: str) -> str:
    """The same bytes for the same curve. `name` keeps its ids apart from those of other plots on the page."""
    from matplotlib import rc_context, rcdefaults
    from matplotlib.figure import Figure

    with rc_context(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a glyph that matplotlib's font lacks is drawn by the browser's
        rcdefaults()
        with rc_context({**_STYLE, "svg.hashsalt": name}):  # type: ignore[dict-item]
            figure = Figure(figsize=(5.6, 3.4))
            axes = figure.add_axes((0.14, 0.14, 0.84, 0.81))  # an automatic layout would double the cost
            _draw_series(axes, curve)
            _label(axes, curve)
            output = io.StringIO()
            figure.savefig(output, format="svg", transparent=True, metadata={"Date": None})
    return _inline(output.getvalue(), str(curve["title"]))


def _draw_series(axes: Any, curve: Mapping[str, Any]) -> None:
    seen = {"dashed": 0, "points": 0}
    handles, labels = [], []
    for index, series in enumerate(curve["series"]):
        style, kind = {"color": _COLOURS[index % len(_COLOURS)]}, series.get("style", "line")
        look: dict[str, Any] = {}
        if kind == "points":
            look = {"linestyle": "none", "marker": _MARKERS[seen[kind] % len(_MARKERS)], "markersize": 3.5}
        elif kind == "dashed":
            look = {"dashes": _DASHES[seen[kind] % len(_DASHES)]}
        elif index:
            look = {"marker": _MARKERS[index % len(_MARKERS)], "markersize": 3.5, "markevery": 0.15}
        seen[kind] = seen.get(kind, 0) + 1
        (line,) = axes.plot(series["x"], [math.nan if y is None else y for y in series["y"]], **style, **look)
        if series["label"]:
            handles.append(line)
            labels.append(printable(series["label"]))
    if "crossing" in curve:
        axes.ticklabel_format(useOffset=False, style="plain")
        # A steep start would flatten the crossing.
        low, high = min(curve["series"][0]["y"]), max(curve["series"][0]["y"])
        axes.set_ylim(1.1 * max(low, -4 * high), 1.1 * min(high, -20 * low))
        axes.axhline(0, color="#444444", linewidth=0.7)
        handles.append(axes.axvline(curve["crossing"], color=_COLOURS[1], dashes=_DASHES[0], linewidth=1))
        labels.append("threshold")
    if handles:
        columns = max(1, min(3, 56 // (max(map(len, labels)) + 6)))
        axes.set_position((0.14, 0.14, 0.84, max(0.4, 0.81 - 0.055 * math.ceil(len(labels) / columns))))
        axes.legend(handles, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0.2)


def _label(axes: Any, curve: Mapping[str, Any]) -> None:
    from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

    axes.set(xlabel=printable(curve["x_label"]), ylabel=printable(curve["y_label"]))
    axes.xaxis.set_label_coords(0.5, 0.05, transform=axes.figure.transFigure)
    axes.yaxis.set_label_coords(-0.125, 0.5)
    axes.set(xscale=curve.get("x_scale", "linear"), yscale=curve.get("y_scale", "linear"))
    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_scale() == "log":
            axis.set_major_formatter(FuncFormatter(_power_of_ten))
            axis.set_minor_locator(NullLocator())
        else:
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def _power_of_ten(value: float, _position: int | None) -> str:
    power = round(math.log10(value)) if 0 < value < math.inf else 0
    return f"{value:g}" if -2 <= power <= 3 else "10" + str(power).translate(_SUPERSCRIPTS)


def _inline(document: str, title: str) -> str:
    """Without what only a file needs: namespaces, metadata, a global style sheet, and ids that nothing refers to."""
    root = ElementTree.fromstring(document)
    used = set(re.findall(r'(?:url\(|href=")#([\w-]+)', document))
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
        node.attrib = {name.rpartition("}")[2]: value for name, value in node.attrib.items()}
        if node.get("id") not in used:
            node.attrib.pop("id", None)
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if child.tag not in ("metadata", "style")]
    root.attrib = {"viewBox": root.attrib["viewBox"], "class": "plot", "role": "img", "aria-label": printable(title)}
    svg = re.sub(r"\s*\n\s*", " ", ElementTree.tostring(root, encoding="unicode"))
    return re.sub(r"(?<=: )#[0-9a-f]{6}(?=[;\"])", lambda colour: _THEMED.get(colour[0], colour[0]), svg)
