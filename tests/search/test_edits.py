import pytest

from verify.language.parse import parse_claim
from verify.language.printers.text import to_text
from verify.search.edits import provable_edit, small_edits
from verify.search.settle import refute


@pytest.mark.parametrize(
    ("false", "domain", "kind", "mended"),
    [
        ("exp(x) > 1 + x", "x real", "strictness", "exp(x) >= 1 + x"),
        ("a*b <= (a^2 + b^2)/4", "a real, b real", "constant", "a*b <= (a^2 + b^2)/2"),
        ("(x - 1)^2 = x^2 + 2*x + 1", "x real", "sign", "(x - 1)^2 = x^2 - 2*x + 1"),
        ("(a + b)^2 <= a^2 + b^2", "a real, b real", "factor", "(a + b)^2 <= 2*(a^2 + b^2)"),
        ("Sum(2^i, (i, 0, n)) = 2^n - 1", "integer n >= 0", "exponent", "Sum(2^i, (i, 0, n)) = 2^(n + 1) - 1"),
        ("(n + 1)*n! = n!", "integer n >= 1", "index", "(n + 1)*n! = (n + 1)!"),
        ("ln(x) >= x - 1", "x > 0", "direction", "ln(x) <= x - 1"),
    ],
)
def test_a_slip_is_mended(false, domain, kind, mended):
    claim = parse_claim(false, [domain])
    edit = provable_edit(claim, refute(claim).point)
    assert (edit.kind, to_text(edit.relation)) == (kind, mended)


def test_an_edit_that_holds_only_at_the_witness_is_not_offered():
    claim = parse_claim("sin(x) <= 1/7 - x^2", ["x real"])
    assert provable_edit(claim, refute(claim).point) is None


def test_edits_differ_from_each_other_and_from_the_relation():
    (relation,) = parse_claim("Sum(2*i, (i, 1, n)) < n^2", ["integer n >= 1"]).relations
    edits = [edit.relation for edit in small_edits(relation)]
    assert len({relation, *edits}) == len(edits) + 1
    assert "Sum(2*i, (i, 1, n - 1)) < n^2" in map(to_text, edits)
