import random
from fractions import Fraction

import pytest

from tests.language.trees import NAMES, random_tree
from verify.kernel.functions.lowering import lower
from verify.kernel.term.expr import BINDERS, Expr, Variable, nodes, num, substitute, var
from verify.language.parse import parse_claim, parse_declarations, parse_definition, parse_expression
from verify.language.printers.text import to_text


@pytest.mark.parametrize("names", [NAMES, ("e", "pi", "gamma", "ln", "abs", "x")])
def test_text_reads_back_to_the_same_tree(names):
    rng = random.Random(1)
    for _ in range(600):
        tree = random_tree(rng, names=names)
        assert parse_expression(to_text(tree, names), names) is tree


@pytest.mark.parametrize("text", ["x in (0, 1]", "integer n >= 1", "x < pi/2", "x real", "j even", "odd l in [1, 9)"])
def test_declarations_print_as_typed(text):
    assert to_text(*parse_declarations(text)) == text


def test_a_claim_keeps_its_chain_and_tells_euler_from_e():
    claim = parse_claim("0 < x <= E, x < 3", ["e > 0, x real"], ["x^2 = 2"])
    assert to_text(claim) == "0 < x <= E, x < 3 for e > 0, x real given x^2 = 2"


def test_a_definition_shows_an_argument_that_it_no_longer_takes_from_its_surroundings():
    definitions = {"f": parse_definition("f", ["x"], "k*x")}
    use = parse_expression("f(2)", ["k"], definitions)
    moved = substitute(use, {"k": num(3)})
    assert (to_text(use), to_text(moved)) == ("f(2)", "f(2)[k = 3]")
    assert parse_expression(to_text(moved), (), definitions) is moved


@pytest.mark.parametrize("text", ["x - 2*y - 1", "-x/(3*y^2)", "1/sqrt(x) - 2/3", "x^(1/3)*y*exp(-x)"])
def test_core_trees_print_as_people_write(text):
    assert to_text(lower(parse_expression(text, "xy"))) == text


def test_fractions():
    assert (to_text(num(1, 8)), to_text(num(1, 8), fractions=True), to_text(num(-1, 8))) == ("0.125", "1/8", "-1/8")


def value(tree, point):
    """An evaluator of its own, in which a binder looks its variable up by name."""
    if tree.op in ("num", "var"):
        return point[tree.data] if tree.op == "var" else Fraction(str(tree.data))
    if tree.op == "sum":
        return sum(value(tree.args[0], {**point, tree.data.name: index}) for index in (1, 2))
    first, *rest = (value(argument, point) for argument in tree.args)
    if tree.op == "neg":
        return -first
    for operand in rest:
        first = getattr(Fraction(first), "__truediv__" if tree.op == "div" else f"__{tree.op}__")(Fraction(operand))
    return first


def arithmetic(rng, names, depth, ops):
    if depth == 0:
        return rng.choice([*map(var, names), num(rng.randint(1, 3))])
    op = rng.choice(ops)
    if op == "sum":
        return Expr(
            op, (arithmetic(rng, names, depth - 1, ops), num(1), num(2)), Variable(rng.choice(names), "integer")
        )
    return Expr(op, tuple(arithmetic(rng, names, depth - 1, ops) for _ in range(1 if op == "neg" else 2)))


def test_a_printed_core_tree_keeps_its_value_and_its_holes():
    rng, point = random.Random(2), {"x": Fraction(2), "y": Fraction(-7, 5)}

    def outcome(tree):
        try:
            return value(tree, point)
        except ZeroDivisionError:
            return None

    for _ in range(500):
        tree = arithmetic(rng, "xy", 3, ("add", "sub", "mul", "div", "neg"))
        assert outcome(parse_expression(to_text(lower(tree), fractions=True), "xy")) == outcome(tree)


def test_substitution_never_captures_a_bound_variable():
    rng, names, renamed = random.Random(3), ("i", "i_1", "x"), 0
    for _ in range(400):
        tree = arithmetic(rng, names, 3, ("add", "mul", "sum", "sum"))
        values = {name: arithmetic(rng, names, 1, ("add", "mul")) for name in rng.sample(names, 2)}
        point = {name: Fraction(rng.randint(3, 99), 7) for name in names}
        result = substitute(tree, values)
        assert value(result, point) == value(tree, point | {name: value(new, point) for name, new in values.items()})
        renamed += any(node.op in BINDERS and node.data.name not in names for node in nodes(result))
    assert renamed > 20
