import copy
import json
import pickle
import random
from functools import reduce
from operator import getitem

import pytest

from verify.kernel.algebra.signs import ANY, GE, GT, NE
from verify.kernel.judge.certificate import Certificate
from verify.kernel.proof import Proof, Rejected, Sequent
from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import ONE, PI, Definition, Expr, Variable, apply, num, var
from verify.run.certificate_json import decode, encode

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


def row_of(op):
    return next(place for place, node in enumerate(encode(CLAIM, CERTIFICATE)["nodes"]) if node[0] == op)


DEFINITION, DECLARATION, RELATION = ("nodes", row_of("call"), 2), ("claim", 0, 0), ("claim", 2, 0)


@pytest.mark.parametrize(
    ("path", "value", "reason"),
    [
        (("format",), 1, "has format 1"),
        (("verdict",), "proved", "its fields are not a certificate's"),
        (("kind",), "proved", "expected one of"),
        (("proof",), -1, "a row is missing"),
        (("proof",), 99, "a row is missing"),
        (("point",), [], "expected dict"),
        (("point", "x"), True, "expected int"),
        (("variable",), 1, "expected str"),
        (("threshold",), 1, "expected Expr"),
        (("threshold",), 1.5, "unexpected float"),
        (("threshold",), {"node": 0, "integer": "1"}, "unexpected dict"),
        (("threshold",), ["node"], "expected Expr"),
        (("nodes", row_of("num"), 2), "1/0", "not a fraction"),
        (("nodes", 0), ["neg", [0], None], "a row is missing"),
        (("nodes", 0), ["add", [], None], "malformed expression"),
        (("nodes", 0), [1, [], None], "expected str"),
        ((*DEFINITION, 0), 1, "expected str"),
        ((*DEFINITION, 1), "t", "expected tuple"),
        ((*DEFINITION, 1, 0), 1, "expected str"),
        ((*DEFINITION, 2), 2, "expected one of"),
        ((*DEFINITION, 2), True, "expected int"),
        ((*DEFINITION, 3), None, "expected Expr"),
        ((*DEFINITION, 4), 1, "expected str"),
        (("constant",), 1, "expected Expr"),
        (("nodes", row_of("sum"), 2, 1), "complex", "expected one of"),
        (("nodes", 0), ["symbol", [], ["f", "complex"]], "expected one of"),
        *((("claim", place), 1, "expected str") for place in (3, 4)),
        (("claim", 5), 1, "expected bool"),
        ((*DECLARATION, 6), "some", "expected one of"),
        ((*DECLARATION, 7), 1, "expected Expr"),
        ((*DECLARATION, 0), 1, "expected str"),
        ((*DECLARATION, 1), "complex", "expected one of"),
        *(((*DECLARATION, place), 1, "expected Expr") for place in (2, 3)),
        *(((*DECLARATION, place), 1, "expected bool") for place in (4, 5)),
        *(((*RELATION, place), None, "expected Expr") for place in (0, 2)),
        ((*RELATION, 1), "<>", "expected one of"),
        (("contexts", 0, 0, 0, 0), 1, "expected str"),
        (("contexts", 0, 0, 0, 1), "complex", "expected one of"),
        (("steps", 0, 0, 0), 1, "a row is missing"),
        (("steps", 0, 0, 2), "positive", "damaged"),
        (("steps", 0, 1), 1, "expected str"),
        (("steps", 0, 2), "x", "expected tuple"),
        (("steps", 0, 3), [0], "a row is missing"),
    ],
)
def test_damaged_data_is_rejected(path, value, reason):
    data = encode(CLAIM, CERTIFICATE)
    reduce(getitem, path[:-1], data)[path[-1]] = value
    with pytest.raises(Rejected, match=reason):
        decode(data)


def test_only_an_integer_that_a_float_would_round_is_written_as_text():
    data = encode(CLAIM, Certificate("empty", Proof("leaf", (2**53 - 1, 2**53))))
    assert data["steps"][0][2] == [2**53 - 1, {"integer": str(2**53)}]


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
    assert refused > 350
