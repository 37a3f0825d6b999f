"""The interval's Hermite coefficients, derived by SymPy from their definition and compared with Lemma 27.

c_j is the integral of He_j(x) phi(x) / sqrt(j!) over [-theta, theta]. The derivation never uses the lemma's key
identity: it takes He_j from Rodrigues's formula and integrates it one power of x at a time.
"""

from typing import NamedTuple

import sympy

from verify.kernel.point import values as point
from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import ZERO, Expr, apply, num
from verify.paper import balls
from verify.paper.coefficients import coefficient_ball

MAX_DERIVED = 400
MAX_INDEX = 100_000
X = sympy.Symbol("x", real=True)
THETA = sympy.Symbol("theta", nonnegative=True)
DENSITY = sympy.exp(-(X**2) / 2) / sympy.sqrt(2 * sympy.pi)
LOGARITHMIC_DERIVATIVE = sympy.Poly(sympy.diff(DENSITY, X) / DENSITY, X)


class Coefficient(NamedTuple):
    """`derived` is False past MAX_DERIVED, where `exact` is the closed form, unexpanded and compared with nothing."""

    j: int
    exact: str
    latex: str
    value: str | None
    derived: bool
    agrees: bool


class CoefficientForm(NamedTuple):
    """sqrt(j!) c_j as `mass` * Pr[|x| <= theta] + `edge`(theta) * phi(theta). Equal forms are equal functions."""

    mass: sympy.Integer
    edge: sympy.Poly


def _differentiate(factor: sympy.Poly) -> sympy.Poly:
    """The polynomial q with (factor * phi)' = q * phi."""
    return factor.diff(X) + factor * LOGARITHMIC_DERIVATIVE


def rodrigues(j: int) -> sympy.Poly:
    """He_j = (-1)^j phi^(j) / phi."""
    factor = sympy.Poly(1, X)
    for _ in range(j):
        factor = -_differentiate(factor)
    return factor


def derive(j: int) -> CoefficientForm:
    """Integrate He_j * phi by parts, highest power first, until only a multiple of phi is left."""
    rest, antiderivative = rodrigues(j), sympy.Poly(0, X)
    while rest.degree() > 0:
        term = sympy.Poly.from_dict({(rest.degree() - 1,): -rest.LC()}, X)
        antiderivative += term
        rest -= _differentiate(term)
    return CoefficientForm(rest.LC(), antiderivative - antiderivative.compose(sympy.Poly(-X, X)))


def closed_form(j: int) -> CoefficientForm:
    """Lemma 27 as printed."""
    if j == 0 or j % 2:
        return CoefficientForm(sympy.Integer(j == 0), sympy.Poly(0, X))
    return CoefficientForm(sympy.Integer(0), -2 * sympy.hermite_prob_poly(j - 1, X, polys=True))


def expression(j: int, form: CoefficientForm) -> sympy.Expr:
    mass = form.mass * sympy.integrate(DENSITY, (X, -THETA, THETA)) if form.mass else 0
    content, edge = form.edge.primitive()
    if edge.LC() < 0:
        content, edge = -content, -edge
    norm = sympy.sqrt(sympy.factorial(j))
    return mass / norm + content * DENSITY.subs(X, THETA) / norm * edge.as_expr(THETA)


def hermite(j: int, theta: Expr | None = None, digits: int = 30) -> Coefficient:
    """c_j as a formula in theta and, if theta is given, as a number with `digits` correct digits."""
    balls.check_range("j", j, 0, MAX_INDEX)
    balls.check_range("the number of digits", digits, 1, balls.MAX_DIGITS)
    value = None if theta is None else _value(j, theta, digits)
    if j <= MAX_DERIVED:
        form = derive(j)
        exact = expression(j, form)
        return Coefficient(j, str(exact), sympy.latex(exact), value, True, form == closed_form(j))
    if j % 2:
        return Coefficient(j, "0", "0", value, False, True)
    text = f"-2*hermite_prob({j - 1}, theta)*exp(-theta**2/2)/sqrt(2*pi*factorial({j}))"
    latex = rf"-\frac{{2 \mathrm{{He}}_{{{j - 1}}}(\theta) e^{{-\theta^2/2}}}}{{\sqrt{{2 \pi \cdot {j}!}}}}"
    return Coefficient(j, text, latex, value, False, True)


def _value(j: int, theta: Expr, digits: int) -> str:
    balls.check_constant("theta", theta, 0)
    if j % 2:
        return "0"
    # No precision shows that a ball is 0, so a root of He, such as sqrt(3), is left to exact algebra.
    vanishing = apply("He", num(j - 1), theta) if 0 < j <= MAX_DERIVED else theta
    if point.compare_at(Relation(vanishing, "=", ZERO), {}).truth == "holds":
        return "0"
    return balls.decimal(balls.refine(lambda bits: coefficient_ball(j, balls.ball_of(theta, bits)), digits), digits)
