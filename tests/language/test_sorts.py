"""Text about functions, vectors, sets, chance and O: what it means, how it prints, and what is refused."""

import re

import pytest
import sympy

from verify.errors import InputError
from verify.language.parse import parse_claim
from verify.language.printers.text import to_text
from verify.language.proof_file.files import read_proof_files
from verify.language.symbolic import declare_symbols, relations_from_sympy

DECLARED = ["integer n >= 1, c > 0, function a, vector x, vector y, random X, random Y, linear A, set S"]


def shown(claim):
    return ", ".join(to_text(each, [d.name for d in claim.declarations]) for each in claim.relations)


@pytest.mark.parametrize(
    "text",
    [
        "a(i) <= a(j) for all integer i in [1, n], integer j > i",
        "a(i) < a(j) + i for all i in S, j in S",
        "Sum(Sum(a(i)*a(j), (j, S)), (i, S)) <= |S|",
        "c > 1 or (c < 1 and n != 2)",
        "norm(A(x), 1) <= inner(transpose(A(y)), x)",
        "Prob(X > c and Y > c) <= Var(X)",
        "independent(X, Y)",
        "convex(a)",
        "finite(norm(X, oo))",
    ],
)
def test_text_prints_as_it_was_typed(text):
    assert shown(parse_claim(text, DECLARED)) == text


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("n = O(c)", "abs(n) <= C*c"),
        ("n = O(1) + c", "abs(n - c) <= C"),
        ("n <= c + O(n) + O(c)", "n <= c + C*(abs(n) + abs(c))"),
        ("n >= c - O(n)", "n >= c - C*n"),
        ("n + O(c) = 1 + O(n)", "abs(n - 1) + abs(c) <= C*n"),
        ("x = y + O(c)", "norm(x - y) <= C*c"),
    ],
)
def test_an_o_is_a_bound_with_some_constant(text, meaning):
    claim = parse_claim(text, DECLARED)
    assert (shown(claim), claim.constant) == (meaning, "C")


def test_the_constant_takes_a_free_name():
    assert parse_claim("C = O(1)", ["C in [0, 1]"]).constant == "C_1"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("x + 1 = y", "a vector and a number"),
        ("x <= y", "vectors have no order"),
        ("x*y = 0", "two vectors have no product"),
        ("a(1) = a(1, 2)", "both with 1 and with 2"),
        ("a = 1", "needs its arguments"),
        ("X(1) = 1", "declare it `random function`"),
        ("a(1)(2) = 1", "an operator is missing"),
        ("S(1) = 1", "is a set"),
        ("Sum(i, (i, n)) = 1", "after `set S`"),
        ("Max(i, (odd i, 1, n)) = 1", "cannot be odd"),
        ("n >= O(c)", "no clear meaning"),
        ("O(c) = n", "needs one on the right"),
        ("n = 2*O(c)", "whole term"),
        ("Prob(X = O(c)) = 1", "cannot stand inside"),
    ],
)
def test_what_has_no_meaning_is_refused(text, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        parse_claim(text, DECLARED)


@pytest.mark.parametrize("name", ["function", "set", "norm", "O", "or", "Var", "Max", "linear", "fixed"])
def test_the_words_are_not_reserved(name):
    claim = parse_claim(f"{name} + 1 > {name}", [f"{name} in [0, 1]"])
    assert claim.is_scalar
    assert [each.name for each in claim.declarations] == [name]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("random X, Y, function f, g", "random X, random Y, function f, function g"),
        ("vector x, y in R^2, c > 0", "vector x in R^2, vector y in R^2, c > 0"),
        ("vector x, c > 0", "vector x, c > 0"),
    ],
)
def test_a_sort_covers_the_bare_names_after_it(text, meaning):
    assert ", ".join(map(to_text, parse_claim("0 = 0", [text]).declarations)) == meaning


@pytest.mark.parametrize("text", ["random X, t > 0", "vector v, x, y > 0", "vector v, x, y real"])
def test_a_sort_with_an_unclear_reach_is_refused(text):
    with pytest.raises(InputError, match="also"):
        parse_claim("0 = 0", [text])


def steps(tmp_path, body, base=""):
    (tmp_path / "base.proof").write_text(f'result base "Base"\n{base}\n')
    (path := tmp_path / "main.proof").write_text(f'result main "Main"\nuses base\n{body}\n')
    return read_proof_files([path])[-1].steps


def test_a_definition_averages_a_random_argument(tmp_path):
    (step,) = steps(tmp_path, "for random X\nlet m(Y) = Expect(Y)\nlet v(Y) = m(Y^2)\nclaim a: v(X) >= 0")
    assert shown(step.printed.claim) == "Expect(X^2) >= 0"


def test_a_definition_needs_its_symbols_declared_alike(tmp_path):
    with pytest.raises(InputError, match="depends on `function a`"):
        steps(tmp_path, "for random function a\nclaim b: first > 0", "for function a\nlet first = a(1)")


def test_only_named_symbols_are_inherited(tmp_path):
    base = "for named function h in [0, 1], function a"
    (step,) = steps(tmp_path, "claim b: h(1) <= 1", base)
    assert to_text(step.printed.claim) == "h(1) <= 1 for named function h in [0, 1]"
    with pytest.raises(InputError, match="`a` is not a known function"):
        steps(tmp_path, "claim b: a(1) <= 1", base)


def test_a_sets_size_brings_the_set_along(tmp_path):
    (step,) = steps(tmp_path, "for set S\ngiven i > 0 for all i in S\nclaim b: |S| >= 0")
    assert to_text(step.printed.claim) == "|S| >= 0 for set S given i > 0 for all i in S"


@pytest.mark.parametrize(
    ("setting", "values"),
    [("a(j) = b(j)^2", {"a": "b(j)^2"}), ("a = b", {"a": "b"}), ("S = T", {"S": "T", "|S|": "|T|"})],
)
def test_a_hint_gives_a_symbol_a_value(tmp_path, setting, values):
    base = "for function a, set S\nclaim one: Sum(a(i)^2, (i, S)) >= 0"
    body = f"for function b, set T\nclaim two: Sum(b(i)^4, (i, T)) >= 0\nby base.one with {setting}"
    ((hint,),) = (step.hints for step in steps(tmp_path, body, base))
    assert {name: to_text(value) for name, value in hint.values} == values


@pytest.mark.parametrize(
    ("clause", "reason"),
    [
        ("by base.one with a(i, j) = 1", "write `a(i) = EXPRESSION`"),
        ("by base.one with h = a", "`h` is named"),
        ("given a(1) = O(1)", "cannot hold an O"),
        ("large a", "one declared variable"),
    ],
)
def test_a_clause_of_the_wrong_sort_is_refused_at_its_line(tmp_path, clause, reason):
    base = "for function a, named function h\nclaim one: a(1) <= h(1)"
    with pytest.raises(InputError, match=re.escape(reason)) as caught:
        steps(tmp_path, f"for function a\nclaim two: a(1) <= h(1)\n{clause}", base)
    assert caught.value.line == 5


def test_sympys_undefined_functions_are_symbols():
    a, i = sympy.Function("a"), sympy.Symbol("i")
    stated = sympy.Sum(a(i) ** 2, (i, 1, 3)) >= a(1) ** 2
    declared = declare_symbols([stated], ())
    assert [to_text(each) for each in (*declared, *relations_from_sympy(stated, declared))] == [
        "function a",
        "Sum(a(i)^2, (i, 1, 3)) >= a(1)^2",
    ]
    with pytest.raises(InputError, match="has assumptions"):
        relations_from_sympy(sympy.Function("b", positive=True)(1) >= 1)
