"""Data for the pictures. A plotted float is the middle of a rigorous enclosure; nothing rests on it."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from flint import arb

from verify.paper import examples, trunchigh
from verify.paper.coefficients import coefficient_ball
from verify.paper.duality import distance_to_polynomials
from verify.paper.piecewise import Piecewise
from verify.paper.theta import theta_ball
from verify.paper.weight import lemma9_bound, weight_ball

Curve = dict[str, Any]
Axis = tuple[str, Literal["linear", "log"]]


def _series(label: str, x: Sequence[float], y: Iterable[arb | None], style: str = "line") -> dict[str, Any]:
    heights = [None if height is None else float(f"{float(height):.6g}") for height in y]
    return {"label": label, "x": [float(f"{value:.6g}") for value in x], "y": heights, "style": style}


def _curve(statement: str, title: str, caption: str, x: Axis, y: Axis, *series: dict[str, Any]) -> Curve:
    axes = {"x_label": x[0], "x_scale": x[1], "y_label": y[0], "y_scale": y[1]}
    return {"statement": statement, "title": title, "caption": caption, **axes, "series": list(series)}


def theta_curve() -> Curve:
    sizes = sorted({round(2 * 10 ** (n / 12)) for n in range(70)})
    logs = [arb(k).log() for k in sizes]
    return _curve(
        "lemma29",
        "θₖ between its bounds",
        "The cube's half-width and Lemma 29's two bounds, from k = 2. The lower bound is the closer one.",
        ("k", "log"),
        ("half-width", "linear"),
        _series("θₖ", sizes, (theta_ball(arb(k)) for k in sizes)),
        _series("√(2 ln k)", sizes, ((2 * log).sqrt() for log in logs), "dashed"),
        _series("√(2 ln k - ln(2 ln k))", sizes, ((2 * log - (2 * log).log()).sqrt() for log in logs), "dashed"),
    )


def coefficient_curve() -> Curve:
    widths, series = [n / 25 for n in range(5, 201)], []
    for j, name in ((2, "c₂"), (6, "c₆")):
        slope = (arb.const_e() / j).sqrt()
        envelope = [(1 + t * slope) ** (2 * j - 2) * (-t * t).exp() for t in map(arb, widths)]
        series.append(_series(f"{name}(θ)²", widths, [coefficient_ball(j, arb(t)) ** 2 for t in widths]))
        series.append(_series(f"envelope, j = {j}", widths, envelope, "dashed"))
    return _curve(
        "lemma28",
        "Squared coefficients under Lemma 28's envelope",
        "The dips are the roots of Heⱼ₋₁. For large θ each square stays a constant factor below its envelope.",
        ("θ", "linear"),
        ("squared coefficient", "log"),
        *series,
    )


def weight_curve() -> Curve:
    sizes, series = sorted({round(2 * 10 ** (n / 4)) for n in range(80)}), []
    for d in (2, 6):
        series.append(_series(f"W(k, {d})", sizes, [weight_ball(arb(k), d) for k in sizes]))
        series.append(_series(f"bound, d = {d}", sizes, [lemma9_bound(arb(k), d) for k in sizes], "dashed"))
    return _curve(
        "lemma9",
        "The exact weight under Lemma 9's bound",
        "The weight is never above 1, so the bound says something only once it falls below 1.",
        ("k", "log"),
        ("weight up to degree d", "log"),
        *series,
    )


def _graph(label: str, f: Piecewise, reach: float, style: str = "line") -> dict[str, Any]:
    """The function on [-reach, reach], with a gap at each cut."""
    x: list[float] = []
    y: list[arb | None] = []
    for lower, upper, piece in f.spans():
        start = -reach if lower is None else max(float(lower), -reach)
        stop = reach if upper is None else min(float(upper), reach)
        if start < stop:
            places = [start + (stop - start) * n / 24 for n in range(25)]
            x += [*places, stop]
            y += [*(piece(arb(place)) for place in places), None]
    return _series(label, x, y, style)


def trunchigh_curve() -> Curve:
    first, _, third = trunchigh.with_fixed_tau(examples.interval(), 2, arb(1) / 2, 3)
    norms = [f"{float(iterate.low_norm):.3g}" for iterate in (first.before, first.after, third.after)]
    return _curve(
        "proposition13",
        "TruncHigh at τ = 1/2",
        "Cube₁ and its iterates at degree 2. Each step subtracts the low part, and is 0 where that part exceeds "
        f"τ. The low part's norm falls from {norms[0]} to {norms[1]} in one step and to {norms[2]} in three.",
        ("x", "linear"),
        ("value", "linear"),
        _graph("f₀", first.before.function, 3.2, "dashed"),
        _graph("f₁", first.after.function, 3.2),
        _graph("f₃", third.after.function, 3.2),
    )


def sign_rate_curve() -> Curve:
    degrees, steps = range(1, 26, 2), [n / 2 for n in range(2, 51)]
    distances = [distance_to_polynomials(examples.sign(), d).upper for d in degrees]
    constant = distances[-1] * arb(degrees[-1] + 2).sqrt()
    return _curve(
        "lemma37",
        "The L1 distance from the sign function to degree d",
        "The certified distances fall like 1/√d, so an error ε needs a degree of about 1/ε². The line is drawn "
        "through the last point.",
        ("degree d", "linear"),
        ("least L1 distance", "linear"),
        _series("certified distance", degrees, distances, "points"),
        _series(f"{float(constant):.3f} / √(d + 2)", steps, [constant / arb(d + 2).sqrt() for d in steps], "dashed"),
    )
