"""A threshold in digits. Every rounding is upwards, so the claim holds from each number that is printed."""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq, fmpz

from verify.kernel.functions.lowering import lower
from verify.kernel.judge.verdict import THRESHOLD_DIGITS, Threshold, last_place
from verify.kernel.point.values import NoValue, Unknown, value_at
from verify.kernel.term.claim import Claim
from verify.kernel.term.core import ln
from verify.kernel.term.expr import Expr, is_integer
from verify.language.printers.decimals import decimal, with_point

LOGARITHM_DIGITS = 12
# A threshold is written as an expression from this many digits on.
MOST_DIGITS = 2000


class ThresholdText(NamedTuple):
    """`value` is None where the threshold should be printed as an expression; a logarithm is None where it has none."""

    value: str | None
    ln: str | None
    lnln: str | None


def describe(claim: Claim, threshold: Threshold) -> ThresholdText:
    whole = any(each.name == threshold.variable and is_integer(each.kind) for each in claim.declarations)
    value = lower(threshold.value)
    logarithm = value.args[0] if value.op == "exp" else ln(value)
    second = logarithm.args[0] if logarithm.op == "exp" else ln(logarithm)
    return ThresholdText(_value_text(value, whole), _rounded_up(logarithm), _rounded_up(second))


def round_up(value: fmpq) -> fmpq:
    """The least decimal of THRESHOLD_DIGITS significant digits that is not below `value`."""
    unit = last_place(value)
    return (value / unit).ceil() * unit


def _value_text(value: Expr, whole: bool) -> str | None:
    if value.op == "num" and value.data >= fmpz(10) ** MOST_DIGITS:
        return None
    if value.op == "num":
        return str(value.data.ceil()) if whole else _digits(round_up(value.data))
    if whole:
        return None
    text = _rounded_up(value, THRESHOLD_DIGITS)
    exponent = (text or "").partition("e")[2].lstrip("+-")
    return text if len(exponent) < 5 and int(exponent or 0) < MOST_DIGITS else None


def _digits(value: fmpq) -> str:
    """All THRESHOLD_DIGITS digits, trailing zeros too: `least` speaks of the last one."""
    unit = last_place(value)
    digits = str(abs((value / unit).p)).zfill(THRESHOLD_DIGITS)
    before_point = THRESHOLD_DIGITS + len(str(unit.p)) - len(str(fmpz(unit.q)))
    return ("-" if value < 0 else "") + with_point(digits, before_point)


def _rounded_up(constant: Expr, digits: int = LOGARITHM_DIGITS) -> str | None:
    if constant.op == "num" and digits == LOGARITHM_DIGITS and round_up(constant.data) == constant.data:
        mantissa, mark, exponent = _digits(constant.data).partition("e")
        return mantissa.rstrip("0").rstrip(".") + mark + exponent
    try:
        return decimal(value_at(constant, {}, digits + 10), digits, "up")
    except (NoValue, Unknown):
        return None
