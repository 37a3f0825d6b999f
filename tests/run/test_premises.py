"""What becomes of a step whose premises fail, were amended, or lead back to it."""

import pytest

from verify.errors import InputError

USER = "uses lemma3\nfor x > 0\nclaim main: x + 1 > 0\nrests on lemma3"
FALSE = 'lemma 3 "False"\nfor x > 0\nclaim bad: x^2 >= x\n'


@pytest.mark.parametrize("clause", ["rests on", "by"])
def test_a_circle_is_an_error(check, clause):
    with pytest.raises(InputError, match=r"lemma2\.proof:3: .* circle: lemma2\.a -> lemma2\.b -> lemma2\.a"):
        check(f"for x > 0\nclaim a: x + 1 > 0\nrests on b\nstep b: x + 2 > 0\n{clause} a")


def test_a_refuted_statement_supports_nothing_and_is_named(check, tmp_path):
    (tmp_path / "lemma3.proof").write_text(FALSE)
    _, steps = check(USER)
    assert steps["main"]["final"] == "undecided"
    assert steps["main"]["caveats"] == ["It needs lemma3.bad, which is refuted."]


def test_the_use_of_a_repaired_statement_is_shown(check, tmp_path):
    (tmp_path / "lemma3.proof").write_text(FALSE + 'erratum false "Not below 1."\nrepair x^2 + 1 >= x')
    record, steps = check(USER)
    assert (steps["main"]["final"], record["exit_status"]) == ("conditional", 0)
    assert steps["main"]["caveats"] == ["It uses lemma3.bad as amended; as printed, that is refuted."]
