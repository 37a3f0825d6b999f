"""From binary numbers to exact expressions that a reader can take in."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from flint import arb, ctx, fmpq

from verify.kernel.term import core
from verify.kernel.term.expr import ONE, PI, TWO, ZERO, Expr, Kind, apply, is_integer, num
from verify.search.sampling.binary import (
    absolute,
    binary,
    literal,
    magnitude,
    minus,
    power_of_ten,
    progression,
    rational,
    to_dyadic,
)

# Larger counts are tried as round numbers first.
PLAIN_COUNT = 10**9


def beside_end(x: arb, edge: arb, end: Expr, above: bool, serves: Callable[[Expr], bool]) -> Expr | None:
    """`end` plus or minus a power of ten, if x lies very near that end, whose value is about `edge`."""
    distance = minus(x, edge)
    if not distance.is_zero() and magnitude(distance) > min(0, magnitude(edge)) - 24:
        return None

    def value(places: int) -> Expr:
        return apply("add" if above else "sub", end, power_of_ten(-places))

    nearest = -magnitude(distance) * 30103 // 100000 + 1  # log10(2) = 0.30103
    for last in (nearest, 500, 1500) if not distance.is_zero() and nearest < 150 else (500, 1500):
        if (places := _least_count(last, lambda n: serves(value(n)))) is not None:
            return value(places)
    return None


def recognise(x: arb) -> Expr | None:
    """A short closed form that agrees with x to many more digits than it has."""
    if abs(magnitude(x)) > 64:
        return ZERO if magnitude(x) < 0 else None
    with ctx.workprec(max(128, x.bits())):
        forms: list[tuple[arb, Callable[[Expr], Expr]]] = [
            (x, lambda q: q),
            (x / arb.pi(), lambda q: core.mul(q, PI)),
            (x * x, lambda q: core.sqrt(q) if x > 0 else core.neg(core.sqrt(q))),
            (abs(x).log(), lambda q: core.exp(q) if x > 0 else core.neg(core.exp(q))),
            (x.exp(), core.ln),
            (x * x * x, lambda q: core.power(q, num(1, 3)) if x > 0 else core.neg(core.power(core.neg(q), num(1, 3)))),
        ]
    for image, build in forms:
        if not image.is_finite() or (value := rational(image)) is None:
            continue
        for p, q in convergents(value):
            if (height := max(abs(p), 1) * q) > 1 << 64:
                break
            if p and abs(fmpq(p, q) / value - 1) * height * 2**32 < 1 and height.bit_length() + 24 < x.bits():
                return build(num(p, q))
    return None


def simplest(x: arb, kind: Kind, serves: Callable[[Expr], bool]) -> Expr | None:
    """A simple value that `serves` as x does. If the values that serve form an interval, it is about the simplest."""
    if x < 0:
        found = simplest(absolute(x), kind, lambda value: serves(_negative(value)))
        return None if found is None else _negative(found)
    if abs(magnitude(x)) > 1000:
        nearer = fmpq(10) ** (300 if magnitude(x) > 0 else -300) + int(kind == "odd")
        if serves(num(nearer)):
            return _simplest_written(nearer, kind, serves)
    value = rational(x)
    if value is None or abs(magnitude(x)) > 1000:
        found = _astronomical(x, kind, serves)
        if found is not None or value is None:
            return found
    return _simplest_written(value, kind, serves)


def _simplest_written(value: fmpq, kind: Kind, serves: Callable[[Expr], bool]) -> Expr | None:
    if is_integer(kind):
        step, start = progression(kind)
        last = (int(value.floor()) - start) // step
        count = _least_count(last, lambda n: serves(num(start + step * n)))
        return None if count is None else _tidy(fmpq(start + step * count))
    return _simplest_rational(value, serves)


def _simplest_rational(value: fmpq, serves: Callable[[Expr], bool]) -> Expr | None:
    """Walks down the Stern-Brocot tree towards `value`, a whole run of turns at a time."""
    if serves(ZERO):
        return ZERO
    for quotient, older, newer in _continued_fraction(value):

        def node(turns: int) -> fmpq:
            return fmpq(older[0] + turns * newer[0], older[1] + turns * newer[1])

        # One turn too many overshoots the value, and may be the first node to serve.
        for last in (quotient, quotient + 1):
            if last and (turns := _least_count(last, lambda n: n > 0 and serves(num(node(n))))) is not None:
                return _tidy(node(turns))
    return None


def _least_count(last: int, serves: Callable[[int], bool]) -> int | None:
    """A small or round count that serves, given that `last` does."""
    if not serves(last):
        return None
    if last <= PLAIN_COUNT or serves(PLAIN_COUNT):
        return _first(min(last, PLAIN_COUNT), serves)
    places = _decimal_places(last)
    if serves(10**places):
        return int(10 ** _first(places, lambda n: serves(10**n)))

    def rounded(kept: int) -> int | None:
        unit: int = 10 ** (places - kept)
        return next((count for count in (last - last % unit, last - last % unit + unit) if serves(count)), None)

    return rounded(_first(places, lambda kept: rounded(kept) is not None))


def _first(last: int, serves: Callable[[int], bool]) -> int:
    """Bisects for the first count that serves, given that `last` does."""
    low, high = -1, last
    for small in range(min(last, 4)):
        if serves(small):
            return small
        low = small
    while high - low > 1:
        middle = min((low + high) // 2, 4 * low + 4)
        low, high = (low, middle) if serves(middle) else (middle, high)
    return high


def _astronomical(x: arb, kind: Kind, serves: Callable[[Expr], bool]) -> Expr | None:
    """10^n, or a tower, for a number that is too large or too small to write out."""
    size = magnitude(x)

    def power(base: Expr, exponent: Expr) -> Expr:
        signed = exponent if size > 0 else _negative(exponent)
        value = apply("exp", signed) if base.op == "e" else apply("pow", base, signed)
        return apply("add", value, ONE) if kind == "odd" else value

    def decade(n: int) -> Expr:
        return power(num(10), _tidy(fmpq(n)))

    def tower(n: int) -> Expr:
        if kind == "real":
            return power(Expr("e"), apply("exp", num(n)))
        return power(TWO, apply("pow", TWO, num(n)))

    with ctx.workprec(abs(size).bit_length() + 64):
        logarithm = abs(x.log())
        decades = logarithm / arb(10).log()
        height = logarithm.log() if kind == "real" else (logarithm / arb(2).log()).log() / arb(2).log()
    shapes = [(decades, decade), (height, tower)]
    if abs(size) > PLAIN_COUNT and not serves(decade(PLAIN_COUNT)):
        shapes.reverse()
    for count, shape in shapes:
        if (bound := rational(count)) is None:
            continue
        for last in (int(bound.floor()), int(bound.floor()) + 1):
            if (n := _least_count(last, lambda n: serves(shape(n)))) is not None:
                return shape(n)
    for bits in (1, 4, 16, 64):
        mantissa, exponent = to_dyadic(x)
        drop = max(0, mantissa.bit_length() - bits)
        for leading in (mantissa >> drop, (mantissa >> drop) + 1):
            if abs(size) > 7000 and serves(value := literal(binary(leading, exponent + drop))):
                return value
    return None


def _tidy(value: fmpq) -> Expr:
    """Writes long runs of zeros or nines with a power of ten."""
    p, q = int(value.p), int(value.q)
    if q == 1 and p > PLAIN_COUNT:
        zeros = len(text := str(value.p)) - len(text.rstrip("0"))
        if zeros >= 9:
            scale = power_of_ten(zeros)
            return scale if p == 10**zeros else apply("mul", num(p // 10**zeros), scale)
    if p == 1 and q > PLAIN_COUNT and q == 10 ** (places := _decimal_places(q)):
        return power_of_ten(-places)
    return num(value)


def _decimal_places(count: int) -> int:
    return len(str(fmpq(count))) - 1


def _negative(value: Expr) -> Expr:
    return num(-value.data) if value.op == "num" else apply("neg", value)


def _continued_fraction(value: fmpq) -> Iterator[tuple[int, tuple[int, int], tuple[int, int]]]:
    """Each partial quotient, with the two convergents before it."""
    p, q, older, newer = int(value.p), int(value.q), (0, 1), (1, 0)
    while q:
        quotient, p, q = p // q, q, p % q
        yield quotient, older, newer
        older, newer = newer, (older[0] + quotient * newer[0], older[1] + quotient * newer[1])


def convergents(value: fmpq) -> Iterator[tuple[int, int]]:
    return ((a + quotient * p, b + quotient * q) for quotient, (a, b), (p, q) in _continued_fraction(value))
