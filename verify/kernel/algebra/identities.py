"""The normal form's identities for functions. Each returns an equal form, or the term as an atom.

A function's record gives its symmetry, its exact values and a formula for it. Recurrences and the like are here.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from math import factorial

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
from verify.kernel.algebra.scope import Scope
from verify.kernel.algebra.signs import GE, GT, LE, LT
from verify.kernel.functions.table import FUNCTIONS, function_of
from verify.kernel.ranges.interval import floor_of
from verify.kernel.term.core import mul
from verify.kernel.term.expr import HALF, ONE, PI, ZERO, E, Expr, apply, num

MAX_SHIFT = 24
MAX_UNROLLED = 512
MAX_FACTORIAL = 2000
MAX_MULTIPLE_ANGLE = 6
_PI = ((PI, 1),)
_RIGHT_ANGLE: Form = {_PI: fmpq(1, 2)}


def of_function(scope: Scope, node: Expr, args: list[Form]) -> Form:
    """The form of the node's function at these arguments."""
    op = node.op
    function_of(node)
    if op == "pow":
        return normal.general_power(scope, *args)
    args = [normal.cancelled(scope, argument) for argument in args]
    return _IDENTITIES[op](scope, *args) if op in _IDENTITIES else _by_record(op, scope, *args)


def _by_record(op: str, scope: Scope, *args: Form) -> Form:
    function = FUNCTIONS[op]
    sign = -1 if function.odd and _is_mirrored(scope, args[0]) else 1
    written = tuple(write(scaled(argument, sign)) for argument in args)
    formula = function.exact.get(written, None if function.equals is None else function.equals(*written))
    return scaled(atom(apply(op, *written)) if formula is None else scope.form(formula), sign)


def _is_mirrored(scope: Scope, x: Form) -> bool:
    """Whether an odd or even function of x is to be written in -x."""
    return not scope.has(x, GE) and (scope.has(x, LE) or normal.leads_negative(x))


def small_integer(form: Form, lowest: int, highest: int) -> int | None:
    value = rational_value(form)
    return int(value.p) if value is not None and value.q == 1 and lowest <= value <= highest else None


def _floor(scope: Scope, x: Form) -> Form:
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


def _extreme(op: str, scope: Scope, a: Form, b: Form) -> Form:
    if scope.has(minus(a, b), GE) or scope.has(minus(a, b), LE):
        return a if scope.has(minus(a, b), GE) == (op == "max") else b
    return atom(apply(op, *sorted((write(a), write(b)), key=lambda side: side.order)))


def _recurrence(scope: Scope, x: Form, base: Callable[[Form], Form], step: Callable[[Form], Form]) -> Form:
    """f(x) for x > 0, where f(x + 1) = f(x) + step(x), by f at the least positive x + n with a constant >= 0."""
    offset, steps = x.get((), fmpq(0)), []

    def is_clear(x: Form) -> bool:
        """In one variable a cover can reach x = 0, but only if f's pole there is written out."""
        return len(scope.kinds) != 1 or scope.range_of(write(x)).lo > 0

    if -MAX_SHIFT <= offset <= MAX_SHIFT:
        while offset < 0 or (offset < 1 and not is_clear(x)):
            steps.append(scaled(step(x), -1))
            x, offset = shifted(x, 1), offset + 1
        while offset >= 1 and is_clear(shifted(x, -1)) and scope.has(shifted(x, -1), GT):
            x, offset = shifted(x, -1), offset - 1
            steps.append(step(x))
    return total((base(x), *steps))


def _loggamma(scope: Scope, x: Form) -> Form:
    def base(x: Form) -> Form:
        if (n := small_integer(x, 1, MAX_FACTORIAL)) is not None:
            return normal.logarithm(scope, constant(factorial(n - 1)))
        return _by_record("loggamma", scope, x)

    return _recurrence(scope, x, base, partial(normal.logarithm, scope))


def _polygamma(scope: Scope, order: Form, x: Form) -> Form:
    """psi_n(x + 1) = psi_n(x) + (-1)^n n! / x^(n + 1)."""
    if (n := small_integer(order, 0, 100)) is None:
        return normal.opaque("polygamma", order, x)
    weight = fmpq((-1) ** n * factorial(n))
    base = partial(_by_record, "polygamma", scope, order)
    return _recurrence(scope, x, base, lambda x: scaled(normal.power(scope, x, -n - 1), weight))


def _gamma(scope: Scope, x: Form) -> Form:
    if (n := small_integer(x, 1, MAX_FACTORIAL)) is not None:
        return constant(factorial(n - 1))
    return normal.exponential(scope, _loggamma(scope, x)) if scope.has(x, GT) else normal.opaque("gamma", x)


