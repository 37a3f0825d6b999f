import copy
import json
import pickle
import random

import pytest

from verify.kernel.algebra.signs import ANY, GE, GT, NE
from verify.kernel.judge.certificate import Certificate, decode, encode
from verify.kernel.proof import Proof, Rejected, Sequent
from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import ONE, PI, Definition, Expr, Variable, apply, num, var

X = var("x")
SQUARE = Definition("square", ("t",), 1, apply("mul", var("t"), var("t")), "#1^2")
SIDE = Expr("sum", (Expr("call", (var("i"),), SQUARE), ONE, num(9)), Variable("i", "odd"))
CLAIM = Claim(
    (Declaration("x", "real", num(-1, 3), PI, True, False),),
    (Relation(X, "<", Expr("if", (X, ONE, PI, SIDE), "<=")),),
    (Relation(SIDE, ">=", X),),
)
GOAL = Sequent((Variable("x"),), ((X, GT),), SIDE, GE)
LEAF = Proof("leaf", (X, NE, "text", -(10**5000), True, None, ((1, 2), ())), (), GOAL)
TAIL = Proof("tail", (), (LEAF,), GOAL._replace(signs=ANY, converges=True))
CERTIFICATE = Certificate(
    "threshold", Proof("root", (), (LEAF, TAIL)), {"x": ONE}, "x", num(10**5000, 7), {"x": num(0)}, ({"x": PI},)
)


def test_a_certificate_survives_json_and_pickling():
    assert decode(json.loads(json.dumps(encode(CLAIM, CERTIFICATE)))) == (CLAIM, CERTIFICATE)
    assert pickle.loads(pickle.dumps(CERTIFICATE)) == CERTIFICATE


def test_shared_subtrees_are_written_once():
    side = X
    for _ in range(60):
        side = apply("add", side, side)
    data = encode(Claim((Declaration("x"),), (), (Relation(side, "=", side),)), Certificate("no value", point={}))
    assert len(data["nodes"]) == 61


def test_shared_contexts_and_steps_are_written_once():
    data = encode(CLAIM, CERTIFICATE)
    assert (len(data["contexts"]), len(data["steps"])) == (1, 3)


@pytest.mark.parametrize(
    "change",
    [
        {"format": 1},
        {"format": True},
        {"kind": "proved"},
        {"verdict": "proved"},
        {"proof": -1},
        {"proof": 99},
        {"point": {"x": True}},
        {"threshold": 1.5},
        {"nodes": [["num", [], "1/0"]]},
        {"nodes": [["neg", [0], None]]},
        {"nodes": [["system", [], None]]},
        {"steps": [[None, "root", [], [0]]]},
        {"steps": [[[1, 0, ">"], "root", [], []]]},
        {"steps": [[[0, 0, "positive"], "root", [], []]]},
        {"contexts": [[[["x", "complex"]], []]]},
        {"claim": [[], [], [[{"node": 0}, "!=", {"node": 0}]]]},
    ],
)
def test_damaged_data_is_rejected(change):
    with pytest.raises(Rejected):
        decode({**encode(CLAIM, CERTIFICATE), **change})


def slots(data):
    for key in list(data) if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from slots(data[key])


def test_random_damage_raises_nothing_but_rejected():
    generator, original, refused = random.Random(1), encode(CLAIM, CERTIFICATE), 0
    for _ in range(600):
        data = copy.deepcopy(original)
        holder, key = generator.choice(list(slots(data)))
        holder[key] = generator.choice([None, -1, 10**6, 0.5, "", "x", [], [[]], {}, {"node": "0"}, True])
        try:
            decode(data)
        except Rejected:
            refused += 1
    assert refused > 400
