"""The normal form's laws for special functions, cases and sums. Each returns an equal form, or the term as an atom."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from math import factorial
from typing import TYPE_CHECKING

from flint import fmpq

from verify.kernel.algebra import normal
from verify.kernel.algebra.polynomial import (
    Form,
    atom,
    constant,
    minus,
    ordered,
    rational_value,
    read,
    scaled,
    shifted,
    times,
    total,
    write,
)
from verify.kernel.algebra.signs import ANY, GE, GT, LE, LT, OF_SYMBOL
from verify.kernel.functions.derivative import derivative
from verify.kernel.ranges.interval import floor_of
from verify.kernel.term.core import NEGATIVE_INFINITY, add, ln, mul, neg, put, sub
from verify.kernel.term.expr import HALF, INFINITY, ONE, PI, TWO, ZERO, Expr, Variable, apply, fresh_name, num, var

if TYPE_CHECKING:
    from verify.kernel.algebra.context import Context

MAX_SHIFT = 24
MAX_UNROLLED = 512
MAX_FACTORIAL = 2000
MAX_MULTIPLE_ANGLE = 6
_PI = ((PI, 1),)


def leads_negative(form: Form) -> bool:
    return bool(form and form[ordered(form)[0]] < 0)


def _is_mirrored(scope: Context, x: Form) -> bool:
    """Whether an odd or even function of x is to be written in -x."""
    return not scope.has(x, GE) and (scope.has(x, LE) or leads_negative(x))


def _small_integer(form: Form, lowest: int, highest: int) -> int | None:
    value = rational_value(form)
    return int(value.p) if value is not None and value.q == 1 and lowest <= value <= highest else None


def _floor(scope: Context, x: Form) -> Form:
    """floor(n + x) = n + floor(x)."""
    offset = x.get((), fmpq(0))
    for rest in (offset, offset + fmpq(1, 2)):
        if scope.is_whole(shifted(x, -rest)):
            return shifted(x, rest.floor() - rest)
    span = scope.range_of(write(x))
    if abs(span).hi < 2**64 and floor_of(span.lo) == floor_of(span.hi):
        return constant(floor_of(span.lo).fmpz())
    whole = shifted({m: c for m, c in x.items() if m and scope.is_whole({m: c})}, fmpq(offset.floor()))
    return total((whole, normal.opaque("floor", minus(x, whole))))


def _extreme(op: str, scope: Context, a: Form, b: Form) -> Form:
    if scope.has(minus(a, b), GE) or scope.has(minus(a, b), LE):
        return a if scope.has(minus(a, b), GE) == (op == "max") else b
    return atom(apply(op, *sorted((write(a), write(b)), key=lambda side: side.order)))


def _recurrence(scope: Context, x: Form, base: Callable[[Form], Form], step: Callable[[Form], Form]) -> Form:
    """f(x) for x > 0, where f(x + 1) = f(x) + step(x), by f at the least positive x + n with a constant >= 0."""
    offset, steps = x.get((), fmpq(0)), []

    def is_clear(x: Form) -> bool:
        """In one variable a cover can reach x = 0, but only if f's pole there is written out."""
        return len(scope.variables) != 1 or scope.range_of(write(x)).lo > 0

    if -MAX_SHIFT <= offset <= MAX_SHIFT:
        while offset < 0 or (offset < 1 and not is_clear(x)):
            steps.append(scaled(step(x), -1))
            x, offset = shifted(x, 1), offset + 1
        while offset >= 1 and is_clear(shifted(x, -1)) and scope.has(shifted(x, -1), GT):
            x, offset = shifted(x, -1), offset - 1
            steps.append(step(x))
    return total((base(x), *steps))


def _loggamma(scope: Context, x: Form) -> Form:
    def base(x: Form) -> Form:
        if (n := _small_integer(x, 1, MAX_FACTORIAL)) is not None:
            return normal.logarithm(scope, constant(factorial(n - 1)))
        return scaled(atom(ln(PI)), fmpq(1, 2)) if write(x) is HALF else normal.opaque("loggamma", x)

    return _recurrence(scope, x, base, partial(normal.logarithm, scope))


