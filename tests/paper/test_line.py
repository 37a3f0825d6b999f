"""Piecewise polynomials, TruncHigh and the duality."""

import math

import pytest
from flint import arb, arb_poly, ctx
from scipy.integrate import quad

from verify.paper import duality, examples, piecewise, trunchigh


@pytest.fixture(autouse=True)
def _precise():
    with ctx.workprec(examples.BITS):
        yield


def expectation(f, transform):
    def integrand(x, piece):
        return transform(float(piece(arb(x))), x) * math.exp(-x * x / 2) / math.sqrt(2 * math.pi)

    spans = [(-12 if a is None else float(a), 12 if b is None else float(b), piece) for a, b, piece in f.spans()]
    return sum(quad(integrand, a, b, args=(piece,), epsabs=1e-11, limit=200)[0] for a, b, piece in spans)


def test_an_iterates_norms_and_low_part_match_direct_quadrature():
    after = trunchigh.with_fixed_tau(examples.shifted_sign(), 2, arb(1) / 2, 1)[0].after
    f = after.function
    low = [
        expectation(f, lambda y, x, h=h: y * h(x)) for h in (lambda x: 1, lambda x: x, lambda x: (x * x - 1) / 2**0.5)
    ]
    assert float(after.low_norm) == pytest.approx(math.hypot(*low), abs=1e-8)
    assert float(piecewise.norm_1(f)) == pytest.approx(expectation(f, lambda y, _: abs(y)), abs=1e-7)
    assert float(piecewise.norm_2(f)) ** 2 == pytest.approx(expectation(f, lambda y, _: y * y), abs=1e-8)
    assert abs(after.low_norm - piecewise.low_part(f, 2)[1]) < 1e-40


def test_the_sup_norm_finds_an_inner_peak_and_an_unbounded_piece():
    bump = piecewise.Piecewise((arb(-1), arb(2)), (arb_poly(), arb_poly([3, 0, -1]), arb_poly()))
    assert abs(piecewise.norm_sup(bump) - 3) < 1e-40
    assert not piecewise.norm_sup(bump.minus(arb_poly([0, 1]))).is_finite()


def test_the_second_cut_on_the_papers_schedule_is_far_out():
    (first, rho), (second, _) = trunchigh.on_paper_schedule(examples.interval(), 2, 2)
    assert abs(rho**2 - 0.367522937596) < 1e-12
    assert first.after.low_norm < rho / 16 and 4.4e6 < second.cut < 4.6e6


@pytest.mark.parametrize("d", [1, 2])
def test_the_sign_function_has_its_closed_form(d):
    bounds = duality.distance_to_polynomials(examples.sign(), d)
    assert bounds.lower < 2 * arb(2).log().sqrt().erf() - 1 + 1e-60
    assert abs(bounds.lower - 0.521936217101) < 1e-12 and 0 < bounds.upper - bounds.lower < 1e-20


def test_the_certificate_is_sound_for_a_bad_polynomial_and_a_bad_witness():
    f = examples.sign()
    bounds = duality.certify(f, 3, arb_poly([0, arb("1.4"), 0, arb("-0.2")]), f._replace(parity=None))
    assert abs(bounds.upper - 0.416508891241) < 1e-12
    assert bounds.lower < 0  # f correlates perfectly with itself, but its own low moments cancel that
