"""The problems of the prover's benchmark that are marked `quick`, with no hints and a tenth of the usual effort."""

import pytest

from benchmarks.prover import grade, groups, run
from verify.kernel.judge.verdict import judge
from verify.language.parse import parse_claim
from verify.language.printers.thresholds import describe
from verify.search.settle import settle
from verify.search.stuck import Stuck
from verify.search.threshold.least import find_threshold

EFFORT = 0.1
PROBLEMS = {f"{group}/{problem['id']}": problem for group, problems in groups().items() for problem in problems}


def claim_of(problem):
    return parse_claim(problem["claim"], problem.get("for", ()), problem.get("assume", ()))


def outcome_of(problem):
    claim = claim_of(problem)
    found = find_threshold(claim, problem["in"], effort=EFFORT) if "in" in problem else settle(claim, effort=EFFORT)
    if isinstance(found, Stuck):
        return "open"
    finding = judge(claim._replace(large=problem.get("in")), found)
    if finding.threshold is None:
        return grade(problem, finding.verdict.value, None, False)
    return grade(problem, finding.verdict.value, describe(claim, finding.threshold).value, finding.threshold.least)


@pytest.mark.parametrize("name", [name for name, problem in PROBLEMS.items() if problem.get("quick")])
def test_the_kernel_accepts_the_expected_verdict(name):
    assert outcome_of(PROBLEMS[name]) == "settled"


def test_every_problem_can_be_read_and_is_there_once():
    assert len({claim_of(problem) for problem in PROBLEMS.values()}) == sum(map(len, groups().values()))


@pytest.mark.parametrize(
    ("threshold", "least", "outcome"),
    [("10", True, "settled"), ("9", False, "wrong"), ("11", True, "wrong"), ("11", False, "open")],
)
def test_the_benchmark_grades_thresholds(threshold, least, outcome):
    assert grade(PROBLEMS["thresholds/cube-below-exponential"], "proved", threshold, least) == outcome


@pytest.mark.parametrize(("claim", "outcome"), [("-x^2 <= 0", "settled"), ("x^2 <= 0", "wrong"), ("x^2 <=", "crashed")])
def test_the_benchmark_grades_whole_commands(claim, outcome):
    assert run({"claim": claim, "for": ["x real"], "expect": "proved"}, 20).outcome == outcome
