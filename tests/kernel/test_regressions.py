"""False claims that the kernel once accepted, each with the proof that it accepted."""

import pytest

from tests.kernel.proving import accepts, claim, evident, expr, follow, scope
from verify.kernel.algebra.polynomial import factored, write
from verify.kernel.algebra.signs import GE, LT
from verify.kernel.judge.checker import ROOT, apply_rule, check_proof, goals_of
from verify.kernel.point.values import claim_at
from verify.kernel.proof import Proof, Rejected
from verify.kernel.rules.algebra import powers_in
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import add, mul
from verify.kernel.term.expr import MINUS_ONE, ONE, ZERO, nodes, num, var


@pytest.mark.parametrize(
    "text",
    [
        "1/(abs(x-1)*abs(x-2) + abs(x-2)*abs(x-1) + abs(x-1) + abs(x-2) + 1) = 1/((abs(x-1)+1)*(abs(x-2)+1)) | x real",
        "ln((sqrt(x-1)+1)*(sqrt(x-2)+1) + sqrt(x-2)*sqrt(x-1)) = ln(sqrt(x-1)+1) + ln(sqrt(x-2)+1) | x >= 3",
    ],
)
def test_atoms_whose_sorting_keys_tie_lose_no_term(text):
    # Python hashes -1 and -2 alike.
    assert not accepts(text)


def test_factoring_keeps_a_monomial_that_is_written_in_two_orders():
    x, y = var("x"), var("y")
    form = {((x, 1), (y, 1)): ONE.data, ((y, 1), (x, 1)): ONE.data, ((x, 1),): ONE.data, ((y, 1),): ONE.data}
    coefficient, factors = factored({**form, (): ONE.data})
    back = mul(num(coefficient), *(base for base, count in factors.items() for _ in range(count)))
    assert write(scope("x real; y real").form(add(back, expr("-(2*x*y + x + y + 1)")))) is ZERO


def test_an_infinite_limit_is_not_rewritten_into_a_finite_one():
    gaussian, minus_one = "Integral(exp(-x^2), (x, -oo, oo))", expr("cos(pi)")
    tails = [("converges", "t", ((MINUS_ONE, expr("sqrt(pi)/2*erfc(-t)")), (ONE, expr("sqrt(pi)/2*erfc(t)"))))]
    primitive = expr("-sqrt(pi)/2*erfc(t)")
    assert accepts(f"{gaussian} = sqrt(pi)", ("antiderivative", expr(gaussian), "t", primitive), tails=tails)
    assert not accepts(
        f"{gaussian} < sqrt(pi)",
        ("replace", MINUS_ONE, minus_one),
        ("antiderivative", replaced(expr(gaussian), MINUS_ONE, minus_one), "t", primitive),
        tails=tails,
    )


def test_a_variable_with_an_empty_name_needs_smoothness_too():
    assert not accepts(
        "abs(x) >= 1 | x in [-1, 1]",
        ("name", "", "real", var("x")),
        ("concave", "", MINUS_ONE, ONE, (GE, GE, GE)),
    )


def test_a_tail_bound_may_not_rise_at_the_indices_that_a_sum_skips():
    """Each term is 1. At an odd index the term has no value, so a goal that mentions it says nothing."""
    stated = claim("Sum(1/sqrt((-1)^i), (even i, 0, oo)) >= 0")
    arguments = ("t", ((ZERO, expr("1 + (-1)^t")),))
    *sides, convergence, main = goals_of(stated)

    def by_parity(goal):
        if all(node.op != "abs" for node in nodes(goal.expr)):
            return follow(goal, [("parity", "t")], {})
        (product,) = apply_rule(goal, "normalise", (True,), {})
        sets = tuple((base, LT) for base, count in powers_in(product.expr) if count != 1)
        return follow(goal, [("normalise", True), ("parity", "t"), ("product", sets)], {})

    premises = tuple(map(by_parity, apply_rule(convergence, "converges", arguments, {})))
    tail = Proof("converges", arguments, premises, convergence.sequent)
    with pytest.raises(Rejected, match="not evident"):
        check_proof(stated, Proof(ROOT, (), (*map(evident, sides), tail, follow(main, [], {}))), {})


@pytest.mark.parametrize("text", ["x/(1 - 3*10^4000*10^4000/{huge}) > 0 | x > 0", "atan((-1)^(1/(1/{huge}))) > 0"])
def test_a_number_too_long_to_fold_may_be_negative(text):
    assert not accepts(text.format(huge="(10^4000*10^4000 + 1)"))


@pytest.mark.parametrize(
    "integral", ["Integral(max(x, 0)*exp(-x), (x, oo, 0))", "Integral(max(-x, 0)*exp(x), (x, 0, -oo))"]
)
def test_an_integral_that_runs_back_from_infinity_is_not_simplified_on_the_other_half_line(integral):
    """Each is -1. Beside pi it is lost in rounding at first, so algebra is asked whether the sides tie."""
    assert claim_at(claim(f"pi + {integral}/10^40 >= pi"), {}).status == "fails"
