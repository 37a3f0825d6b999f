import json
import math
import pickle

import pytest
from flint import arb

from verify.paper import coefficients, float_formulas, theta, weight
from verify.paper.studies import CURVES, STUDIES


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_agrees(name):
    result = json.loads(json.dumps(pickle.loads(pickle.dumps(STUDIES[name]))()))
    assert result["agrees"] and result["status"] == "computed"
    assert {len(row) for row in result["rows"]} == {len(result["columns"])}
    assert name != "duality" or "E_2 > 1/2 > E_3" in result["method"]


@pytest.mark.parametrize(
    ("name", "module", "function", "spoil"),
    [
        ("hermite", coefficients, "coefficient_ball", lambda ball: ball * arb("1.000001")),
        ("hermite", float_formulas, "coefficients", lambda pair: (pair[0] * 1.000001, pair[1])),
        ("theta", theta, "theta_ball", lambda ball: ball * arb("1.000001")),
        ("theta", float_formulas, "theta", lambda pair: (pair[0] * 1.000001, pair[1])),
        ("weight", weight, "weight_ball", lambda ball: ball * arb("1.000001")),
        ("weight", float_formulas, "log_weight", lambda pair: (pair[0] + 1e-6, pair[1])),
        ("weight_by_brute_force", weight, "weight_ball", lambda ball: ball * arb("1.000001")),
    ],
)
def test_a_relative_error_planted_in_either_path_is_seen(monkeypatch, name, module, function, spoil):
    honest = getattr(module, function)
    monkeypatch.setattr(module, function, lambda *arguments: spoil(honest(*arguments)))
    result = STUDIES[name]()
    assert not result["agrees"]
    assert sum(row[-1] == "NO" for row in result["rows"]) >= len(result["rows"]) / 2


@pytest.mark.parametrize("name", CURVES)
def test_each_curve_can_be_drawn(name):
    curve = json.loads(json.dumps(CURVES[name](), allow_nan=False))
    for series in curve["series"]:
        assert len(series["x"]) == len(series["y"]) > 10
        assert all(y is None or y > (0 if curve["y_scale"] == "log" else -math.inf) for y in series["y"])


@pytest.mark.parametrize(
    ("name", "below", "above"), [("theta", 2, 0), ("theta", 0, 1), ("coefficients", 2, 3), ("weight", 0, 1)]
)
def test_a_curve_lies_under_its_bound(name, below, above):
    series = CURVES[name]()["series"]
    assert all(low < high for low, high in zip(series[below]["y"], series[above]["y"]))
