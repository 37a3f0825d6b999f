"""Arithmetic on the values that an expression takes at one point.

A number is an exact rational while that stays small, and else a ball. A number that is very close to a rational keeps
the two parts apart, so that `1 - 2^(-1/k)` and `(1 - 1/k)^k` lose nothing however large k is. A ball that is not
finite is a number of which nothing is known. The callers check domains; nothing here does.
"""

from collections.abc import Iterable
from typing import NamedTuple

from flint import arb, ctx, fmpq

from verify.kernel.ranges.interval import Interval


class _Unanswered(Exception):
    @property
    def reason(self) -> str:
        return str(self)


class NoValue(_Unanswered):
    """The expression certainly has no real value at the point."""


class Unknown(_Unanswered):
    """A question was not settled at this precision."""


class OutOfReach(Unknown):
    """More precision would not help."""


class Near(NamedTuple):
    """offset + rest, where the rest is much smaller than the offset."""

    offset: fmpq
    rest: arb


Number = fmpq | arb | Near

Q0, Q1, Q_HALF = fmpq(0), fmpq(1), fmpq(1, 2)
SMALL = arb((1, -12))
_0, _ALWAYS_EXACT_BITS = arb(0), 512


def exact_bits() -> int:
    """The size up to which rationals are kept exact. It grows with the precision."""
    return _ALWAYS_EXACT_BITS + 16 * ctx.prec


def ball(x: Number) -> arb:
    if isinstance(x, arb):
        return x
    return x.rest + x.offset if isinstance(x, Near) else arb(x)


def interval(x: Number) -> Interval:
    return Interval.of(x) if isinstance(x, fmpq) else Interval.around(ball(x))


def sign(x: Number) -> int | None:
    if isinstance(x, arb):  # A ball equals 0 only if it is exactly 0.
        return 1 if x > _0 else -1 if x < _0 else 0 if x == _0 else None
    # Not `is_zero`: python-flint 0.9 answers False for the rational 0.
    top = (x.offset if isinstance(x, Near) else x).p
    return 1 if top > 0 else -1 if top else 0


def whole(x: Number) -> int | None:
    """The number as an int, if it is an exact integer."""
    return int(x.p) if isinstance(x, fmpq) and x.q == 1 else None


def near(offset: fmpq, rest: arb) -> Number:
    if not offset:
        return rest
    size = arb(offset)
    if abs(rest) < abs(size) * SMALL and offset.height_bits() <= exact_bits():
        return Near(offset, rest)
    return size + rest


def _capped(x: fmpq) -> Number:
    """A rational that has grown too long becomes a ball, but remembers if it was close to 1."""
    if (bits := x.height_bits()) <= _ALWAYS_EXACT_BITS or bits <= exact_bits():
        return x
    return near(Q1, arb(x - 1)) if Q_HALF < x < 2 else arb(x)


def total(terms: Iterable[Number]) -> Number:
    offset, rest = Q0, None
    for term in terms:
        if isinstance(term, arb):
            rest = term if rest is None else rest + term
        elif isinstance(term, Near):
            offset += term.offset
            rest = term.rest if rest is None else rest + term.rest
        else:
            offset += term
    return _capped(offset) if rest is None else near(offset, rest)


def times(x: Number, y: Number) -> Number:
    if isinstance(x, arb) and isinstance(y, arb):
        return x * y
    if isinstance(y, fmpq):
        x, y = y, x
    if isinstance(x, fmpq):
        if isinstance(y, fmpq):
            return _capped(x * y)
        if not x:
            return Q0
        return y * x if isinstance(y, arb) else near(x * y.offset, y.rest * x)
    if isinstance(x, Near) and isinstance(y, Near):
        return near(x.offset * y.offset, x.rest * y.offset + y.rest * x.offset + x.rest * y.rest)
    return ball(x) * ball(y)


def negative(x: Number) -> Number:
    return Near(-x.offset, -x.rest) if isinstance(x, Near) else -x


def minus(x: Number, y: Number) -> Number:
    if isinstance(x, arb) and isinstance(y, arb):
        return x - y
    if isinstance(x, fmpq) and isinstance(y, fmpq):
        return _capped(x - y)
    return total((x, negative(y)))


def exp(x: Number) -> Number:
    if isinstance(x, fmpq) and not x:
        return Q1
    x = ball(x)
    if not abs(x) < SMALL:
        return x.exp()
    if abs(x) < arb((1, -ctx.prec)):  # Arb's expm1 gives up on the smallest numbers; |expm1(x) - x| <= x^2.
        return near(Q1, x + arb(0, (x * x).abs_upper()))
    return near(Q1, x.expm1())


def ln(x: Number) -> Number:
    if isinstance(x, arb):
        return x.log()
    if isinstance(x, fmpq) and x == Q1:
        return Q0
    excess = ball(minus(x, Q1))
    return excess.log1p() if abs(excess) < Q_HALF else ball(x).log()


def whole_power(x: Number, n: int) -> Number:
    """x^n, where x is not 0 if n < 0."""
    if n == 0:
        return Q1
    if isinstance(x, fmpq):
        if n == -1 or abs(n) * x.height_bits() <= exact_bits():
            return x**n
        if x == 0 or abs(x) == 1:
            return x if n % 2 else x * x
    side = sign(x)
    if side == -1:
        size = whole_power(negative(x), n)
        return negative(size) if n % 2 else size
    if side != 1:
        # Arb has no power for a ball about 0.
        return arb(0, ball(x).abs_upper() ** n) if n > 0 else arb.nan()
    if isinstance(x, Near):
        return _near_power(x, fmpq(n))
    if abs(n) < 2**30 and (isinstance(x, arb) or not Q_HALF < x < 2):
        return ball(x) ** n
    return exp(times(fmpq(n), ln(x)))


def positive_power(x: Number, y: Number) -> Number:
    """x^y for x > 0."""
    if (n := whole(y)) is not None:
        return whole_power(x, n)
    if isinstance(x, Near):
        return _near_power(x, y)
    if isinstance(y, fmpq):
        if isinstance(x, fmpq) and y.q <= x.height_bits() <= exact_bits():
            degree = int(y.q)
            root = fmpq(x.p.root(degree), x.q.root(degree))
            if root**degree == x:
                return whole_power(root, int(y.p))
        if y == Q_HALF and isinstance(x, arb):
            return x.sqrt()
    return exp(times(y, ln(x)))


def _near_power(x: Near, y: Number) -> Number:
    return times(positive_power(x.offset, y), exp(times(y, (x.rest / x.offset).log1p())))