def _binomial(scope: Scope, n: Form, r: Form) -> Form:
    rest = minus(n, r)
    count = small_integer(r, 0, MAX_SHIFT if rational_value(n) is None else MAX_FACTORIAL)
    if count is not None:
        falling = reduce(times, (shifted(n, -i) for i in range(count)), constant(1))
        return scaled(falling, fmpq(1, factorial(count)))
    if all(scope.has(shifted(x, 1), GT) for x in (n, r, rest)):
        top, left, right = (_loggamma(scope, shifted(x, 1)) for x in (n, r, rest))
        return normal.exponential(scope, minus(top, total((left, right))))
    if scope.is_whole(n) and scope.is_whole(r) and scope.has(n, GE) and (scope.has(r, LT) or scope.has(rest, LT)):
        return {}
    return normal.opaque("binomial", n, r)


def _hermite(scope: Scope, n: Form, x: Form) -> Form:
    """He_(n+1) = x He_n - n He_(n-1) and He_n(-x) = (-1)^n He_n(x), both from Rodrigues's formula."""
    if (degree := small_integer(n, 0, MAX_UNROLLED if len(x) <= 1 else MAX_SHIFT)) is not None:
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


def _erfc(scope: Scope, x: Form) -> Form:
    """erfc(0) = 1, erfc(-x) = 2 - erfc(x) and erfc(erfcinv(y)) = y."""
    if not x:
        return constant(1)
    mirrored = write(scaled(x, -1)).op == "erfcinv" or (write(x).op != "erfcinv" and _is_mirrored(scope, x))
    inner = write(scaled(x, -1) if mirrored else x)
    value = read(inner.args[0]) if inner.op == "erfcinv" else atom(apply("erfc", inner))
    return minus(constant(2), value) if mirrored else value


def _erfcinv(scope: Scope, y: Form) -> Form:
    return read(inner.args[0]) if (inner := write(y)).op == "erfc" else _by_record("erfcinv", scope, y)


def _atan(scope: Scope, x: Form) -> Form:
    """atan(x) = pi/2 - atan(1/x) for x > 0."""
    sign = -1 if _is_mirrored(scope, x) else 1
    size = scaled(x, sign)
    if scope.range_of(write(size)).lo >= 1 and write(size) is not ONE:
        return scaled(minus(_RIGHT_ANGLE, normal.opaque("atan", normal.power(scope, size, -1))), sign)
    return _by_record("atan", scope, x)


def _asin(scope: Scope, x: Form) -> Form:
    """asin(sin u) = u for |u| <= pi/2, and cos u = sin(pi/2 - u)."""
    if (wave := write(x)).op in ("sin", "cos"):
        u = read(wave.args[0]) if wave.op == "sin" else minus(_RIGHT_ANGLE, read(wave.args[0]))
        if scope.has(minus(_RIGHT_ANGLE, u), GE) and scope.has(total((_RIGHT_ANGLE, u)), GE):
            return u
    return _by_record("asin", scope, x)


def _lambert(scope: Scope, x: Form) -> Form:
    """W(u exp(u)) = u for u >= -1."""
    growth = [(base, count) for base, count in next(iter(x), ()) if base.op == "exp" or base is E]
    u = normal.logarithm(scope, {tuple(growth): fmpq(1)})
    is_product = not minus(x, times(u, normal.exponential(scope, u)))
    return u if is_product and scope.has(shifted(u, 1), GE) else _by_record("LambertW", scope, x)


def _circle(scope: Scope, x: Form) -> tuple[Form, Form]:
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
            if (angle := write({monomial: size / count})).op == "asin":
                sin_unit = read(angle.args[0])
                cos_unit = normal.power(scope, minus(constant(1), times(sin_unit, sin_unit)), Fraction(1, 2))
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


def _uppergamma(scope: Scope, a: Form, x: Form) -> Form:
    """G(1, x) = exp(-x) and G(n + 1, x) = n G(n, x) + x^n exp(-x)."""
    if (n := small_integer(a, 1, MAX_SHIFT)) is None:
        return normal.opaque("uppergamma", a, x) if x else _gamma(scope, a)
    polynomial = constant(1)
    for index in range(1, n):
        polynomial = total((scaled(polynomial, index), normal.power(scope, x, index)))
    return times(polynomial, normal.exponential(scope, scaled(x, -1)))


_ROOT_2, _ROOT_3 = (mul(HALF, apply("pow", num(n), HALF)) for n in (2, 3))
_PART_OF_PI = {1: (num(-1), ZERO), 2: (ZERO, ONE), 3: (HALF, _ROOT_3), 4: (_ROOT_2, _ROOT_2), 6: (_ROOT_3, HALF)}

_IDENTITIES: dict[str, Callable[..., Form]] = {
    "exp": normal.exponential,
    "ln": normal.logarithm,
    "abs": normal.absolute,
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
    "erfcinv": _erfcinv,
    "atan": _atan,
    "asin": _asin,
    "LambertW": _lambert,
    "cos": lambda scope, x: _circle(scope, x)[0],
    "sin": lambda scope, x: _circle(scope, x)[1],
}
