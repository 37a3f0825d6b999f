"""The wording never says more than the record does."""

import pytest

from verify.report import extracts, overview, results
from verify.report.phrase import plain


def sentences(record):
    statement = record["statements"][0]
    phrases = [results.opening(statement, record), results.row(statement, record), results.result(statement, record)]
    return [plain(phrase) for phrase in phrases]


def test_a_false_line_in_a_true_lemma_is_an_erratum(record):
    assert sentences(record)[0] == (
        "Lemma 1 is proved; its printed proof holds for k >= 21 after 1 repair, "
        "with the added hypothesis (x >= 1/2), given 1 assumption."
    )
    assert overview.outcome(record)[2] == (
        "The errata list 1 false step, 1 missing hypothesis and 1 typo; every failing line has a proved correction."
    )


def test_an_amended_result_never_goes_without_its_additions(record):
    record["statements"][0].update(as_printed="refuted", added=["x >= 1/3"], added_latex=[r"x \ge 1/3"])
    assert all("x >= 1/3" in sentence for sentence in sentences(record))
    assert sentences(record)[0].startswith("Lemma 1 is refuted as printed")
    assert "proved as printed" not in overview.outcome(record)[0]


def test_conditional_says_what_is_given(record):
    record["statements"][0].update(as_printed="conditional", verdict="conditional", assumes=["lemma1.misprint"])
    record["assumptions"]["lemma1.misprint"] = {"statement": "lemma1"}
    assert all("proved, given lemma1.misprint" in sentence for sentence in sentences(record))


@pytest.mark.parametrize("verdict", ["checked", "undecided", "refuted", "undefined", "vacuous"])
def test_nothing_weaker_is_called_proved(record, verdict):
    record["statements"][0].update(as_printed=verdict, verdict=verdict, proof="none")
    assert not any("proved" in sentence for sentence in [*sentences(record), overview.outcome(record)[0]])


def test_a_repair_that_is_only_checked_is_not_a_proved_correction(record, steps):
    steps["slip"]["amended"]["verdict"] = "checked"
    assert overview.outcome(record)[2].endswith("1 failing line has no proved repair.")


def test_errata_tell_the_kinds_apart(record, steps):
    false, hypothesis, typo = extracts.errata(record)
    assert (false["kind"], hypothesis["kind"], typo["kind"]) == extracts.KINDS
    assert false["witness"] == steps["slip"]["witness"]
    assert false["replacement"] == r"x^{2} \le x"
    assert hypothesis["replacement"].endswith(r"\qquad (x \ge \frac{1}{2})")
    assert typo["replacement"] == r"$f(x) \le x$"


def test_a_failure_that_nobody_declared_is_listed_too(record, steps):
    steps["slip"].update(erratum=None, as_expected=False)
    assert extracts.errata(record)[0]["step"] == "lemma1.slip"


def test_thresholds_name_the_step_that_forces_them(record):
    (row,) = extracts.thresholds(record)
    assert (row["step"], row["threshold"]["value"], row["forces"]) == ("lemma1.growth", "21", ["proof"])


def test_the_proof_of_a_claim_in_words_holds_only_in_its_formulas(record, steps):
    steps["positive"].update(printed=None, words="The gap is positive.")
    assert "its printed proof holds in its formulas" in sentences(record)[0]
    assert sentences(record)[1].endswith("Claimed in words")
