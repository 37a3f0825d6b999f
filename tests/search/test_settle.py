import json
import random

import pytest

from verify.kernel.judge.verdict import Verdict, judge
from verify.kernel.proof import Rejected
from verify.language.parse import parse_claim
from verify.run.certificate_json import decode, encode
from verify.search.settle import settle
from verify.search.stuck import Stuck


@pytest.mark.parametrize(
    ("parts", "verdict"),
    [
        (("e^pi > pi^e",), Verdict.PROVED),
        (("1/(2 - 2) = 0",), Verdict.UNDEFINED),
        (("1 > 2", [], ["pi < 3"]), Verdict.VACUOUS),
        (("exp(x) >= 1 + x", ["x real"]), Verdict.PROVED),
        (("exp(x) >= 1 + 1.0001*x", ["x real"]), Verdict.REFUTED),
        (("x < 3", ["x real"], ["1/x > 1"]), Verdict.PROVED),
        (("x = 7", ["x > 2"], ["x^2 < 3"]), Verdict.VACUOUS),
    ],
)
def test_a_settled_claim_keeps_its_verdict_through_json(parts, verdict):
    claim = parse_claim(*parts)
    data = json.loads(json.dumps(encode(claim, settle(claim))))
    assert judge(*decode(data)).verdict is verdict


def test_a_claim_out_of_reach_is_stuck_with_advice():
    # The pole is at a root that has no closed form, so there is neither a proof nor an exact witness.
    stuck = settle(parse_claim("1/(exp(x) - 3 - x)^2 > 0", ["x in [0, 3]"]), effort=0.02)
    assert isinstance(stuck, Stuck)
    assert stuck.region and stuck.advice


def test_a_mutated_certificate_never_proves_a_false_claim():
    true, false = (parse_claim(f"ln(x) <= x - {c}", ["x > 0"]) for c in ("1", "1.000001"))
    text, generator = json.dumps(encode(false, settle(true))), random.Random(3)
    digits = [index for index, character in enumerate(text) if character.isdigit()]
    for _ in range(150):
        index = generator.choice(digits)
        mutated = text[:index] + generator.choice("123456789") + text[index + 1 :]
        with pytest.raises(Rejected):
            judge(false, decode(json.loads(mutated))[1])