def _polygamma(scope: Context, order: Form, x: Form) -> Form:
    """psi_n(x + 1) = psi_n(x) + (-1)^n n! / x^(n + 1)."""
    if (n := _small_integer(order, 0, 100)) is None:
        return normal.opaque("polygamma", order, x)
    weight = fmpq((-1) ** n * factorial(n))
    base = partial(normal.opaque, "polygamma", order)
    return _recurrence(scope, x, base, lambda x: scaled(normal.power(scope, x, -n - 1), weight))


def _gamma(scope: Context, x: Form) -> Form:
    if (n := _small_integer(x, 1, MAX_FACTORIAL)) is not None:
        return constant(factorial(n - 1))
    return normal.exponential(scope, _loggamma(scope, x)) if scope.has(x, GT) else normal.opaque("gamma", x)


def _binomial(scope: Context, n: Form, r: Form) -> Form:
    rest = minus(n, r)
    count = _small_integer(r, 0, MAX_SHIFT if rational_value(n) is None else MAX_FACTORIAL)
    if count is not None:
        falling = reduce(times, (shifted(n, -i) for i in range(count)), constant(1))
        return scaled(falling, fmpq(1, factorial(count)))
    if all(scope.has(shifted(x, 1), GT) for x in (n, r, rest)):
        top, left, right = (_loggamma(scope, shifted(x, 1)) for x in (n, r, rest))
        return normal.exponential(scope, minus(top, total((left, right))))
    if scope.is_whole(n) and scope.is_whole(r) and scope.has(n, GE) and (scope.has(r, LT) or scope.has(rest, LT)):
        return {}
    return normal.opaque("binomial", n, r)


def _hermite(scope: Context, n: Form, x: Form) -> Form:
    """He_(n+1) = x He_n - n He_(n-1) and He_n(-x) = (-1)^n He_n(x), both from Rodrigues's formula."""
    if (degree := _small_integer(n, 0, MAX_UNROLLED if len(x) <= 1 else MAX_SHIFT)) is not None:
        previous, current = constant(0), constant(1)
        for index in range(degree):
            previous, current = current, minus(times(x, current), scaled(previous, index))
        return current
    if _is_mirrored(scope, x) and not scope.has(scaled(x, -1), LE):
        return times(normal.alternating(scope, n), normal.opaque("He", n, scaled(x, -1)))
    if 1 <= n.get((), 0) <= 4 and scope.has(shifted(n, -2), GE):
        below = shifted(n, -1)
        return minus(times(x, _hermite(scope, below, x)), times(below, _hermite(scope, shifted(n, -2), x)))
    return normal.opaque("He", n, x)


def _erfc(scope: Context, x: Form) -> Form:
    """erfc(0) = 1, erfc(-x) = 2 - erfc(x) and erfc(erfcinv(y)) = y."""
    if not x:
        return constant(1)
    mirrored = write(scaled(x, -1)).op == "erfcinv" or (write(x).op != "erfcinv" and _is_mirrored(scope, x))
    inner = write(scaled(x, -1) if mirrored else x)
    value = read(inner.args[0]) if inner.op == "erfcinv" else atom(apply("erfc", inner))
    return minus(constant(2), value) if mirrored else value


def _erfcinv(_: Context, y: Form) -> Form:
    inner = write(y)
    return {} if inner is ONE else read(inner.args[0]) if inner.op == "erfc" else atom(apply("erfcinv", inner))


def _atan(scope: Context, x: Form) -> Form:
    """atan is odd, atan(1) = pi/4, and atan(x) = pi/2 - atan(1/x) for x > 0."""
    sign = -1 if _is_mirrored(scope, x) else 1
    x = scaled(x, sign)
    if not x or write(x) is ONE:
        return {_PI: fmpq(sign, 4)} if x else {}
    if scope.range_of(write(x)).lo >= 1:
        return scaled(minus({_PI: fmpq(1, 2)}, normal.opaque("atan", normal.power(scope, x, -1))), sign)
    return scaled(normal.opaque("atan", x), sign)


