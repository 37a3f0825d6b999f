"""Closed intervals of real numbers, with two exact ends that may be infinite.

One contract: a result contains the value at each point of the arguments where there is one. Ends round outward at
flint's current precision. An Arb ball is a poor box (its radius has 30 bits), so balls only carry rounding errors.
"""

from __future__ import annotations

from typing import Any

from flint import arb, fmpq, fmpz

INF, NEG_INF = arb.pos_inf(), arb.neg_inf()
_0, _1 = arb(0), arb(1)


def down(ball: arb) -> arb:
    """An exact lower end for the ball's value; -inf if Arb knows nothing."""
    return ball.lower() if ball.is_finite() else NEG_INF


def up(ball: arb) -> arb:
    return ball.upper() if ball.is_finite() else INF


def negated(end: arb) -> arb:
    """Unary minus would round."""
    return end.neg(exact=True)


def floor_of(end: arb) -> arb:
    """The exact floor of an end, at any magnitude."""
    if not end.is_finite() or end.is_integer():
        return end
    if -1 < end < 1:
        return _0 if end > _0 else arb(-1)
    mantissa, exponent = end.man_exp()
    return arb(mantissa >> -int(exponent))


def ceiling_of(end: arb) -> arb:
    return negated(floor_of(negated(end)))


class Interval:
    """The reals from `lo` to `hi`. Both are exact, lo <= hi, lo is not +inf and hi is not -inf. Never mutated."""

    __slots__ = ("hi", "lo")

    def __init__(self, lo: arb, hi: arb) -> None:
        self.lo = lo
        self.hi = hi

    @staticmethod
    def of(value: int | fmpz | fmpq) -> Interval:
        """A rational: exactly if it is dyadic, and else rounded outward."""
        value = fmpq(value)
        bottom = int(value.q)
        if bottom & (bottom - 1):
            return Interval.around(arb(value))
        exact = arb((value.p, 1 - bottom.bit_length())) if bottom > 1 else arb(value.p)
        return Interval(exact, exact)

    @staticmethod
    def around(ball: arb) -> Interval:
        return Interval(ball.lower(), ball.upper()) if ball.is_finite() else WHOLE

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Interval) and self.ends == other.ends

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_ends, tuple(end.man_exp() if end.is_finite() else float(end) for end in self.ends)

    def __repr__(self) -> str:
        ends = (end.str(17, radius=False) if end.is_finite() else "oo" if end > 0 else "-oo" for end in self.ends)
        return f"[{', '.join(ends)}]"

    @property
    def ends(self) -> tuple[arb, arb]:
        return self.lo, self.hi

    def is_bounded(self) -> bool:
        return self.lo.is_finite() and self.hi.is_finite()

    def is_point(self) -> bool:
        return self.lo == self.hi

    def small_integer(self, limit: int) -> int | None:
        """The interval's only member, if that is an integer of size at most `limit`."""
        if self.lo == self.hi and self.lo.is_integer() and -limit <= self.lo <= limit:
            return int(self.lo.fmpz())
        return None

    def ball(self) -> arb:
        """A ball that contains the interval."""
        return self.lo if self.lo == self.hi else self.lo.union(self.hi)

    def hull(self, other: Interval) -> Interval:
        return Interval(min(self.lo, other.lo), max(self.hi, other.hi))

    def meet(self, other: Interval) -> Interval | None:
        lo, hi = max(self.lo, other.lo), min(self.hi, other.hi)
        return Interval(lo, hi) if lo <= hi else None

    def __neg__(self) -> Interval:
        return Interval(negated(self.hi), negated(self.lo))

    def __abs__(self) -> Interval:
        if self.lo >= _0:
            return self
        return -self if self.hi <= _0 else Interval(_0, max(negated(self.lo), self.hi))

    def __add__(self, other: Interval) -> Interval:
        return Interval(down(self.lo + other.lo), up(self.hi + other.hi))

    def __sub__(self, other: Interval) -> Interval:
        return Interval(down(self.lo - other.hi), up(self.hi - other.lo))

    def __mul__(self, other: Interval) -> Interval:
        a, b, c, d = self.lo, self.hi, other.lo, other.hi
        if a >= _0:
            if c >= _0:
                return Interval(_product_down(a, c), _product_up(b, d))
            return Interval(_product_down(b, c), _product_up(a if d <= _0 else b, d))
        if b <= _0:
            if c >= _0:
                return Interval(_product_down(a, d), _product_up(b, c))
            return Interval(_product_down(b if d <= _0 else a, d), _product_up(a, c))
        if c >= _0 or d <= _0:
            return other * self
        return Interval(min(_product_down(a, d), _product_down(b, c)), max(_product_up(a, c), _product_up(b, d)))

    def reciprocal(self) -> Interval:
        if self.lo >= _0 and self.hi > _0:
            return Interval(down(_1 / self.hi), up(_1 / self.lo))
        if self.hi <= _0 and self.lo < _0:
            return -(-self).reciprocal()
        return WHOLE

    def __truediv__(self, other: Interval) -> Interval:
        return self * other.reciprocal()


def _from_ends(lo: Any, hi: Any) -> Interval:
    return Interval(arb(lo), arb(hi))


# An infinite end is not a member, so 0 times it is 0.
def _product_down(a: arb, b: arb) -> arb:
    product = a * b
    if product.is_finite():
        return product.lower()
    return _0 if a.is_zero() or b.is_zero() else NEG_INF


def _product_up(a: arb, b: arb) -> arb:
    product = a * b
    if product.is_finite():
        return product.upper()
    return _0 if a.is_zero() or b.is_zero() else INF


WHOLE = Interval(NEG_INF, INF)
NONNEGATIVE = Interval(_0, INF)
