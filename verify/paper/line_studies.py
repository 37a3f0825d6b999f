"""The studies in one dimension: TruncHigh on actual functions, and Lemma 5's duality."""

from flint import arb

from verify.paper import balls, examples, trunchigh
from verify.paper.duality import distance_to_polynomials
from verify.paper.examples import FUNCTIONS
from verify.paper.table import Row, Study, show, study

LAST_DEGREE = 25
AGREEMENT = 1e-9


def _proposition12(step: trunchigh.Truncation) -> tuple[str, bool]:
    """Equality is common, at a cut where f and Low f have opposite signs, and balls cannot prove it."""
    slack = step.before.sup + step.tau - step.after.sup
    if slack > 0:
        return "holds", True
    return ("tight, to 30 decimals", True) if abs(slack) < 1e-30 else ("fails", False)


def paper_schedule_study() -> Study:
    rows: list[Row] = []
    for name, function in FUNCTIONS.items():
        for d in (2, 3, 4, 6):
            for i, (step, rho) in enumerate(trunchigh.on_paper_schedule(function(), d, 2), 1):
                outcome, bounded = _proposition12(step)
                figures = (step.tau, step.cut, step.after.low_norm, rho / 4**d, step.moved, 2 * rho)
                agrees = bounded and step.after.low_norm < rho / 4**d and step.moved < 2 * rho
                rows.append(([name, d, i, *(show(figure, 4) for figure in figures), outcome], agrees))
    return study(
        "TruncHigh on the paper's schedule",
        "proposition13",
        "Two steps of equation (2) at k = 1, on piecewise polynomials in ball arithmetic. The new low part comes from "
        "the removed tails. Proposition 13 asks for ‖Low f_i‖₂ ≤ ρ/a and ‖f_i - f_(i-1)‖₁ ≤ 2ρ.",
        ["f", "d", "i", "τ", "outermost cut", "‖Low f_i‖₂", "ρ/a", "‖f_i - f_(i-1)‖₁", "2ρ", "Proposition 12"],
        rows,
    )


def small_tau_study() -> Study:
    rows: list[Row] = []
    for name, d in (("Cube_1", 2), ("Cube_1", 4), ("sign(x)", 3), ("sign(x - 1/2)", 4)):
        for i, step in enumerate(trunchigh.with_fixed_tau(FUNCTIONS[name](), d, arb(1) / 2, 3), 1):
            outcome, bounded = _proposition12(step)
            figures = (step.before.low_norm, step.after.low_norm, step.after.sup, step.before.sup + step.tau)
            rows.append(([name, d, i, *(show(figure, 6) for figure in figures), outcome], bounded))
    return study(
        "TruncHigh at τ = 1/2",
        "proposition12",
        "This τ is far below what Proposition 13 needs, so the cuts fall where the Gaussian has mass. The low part "
        "still shrinks here, and Proposition 12 must hold for any τ.",
        ["f", "d", "i", "‖Low f_(i-1)‖₂", "‖Low f_i‖₂", "‖f_i‖∞", "‖f_(i-1)‖∞ + τ", "Proposition 12"],
        rows,
    )


def duality_study() -> Study:
    rows: list[Row] = []
    for name, function in FUNCTIONS.items():
        for d in (1, 2, 3, 4) if name != "Cube_1" else (2, 4, 6):
            lower, upper, leftover, changes = distance_to_polynomials(function(), d)
            ends = balls.decimal(lower, 12, "down"), balls.decimal(upper, 12, "up")
            cells = [name, d, *ends, balls.decimal(1 - lower, 12, "up"), changes, balls.decimal(leftover, 1, "up")]
            rows.append((cells, 0 < upper - lower < AGREEMENT))
    at_two, at_three = (distance_to_polynomials(examples.sign(), d) for d in (2, 3))
    refutes = 2 * at_two.lower > 1 > 2 * at_three.upper
    counterexample = (
        " For sign(x), E_2 > 1/2 > E_3: it is 1/2-approximately 2-resilient, and yet its 1/2-approximate degree is 3, "
        "where the lemma as printed says 2."
    )
    return study(
        "The duality between resilience and L1 approximation",
        "lemma5",
        "E_d is the least L1 distance from f to a polynomial of degree d. HiGHS proposes the polynomial and the "
        "witness, Newton's method refines them, and ball arithmetic certifies both bounds, allowing for the witness's "
        "leftover moments. The least α at which f is d-resilient is 1 - E_d." + counterexample * refutes,
        ["f", "d", "E_d at least", "E_d at most", "least α, at most", "sign changes", "leftover moments"],
        rows,
    )


def sign_rate_study() -> Study:
    rows: list[Row] = []
    for d in range(1, LAST_DEGREE + 1, 2):
        lower, upper, _, _ = distance_to_polynomials(examples.sign(), d)
        ends = balls.decimal(lower, 12, "down"), balls.decimal(upper, 12, "up")
        rate = show(lower.union(upper) * arb(d + 2).sqrt(), 6)
        rows.append(([d, *ends, rate], 0 < upper - lower < AGREEMENT))
    return study(
        "How well polynomials approximate the sign function",
        "lemma37",
        "Certified two-sided bounds on E_d, the least L1 distance to degree d; an even degree adds nothing. The lemma "
        "says that E_d √d stays away from 0. The table illustrates that, and proves nothing about larger degrees.",
        ["d", "E_d at least", "E_d at most", "E_d √(d + 2)"],
        rows,
    )