def _circle(scope: Context, x: Form) -> tuple[Form, Form]:
    """(cos x, sin x), by the addition formulas, down to angles that are not small multiples of another."""
    if len(x) > MAX_MULTIPLE_ANGLE:
        return normal.opaque("cos", x), normal.opaque("sin", x)
    cosine, sine = constant(1), constant(0)
    for monomial in ordered(x):
        size, sign = abs(x[monomial]), 1 if x[monomial] > 0 else -1
        if monomial == _PI and (12 * size).q == 1 and size.q != 12:
            count = int((size * size.q).p % (2 * size.q))
            cos_unit, sin_unit = (scope.form(side) for side in _PART_OF_PI[int(size.q)])
        elif scope.is_whole(turns := times({monomial: size}, {((PI, -1),): fmpq(1)})):
            count, cos_unit, sin_unit = 1, normal.alternating(scope, turns), {}
        else:
            count = int(size.p) if size.q == 1 and size <= MAX_MULTIPLE_ANGLE and monomial else 1
            cos_unit, sin_unit = (normal.opaque(op, {monomial: size / count}) for op in ("cos", "sin"))
        sin_unit = scaled(sin_unit, sign)
        for _ in range(count):
            cosine, sine = (
                minus(times(cosine, cos_unit), times(sine, sin_unit)),
                total((times(sine, cos_unit), times(cosine, sin_unit))),
            )
    return cosine, sine


def without_squared_sines(form: Form) -> Form:
    """sin^2 = 1 - cos^2."""
    terms = []
    for monomial, coefficient in form.items():
        term = constant(coefficient)
        for base, count in monomial:
            while base.op == "sin" and 2 <= count <= MAX_SHIFT:
                term = times(term, {(): fmpq(1), ((apply("cos", *base.args), 2),): fmpq(-1)})
                count -= 2
            term = times(term, {((base, count),): fmpq(1)}) if count else term
        terms.append(term)
    return total(terms)


def _uppergamma(scope: Context, a: Form, x: Form) -> Form:
    """G(1, x) = exp(-x) and G(n + 1, x) = n G(n, x) + x^n exp(-x)."""
    if (n := _small_integer(a, 1, MAX_SHIFT)) is None:
        return normal.opaque("uppergamma", a, x) if x else _gamma(scope, a)
    polynomial = constant(1)
    for index in range(1, n):
        polynomial = total((scaled(polynomial, index), normal.power(scope, x, index)))
    return times(polynomial, normal.exponential(scope, scaled(x, -1)))


def _if(scope: Context, expr: Expr) -> Form:
    gap = normal.cancelled(scope, scope.form(sub(*expr.args[:2])))
    if scope.has(gap, OF_SYMBOL[expr.data]) or scope.has(gap, ANY ^ OF_SYMBOL[expr.data]):
        return scope.form(expr.args[2 if scope.has(gap, OF_SYMBOL[expr.data]) else 3])
    return atom(Expr("if", (write(gap), ZERO, *expr.args[2:]), expr.data))


def index_context(scope: Context, binder: Expr, name: str, closed: bool = True) -> Context:
    """The context of a binder's body: a new variable between its limits. An integral's must be in order.

    Unless `closed`, an integral's two ends are left out: they add nothing to it.
    """
    inner, gap = scope.declare(name, binder.data.kind), GE if closed or binder.op != "integral" else GT
    if binder.args[1] is not NEGATIVE_INFINITY:
        inner = inner.assume(sub(var(name), binder.args[1]), gap)
    return inner if binder.args[2] is INFINITY else inner.assume(sub(binder.args[2], var(name)), gap)


