"""LaTeX that we print reads back to the same tree."""

import random
from pathlib import Path

import pytest

from tests.language.trees import NAMES, random_tree
from verify.kernel.term.expr import nodes
from verify.language.latex_reader import parse_latex_claim, parse_latex_expression
from verify.language.parse import parse_claim
from verify.language.printers.latex import to_latex
from verify.language.proof_file import read_proof_files


@pytest.mark.parametrize("names", [NAMES, ("e", "d", "x", "Gamma", "varphi", "gamma", "x1", "a_max", "ell", "pi")])
def test_random_trees(names):
    rng = random.Random(7)
    for _ in range(500):
        tree = random_tree(rng, 4, names)
        latex = to_latex(tree, names)
        assert parse_latex_expression(latex, names) is tree, latex


def test_every_formula_about_numbers_in_the_proof_files():
    sides = {}
    for statement in read_proof_files(sorted((Path(__file__).parents[2] / "proofs").glob("*.proof"))):
        for version in (version for step in statement.steps for version in (step.printed, step.amended) if version):
            names = tuple(declaration.name for declaration in version.claim.declarations)
            for relation in (*version.claim.conditions, *version.claim.relations) if version.claim.is_scalar else ():
                sides |= dict.fromkeys((relation.left, relation.right), names)
    assert len(sides) > 300
    for side, names in sides.items():
        definitions = [node.data for node in nodes(side) if node.op == "call"]
        latex = to_latex(side, names)
        assert parse_latex_expression(latex, names, definitions) is side, latex


def test_a_claim_with_its_conditions_and_line_breaks():
    ranges, hypotheses = ["integer k >= 2", "x in (0, 1]", "y real"], ["x*y <= 1"]
    claim = parse_claim("x + k*x^2 - y - 1/k <= k + x - ln(k) < 2*k, y*x <= 2", ranges, hypotheses)
    assert parse_latex_claim(to_latex(claim), ranges, hypotheses) == claim
    lines = ["x", "{}+ k x^{2}", "{}- y", r"{}- \frac{1}{k}", r"\le k", "{}+ x", r"{}- \ln k"]
    broken = parse_latex_claim(r"\begin{aligned}&" + r"\\ &".join(lines) + r"\end{aligned}", ranges)
    assert broken.relations == claim.relations[:1]
