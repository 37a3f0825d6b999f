import random
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from verify.kernel.point.values import value_at
from verify.kernel.ranges.interval import WHOLE, Interval
from verify.language.parse import parse_expression
from verify.language.printers.decimals import decimal, short_fraction


@pytest.mark.parametrize(
    ("text", "down", "nearest", "up"),
    [
        ("0", "0", "0", "0"),
        ("1/8", "0.1250", "0.1250", "0.1250"),
        ("2/3", "0.6666", "0.6667", "0.6667"),
        ("-2/3", "-0.6667", "-0.6667", "-0.6666"),
        ("1000", "1000", "1000", "1000"),
        ("123456", "1.234e5", "1.235e5", "1.235e5"),
        ("9.99996", "9.999", "10.00", "10.00"),
        ("pi/10^7", "3.141e-7", "3.142e-7", "3.142e-7"),
        ("exp(10^9)", "8.002e434294481", "8.003e434294481", "8.003e434294481"),
        ("exp(exp(1343))", "exp(1.809e583)", "exp(1.809e583)", "exp(1.810e583)"),
        ("-exp(-exp(1343))", "-exp(-1.809e583)", "-exp(-1.809e583)", "-exp(-1.810e583)"),
    ],
)
def test_roundings(text, down, nearest, up):
    enclosure = value_at(parse_expression(text), {})
    assert [decimal(enclosure, 4, way) for way in ("down", "nearest", "up")] == [down, nearest, up]


def test_a_wide_interval_gives_fewer_digits():
    assert decimal(Interval.of(fmpq(31412, 10000)).hull(Interval.of(fmpq(31424, 10000))), 10) == "3.14"
    assert decimal(Interval(arb(1), arb(5)), 10) == "[1.00, 5.00]"
    assert decimal(WHOLE, 10) == "[-oo, oo]"


def test_random_intervals_get_only_correct_digits():
    chance = random.Random(1)
    for _ in range(400):
        low = Fraction(chance.randint(1, 10**12), 2**30) * Fraction(2) ** chance.randint(-90, 90)
        high = low * (1 + Fraction(1, 2 ** chance.randint(12, 90)))
        with ctx.workprec(64):
            ends = [Interval.of(fmpq(end.numerator, end.denominator)) for end in (low, high)]
        interval, digits = ends[0].hull(ends[1]), chance.randint(1, 25)
        assert Fraction(decimal(interval, digits, "down")) <= low <= high <= Fraction(decimal(interval, digits, "up"))
        text = decimal(interval, digits)
        if not text.startswith("["):
            mantissa, _, exponent = text.partition("e")
            unit = Fraction(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
            assert max(abs(Fraction(text) - low), abs(Fraction(text) - high)) < unit * Fraction(51, 100)


def test_a_hundred_thousand_digits():
    assert decimal(value_at(parse_expression("2/3"), {}, 100_000), 100_000) == "0." + "6" * 99_999 + "7"


def test_short_fractions():
    assert short_fraction(fmpq(3, 16)) == "3/16"
    assert short_fraction(fmpq(1, 10**40)) is None
