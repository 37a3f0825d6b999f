import copy
import dataclasses
import pickle
import subprocess
import sys
from fractions import Fraction
from functools import partial

import pytest
import sympy

import verify


def test_importing_the_package_loads_nothing_else():
    code = "import sys, verify; print([name for name in sys.modules if name.startswith(('verify.', 'flint', 'lark'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_result_is_frozen_and_has_no_truth_value():
    result = verify.prove("x^2 <= x", "x in [0, 2]")
    assert result.verdict == "refuted"
    assert 1 < Fraction(result.witness["x"]) <= 2
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(result)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.verdict = "proved"
    assert r"\textbf{refuted}" in result._repr_latex_()
    assert "<math" in result._repr_html_()
    assert "witness" in str(result)


def test_text_latex_and_sympy_read_alike():
    x = sympy.Symbol("x", positive=True)
    results = [
        verify.prove("sqrt(x) < 2", "x > 0", "x <= 3"),
        verify.prove(r"\sqrt{x} < 2", ["x > 0"], [x <= 3]),
        verify.prove(sympy.sqrt(x) < 2, assume=x <= 3),
    ]
    assert results[0].verdict == "proved"
    assert results[0].data == results[1].data == results[2].data


def test_threshold():
    result = verify.threshold("n^2 >= 50", sympy.Symbol("n"), "integer n >= 1")
    assert (result.verdict, result.threshold, result.least) == ("proved", "8", True)


def test_running_out_of_time_is_undecided():
    result = verify.prove("x < 2", "x in [0, 1]", timeout=1e-9)
    assert result.verdict == "undecided"
    assert "time ran out" in str(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: verify.theta(1e100), "float"),
        (lambda: verify.hermite(2, 0.5), "float"),
        (lambda: verify.weight(10, 2.0), "float"),
        (lambda: verify.weight(10, "1/2"), "whole number"),
        (lambda: verify.theta(sympy.Symbol("k")), "constant"),
        (lambda: verify.theta(0), "k"),
        (lambda: verify.prove(sympy.log(1 + sympy.Rational(1, 10**10)) <= 0), "already decided"),
        (lambda: verify.prove(sympy.Symbol("x", positive=True) < 1, "x < 0"), "positive"),
        (lambda: verify.threshold("1 > 0", "n"), "declared"),
        (lambda: verify.check(), "at least one"),
        *((partial(verify.check, "a.proof", jobs=jobs), "jobs") for jobs in (-1, 0, 1.5, "2", True)),
    ],
)
def test_refusals(call, message):
    with pytest.raises(verify.InputError, match=message):
        call()


def test_gaussian_functions():
    assert verify.theta(1, 8).value == "0.67448975"
    assert verify.theta("10^3") == verify.theta(1000) == verify.theta(sympy.Integer(1000))
    assert verify.hermite(3, Fraction(1, 2)).exact == "0"
    assert verify.weight(100, 2).within
    assert 0 < float(verify.resilience("10^100", 2).alpha) < 1


def test_check_escapes_the_authors_words(tmp_path):
    path = tmp_path / "mine.proof"
    path.write_text('result mine "Mine"\nstep a: 2 < 1\nstep b: "<script>alert(1)</script>"\n assumed "Words."')
    result = verify.check(path, jobs=1)
    assert (result.exit_status, result.steps["mine.a"].verdict) == (1, "refuted")
    assert "&lt;script&gt;" in result._repr_html_()
    assert "<script" not in result._repr_html_()
    assert list(tmp_path.iterdir()) == [path]


def test_a_scan_is_no_truth_value_either(tmp_path):
    (paper := tmp_path / "a.tex").write_text(r"\[ 1 + 1 = 2 \]")
    result = verify.scan(paper, jobs=1)
    assert str(result) == result.summary and result.summary in result._repr_html_()
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(result)


def test_a_number_may_be_longer_than_text_allows():
    assert verify.theta(10**30000, 5) == verify.theta(Fraction(10**30000), 5) == verify.theta("10^30000", 5)
    with pytest.raises(verify.InputError, match="whole number of moderate size, not 1/2"):
        verify.hermite(Fraction(1, 2))


def test_a_quantity_lists_its_fields():
    assert {"value", "bound", "within", "data"} <= set(dir(verify.weight(100, 2)))


def test_a_result_can_be_sent_back_from_a_pool(tmp_path):
    (path := tmp_path / "mine.proof").write_text('result mine "Mine"\nfor x > 0\nstep a: x < 1')
    verify.check(path, jobs=1, out=tmp_path / "out")
    checked = verify.check(path, jobs=1, out=tmp_path / "out")
    assert checked.remarks
    for result in (verify.prove("x < 1", "x > 0"), checked, checked.steps["mine.a"], verify.theta(2)):
        for twin in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
            assert (twin, twin.data) == (result, result.data)
