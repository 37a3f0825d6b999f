"""The search itself: what it loads, what it remembers, and that it can go on where it stopped."""

import subprocess
import sys

import pytest

from tests.kernel.proving import claim
from verify.kernel.algebra.signs import GT
from verify.kernel.judge.checker import check_proof, goals_of
from verify.kernel.term.expr import var
from verify.language.parse import parse_claim
from verify.run.attempt import attempt
from verify.search.engine.depth_first import DEPTHS, Search
from verify.search.engine.draft import Notes
from verify.search.prover import Prover, find_proof
from verify.search.strategies import TABLES, strategies_for, strategy
from verify.search.stuck import Stuck
from verify.search.work import UNITS, Budget


def test_each_name_in_the_tables_is_a_strategy():
    assert all(callable(strategy(name)) for table in TABLES.values() for name in table)


def test_simple_claims_load_no_solver_and_no_strategy_for_other_goals():
    script = """
import sys
from verify.language.parse import parse_claim
from verify.search.prover import find_proof
for text in ("x^2 + y^2 >= 2*x*y", "ln(x) <= x - 1"):
    print(type(find_proof(parse_claim(text, ["x > 0", "y > 0"]))).__name__)
print(*{"clarabel", "scipy", "numpy", "sympy", "laws", "gosper"} & {name.split(".")[-1] for name in sys.modules})
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert printed.split() == ["Proof", "Proof"]


def test_a_proof_serves_a_goal_with_more_hypotheses_and_not_one_with_fewer():
    (weak,) = goals_of(claim("exp(x) > 1 + x | x real"))
    goal = weak.assuming(var("x"), GT)
    strong = goal.assuming(goal.expr.args[0], GT)
    search = Search(Notes(Budget(UNITS), {}, ()), strategies_for)
    assert search.deepen(goal, DEPTHS)
    assert search.solve(strong, 0)
    assert search.proofs[strong].premises == (search.proofs[goal],)
    assert not search.solve(weak, 0)


@pytest.mark.parametrize(
    ("text", "declarations", "hypotheses"),
    [
        ("x < exp(x)", ["x > 1"], ["ln(-x) >= cos(x)"]),
        ("Product(y^2, (i, 1, n)) <= O(x*sin(1))", ["x in [1, 1]", "y > 0", "integer n >= 1"], []),
        ("Sum(Sum(a(i)^2, (i, 1, n)), (i, 0, oo)) >= 0", ["integer n >= 0", "function a"], []),
        ("polygamma(10^20, y) = pi", ["y > 0"], []),
    ],
)
def test_an_awkward_claim_does_not_end_the_search_early(text, declarations, hypotheses):
    assert not attempt(parse_claim(text, declarations, hypotheses), 0.03).ended_early


def test_a_search_goes_on_where_it_stopped():
    stated = claim("erfc(x) < exp(-x^2)/(x*sqrt(pi)) | x > 0")
    prover = Prover(stated)
    assert isinstance(prover.find(0.0002), Stuck)
    assert check_proof(stated, prover.find(0.1), {}) == frozenset()


@pytest.mark.parametrize(
    "text",
    [
        "2^a >= b | integer a >= 0; integer b | 2^a > b - 1/2",
        "Sum(i^5*r^i, (i, 0, oo)) = r*(1 + 26*r + 66*r^2 + 26*r^3 + r^4)/(1 - r)^6 | r in (0, 1)",
        "ln(1 + He(n, x)^2) <= y^2 | integer n >= 1; x > 0; y > 0 | He(n, x) = y",
    ],
)
def test_rounding_a_long_closed_form_and_an_equation_for_an_opaque_term(text):
    assert check_proof(claim(text), find_proof(claim(text), effort=0.1), {}) == frozenset()


@pytest.mark.parametrize(
    ("search", "text", "declaration"),
    [
        (find_proof, "x*Sum(1/3^i, (i, 0, oo)) <= 3*x/2", "x > 0"),
        (find_proof, "Sum(floor(i*Sum(1/5^j, (j, 0, oo))), (i, 1, n)) >= n^2/2", "integer n >= 1"),
        (attempt, "ln(n) = O(1)", "integer n >= 1"),
    ],
)
def test_the_work_that_is_counted_does_not_depend_on_earlier_searches(monkeypatch, search, text, declaration):
    spend, balances = Budget.spend, []

    def recorded(budget, units):
        spend(budget, units)
        balances[-1].append(budget.left)

    monkeypatch.setattr(Budget, "spend", recorded)
    for _ in range(2):
        balances.append([])
        search(parse_claim(text, [declaration]), effort=0.2)
    assert balances[0] == balances[1] != []
