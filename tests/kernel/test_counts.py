"""The recurrences that the kernel grants for counts of multi-indices, against the counts themselves."""

from itertools import product

import pytest

from tests.kernel.proving import expr, refusal
from verify.kernel.functions.table import FUNCTIONS
from verify.kernel.point.values import claim_at
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import ZERO, apply, num


@pytest.mark.parametrize(("op", "rest"), [("count_indices", ()), ("count_support", (2, 3))])
def test_the_facts_hold(op, rest):
    for sizes in product(range(5), repeat=2):
        node = apply(op, *map(num, (*sizes, *rest)))
        relations = tuple(Relation(gap, symbol, ZERO) for gap, symbol in FUNCTIONS[op].facts(node, *node.args)[1])
        assert claim_at(Claim((), (), relations), {}).status == "holds"


def test_a_fact_needs_natural_numbers():
    step = ("fact", expr("count_indices(k, n)"), 2)
    assert refusal("0 = 0 | integer k >= 0; integer n >= 0", step) is None
    assert refusal("0 = 0 | integer k >= -1; integer n >= 0", step) == "needs k >= 0"