def _ranged(scope: Context, expr: Expr) -> Form:
    """A sum, product or integral, with a standard name for its variable. Even and odd indices become 2m and 2m + 1."""
    if expr.args[1] is INFINITY or expr.args[2] is NEGATIVE_INFINITY:
        return atom(expr)  # It runs backwards, so `index_context` would put its variable on the wrong side.
    name = fresh_name("_i", set(scope.kinds) | expr.free)
    body, limits = put(expr.args[0], expr.data.name, var(name)), list(expr.args[1:])
    finite = [limit not in (INFINITY, NEGATIVE_INFINITY) for limit in limits]
    if expr.data.kind in ("even", "odd"):
        offset = num(int(expr.data.kind == "odd"))
        body = put(body, name, add(mul(TWO, var(name)), offset))
        halves = [mul(HALF, sub(limit, offset)) for limit in limits]
        rounded = neg(apply("floor", neg(halves[0]))), apply("floor", halves[1])
        limits = [new if keep else old for new, old, keep in zip(rounded, limits, finite)]
    limits = [write(scope.form(limit)) if keep else limit for limit, keep in zip(limits, finite)]
    length = minus(read(limits[1]), read(limits[0])) if all(finite) else None
    node = Expr(expr.op, (body, *limits), Variable(name, "real" if expr.op == "integral" else "integer"))
    if expr.op == "integral":
        if length == {}:
            return {}
        if length is not None and not scope.has(length, GE):
            return atom(node)
    elif length is not None:
        last = -1 if scope.has(length, LT) else _small_integer(length, 0, MAX_SHIFT if expr.free else MAX_UNROLLED)
        if last is not None:
            terms = [scope.form(put(body, name, add(limits[0], num(i)))) for i in range(last + 1)]
            return total(terms) if expr.op == "sum" else reduce(times, terms, constant(1))
    inner = index_context(scope, node, name, closed=False)
    term = normal.cancelled(inner, inner.form(body))
    if expr.op == "product" and length is not None and inner.has(term, GT):
        return scope.form(apply("exp", Expr("sum", (ln(body), *limits), node.data)))
    if expr.op != "product" and not term:
        return {}
    return atom(Expr(expr.op, (write(term), *limits), node.data))


def _derivative(scope: Context, expr: Expr) -> Form:
    return scope.form(put(derivative(expr.args[0], expr.data.name), expr.data.name, expr.args[1]))


def _coefficient(scope: Context, expr: Expr) -> Form:
    order = scope.form(expr.args[1])
    if (n := _small_integer(order, 0, 3)) is None:
        return atom(Expr("coefficient", (expr.args[0], write(order)), expr.data))
    body = reduce(derivative, [expr.data.name] * n, expr.args[0])
    return scaled(scope.form(put(body, expr.data.name, ZERO)), fmpq(1, factorial(n)))


_ROOT_2, _ROOT_3 = (mul(HALF, apply("pow", num(n), HALF)) for n in (2, 3))
_PART_OF_PI = {1: (num(-1), ZERO), 2: (ZERO, ONE), 3: (HALF, _ROOT_3), 4: (_ROOT_2, _ROOT_2), 6: (_ROOT_3, HALF)}

ON_FORMS: dict[str, Callable[..., Form]] = {
    "floor": _floor,
    "min": partial(_extreme, "min"),
    "max": partial(_extreme, "max"),
    "gamma": _gamma,
    "loggamma": _loggamma,
    "polygamma": _polygamma,
    "uppergamma": _uppergamma,
    "binomial": _binomial,
    "He": _hermite,
    "erfc": _erfc,
    "erf": lambda scope, x: minus(constant(1), _erfc(scope, x)),
    "erfcinv": _erfcinv,
    "erfinv": lambda scope, y: _erfcinv(scope, minus(constant(1), y)),
    "atan": _atan,
    "cos": lambda scope, x: _circle(scope, x)[0],
    "sin": lambda scope, x: _circle(scope, x)[1],
}
ON_TREES: dict[str, Callable[[Context, Expr], Form]] = {
    "if": _if,
    "sum": _ranged,
    "product": _ranged,
    "integral": _ranged,
    "derivative": _derivative,
    "coefficient": _coefficient,
}
