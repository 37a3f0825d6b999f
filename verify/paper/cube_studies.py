"""The studies of the cube: each rigorous quantity against one or more computations that share no formula with it."""

import numpy as np
from flint import arb, ctx

from verify.language.parse import parse_expression
from verify.paper import balls, coefficients, float_formulas, theta, weight
from verify.paper.resilience import resilience
from verify.paper.table import Row, Study, show, study, within

LAST_DERIVED = 40


def _same(first: arb, second: arb) -> bool:
    return bool(abs(first - second) < 1e-40) and first.overlaps(second)


def hermite_study() -> Study:
    from verify.paper import hermite

    rows: list[Row] = []
    widths = np.arange(1, 97) / 16
    for j in range(LAST_DERIVED + 1):
        exact = hermite.derive(j) == hermite.closed_form(j)
        values = [coefficients.coefficient_ball(j, arb(width)) for width in (0.5, 1, 3)]
        integrals = [coefficients.coefficient_by_quadrature(j, arb(width)) for width in (0.5, 1, 3)]
        rigorous = (coefficients.coefficient_ball(j, arb(float(width))) for width in widths)
        floats = all(map(within, rigorous, *(part.tolist() for part in float_formulas.coefficients(j, widths))))
        cells = [j, "identical" if exact else "different", show(values[1]), show(integrals[1])]
        rows.append((cells, exact and floats and all(map(_same, values, integrals))))
    return study(
        "The interval's Hermite coefficients, from their definition",
        "lemma27",
        "SymPy takes He_j from Rodrigues's formula and integrates it power by power; the result is compared exactly "
        "with the closed form. Arb's rigorous quadrature is compared with it at θ = 1/2, 1 and 3, and Gauss-Legendre "
        f"quadrature in floats at {len(widths)} values of θ.",
        ["j", "derived formula", "closed form at θ = 1", "quadrature at θ = 1"],
        rows,
    )


def theta_study() -> Study:
    sizes = ["1", "2", "3", "10", "100", "1000", "10^6", "10^12", "10^100", "10^1000"]
    rows: list[Row] = []
    for label in (*sizes, "exp(40000)", "exp(10^6)", "exp(10^9)"):
        k = parse_expression(label)
        result = theta.theta(k, 25)
        size = balls.ball_of(k, ctx.prec)
        (value,), (error,) = float_formulas.theta(np.array([float(size.log())]))
        agrees = result.agrees and within(theta.theta_ball(size), float(value), float(error))
        rows.append(([label, result.value, result.checked_digits, f"{value:.12g}"], agrees))
    return study(
        "θ_k by three methods",
        "lemma29",
        "Arb inverts erfc at 1 - 2^(-1/k). mpmath solves for the logarithm of erfc by Newton's method, and the float "
        "path bisects on the logarithm of the normal tail.",
        ["k", "θ_k", "digits compared with mpmath", "in floats"],
        rows,
    )


def weight_study() -> Study:
    rows: list[Row] = []
    for label in ("2", "3", "10", "148", "10^6", "10^12", "10^100", "10^1000"):
        k = parse_expression(label)
        for d in (2, 6, 40, 1000):
            result = weight.weight(k, d, 15)
            log_k = float(balls.ball_of(k, ctx.prec).log())
            agrees = result.within and within(arb(result.value).log(), *float_formulas.log_weight(log_k, d))
            rows.append(([label, d, result.value, show(arb(result.bound), 6), result.ratio], agrees))
    return study(
        "The cube's exact weight beside Lemma 9's bound",
        "lemma9",
        "The weight is read from the k-th power of the generating series of the c_j^2, in ball arithmetic, and must "
        "lie below the bound. The float path recomputes it by Cauchy's integral formula from Mehler's kernel.",
        ["k", "d", "weight", "Lemma 9's bound", "bound / weight"],
        rows,
    )


def brute_force_study() -> Study:
    rows: list[Row] = []
    for k in range(1, 6):
        for d in (2, 5, 9):
            series, brute = weight.weight_ball(arb(k), d), weight.weight_by_brute_force(k, d)
            count = sum(1 for _ in weight.multi_indices(k, d))
            rows.append(([k, d, count, show(series, 20), show(brute, 20)], _same(series, brute)))
    return study(
        "The weight, one multi-index at a time",
        "lemma9",
        "Each of the cube's coefficients is a product of one-dimensional integrals, enclosed by quadrature. The sum "
        "of their squares must match the generating series to 40 decimals.",
        ["k", "d", "multi-indices", "from the series", "by brute force"],
        rows,
    )


def resilience_study() -> Study:
    degrees = {"10^6": 2, "10^12": 2, "10^30": 2, "10^100": 8, "10^1000": 100, "exp(1886)": 2, "exp(40000)": 30}
    rows: list[Row] = []
    for label, d in degrees.items():
        found = resilience(parse_expression(label), d)
        alpha = found.alpha + ("" if found.below_one else " (not below 1: says nothing)")
        cells = [label, d, alpha, found.paper_schedule, found.lemma10, found.lemmas9_and_10, found.lemma8]
        # A witness g has no low part, so 2 alpha >= ||f - g||_2^2 >= W.
        rows.append(
            (cells, arb(found.weight) / 2 < arb(found.alpha) and not arb(found.alpha) > arb(found.paper_schedule))
        )
    return study(
        "A certified α for the cube",
        "lemma8",
        "α is the sum of τ_i + 2ρ_i over Proposition 13's iteration, started at the root of the exact weight, with its "
        "tail bounded; it rests on Propositions 12 and 13 and not on Lemma 10. The last three columns are claimed for "
        "large k only. Each α must lie between half the weight and the α of the paper's schedule.",
        ["k", "d", "α", "paper's schedule", "Lemma 10, exact weight", "Lemmas 9 and 10", "k^(-0.49)"],
        rows,
    )
