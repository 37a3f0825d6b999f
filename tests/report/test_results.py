"""The wording never says more than the record does."""

import pytest

from verify.report import extracts, mistakes, overview, results
from verify.report.phrase import plain, typeset
from verify.report.view import View


def sentences(record):
    statement, view = record["statements"][0], View(record)
    return [plain(results.opening(statement, view)), plain(results.result(statement, view))]


def answers(record):
    return [" ".join(map(plain, answer.sentences)) for answer in overview.answers(View(record))]


def test_a_false_line_in_a_true_lemma_is_an_erratum(record):
    assert sentences(record) == ["Lemma 1 is proved.", "proved"]
    fate = plain(results.proof_fate(record["statements"][0], View(record)))
    assert fate == "holds for k >= 21 after 3 corrections, with x >= 1/2 added; 1 of its 4 steps is assumed"
    assert answers(record)[:2] == ["The results stand. Lemma 1 is proved.", "2 faulty lines (in Lemma 1) and 1 typo."]


def test_an_amended_result_never_goes_without_its_additions(record):
    record["statements"][0].update(as_printed="refuted", added=["x >= 1/3"], added_latex=[r"x \ge 1/3"])
    assert sentences(record) == [
        "Lemma 1 must change: as printed, it is refuted.",
        "must change (with the added hypothesis x >= 1/3, it is proved)",
    ]
    assert answers(record)[0].startswith("No statement is proved as printed: Lemma 1 must change.")


def test_conditional_says_what_is_given(record):
    record["statements"][0].update(as_printed="conditional", verdict="conditional", assumes=["lemma1.misprint"])
    assert all("proved, given Section <i>2</i>, step misprint" in sentence for sentence in sentences(record))
    assert answers(record)[0].startswith("The results stand, given what is taken on trust.")


@pytest.mark.parametrize("verdict", ["checked", "undecided", "refuted", "undefined", "vacuous", "assumed"])
def test_nothing_weaker_is_called_proved_or_said_to_stand(record, verdict):
    record["statements"][0].update(as_printed=verdict, verdict=verdict, proof="none")
    said = " ".join([*sentences(record), answers(record)[0]])
    assert "proved" not in said.replace("No statement is proved", "").replace("not proved", "")
    assert "stand" not in said


def test_words_are_argued_and_their_proof_holds_only_in_its_formulas(record, steps):
    steps["positive"].update(printed=None, words="The gap is positive.")
    (statement,) = record["statements"]
    statement.update(as_printed="assumed", verdict="assumed")
    assert sentences(record)[0] == "Lemma 1 is argued in words, and is not proved here."
    assert plain(results.proof_fate(statement, View(record))).startswith("holds in its formulas")


def test_errata_are_ranked_and_have_a_severity_if_the_file_gives_none(record, steps):
    false, hypothesis, typo = extracts.errata(record)
    assert [(each["kind"], each["severity"]) for each in (false, hypothesis, typo)] == [
        ("false", "proof"),
        ("hypothesis", "proof"),
        ("typo", "typo"),
    ]
    assert false["witness"] == steps["slip"]["witness"]
    assert false["replacement"] == r"x^{2} \le x"
    assert hypothesis["replacement"].endswith(r"\qquad (x \ge \frac{1}{2})")
    steps["misprint"]["erratum"]["severity"] = "statement"
    assert extracts.errata(record)[0]["replacement"] == r"$f(x) \le x$"


def test_errata_of_one_cause_are_one(record, steps):
    steps["slip"]["erratum"]["cause"] = "lemma1.omitted"
    first, _ = extracts.errata(record)
    assert (first["step"], [each["step"] for each in first["also"]]) == ("lemma1.omitted", ["lemma1.slip"])


def slip_rows(record):
    view = View(record)
    return {row.label: plain(row.words) for row in mistakes.rows(view.errata[0], view)}


def test_a_correction_is_called_proved_only_if_it_is_the_formula_that_was_proved(record, steps):
    assert slip_rows(record)["Correction"] == "x^2 <= x. The corrected line is proved."
    steps["slip"]["amended"]["verdict"] = "checked"
    assert "proved" not in slip_rows(record)["Correction"]
    steps["slip"]["amended"]["verdict"] = "proved"
    steps["slip"]["erratum"]["replacement"] = "$f^2 < f$"
    assert slip_rows(record)["Correction"] == "f^2 < f. No machine checked this text."


def test_as_printed_is_only_what_was_printed(record, steps):
    assert slip_rows(record)["As printed"] == "x^2 <= x/2"
    steps["slip"]["role"] = "support"
    assert "As printed" not in slip_rows(record)
    steps["slip"]["erratum"]["quote"] = "half of it"
    assert slip_rows(record)["As printed"] == "“half of it”"


def test_a_failure_that_nobody_declared_is_listed_too(record, steps):
    steps["slip"].update(erratum=None, as_expected=False)
    assert extracts.errata(record)[0]["step"] == "lemma1.slip"
    assert "x^2 <= x/2. Fails at x =" in answers(record)[1]


def test_a_threshold_names_its_step_and_any_choice_of_ours(record, steps):
    (row,) = extracts.thresholds(record)
    assert (row["step"], row["threshold"]["value"], row["forces"]) == ("lemma1.growth", "21", ["proof"])
    steps["growth"]["explicit"] = "o(1) is 0"
    assert "k >= 21 (with our choice" in plain(results.proof_fate(record["statements"][0], View(record)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4^(i - 2) and H_J", "4<sup><var>i</var> - 2</sup> and <var>H</var><sub><var>J</var></sub>"),
        ("2^O(n^0.2)", "2<sup><var>O</var>(<var>n</var><sup>0.2</sup>)</sup>"),
        ("a file_name, x_1.tex, e.g. in Appendix C.1 or Appendix E; it's", None),
        ("$x^2$ costs 5^2", None),
    ],
)
def test_mathematics_in_prose(text, expected):
    assert typeset(text, str, ("<sup>%s</sup>", "<sub>%s</sub>", "<var>%s</var>")) == (expected or text)


def test_the_index_says_how_much_a_grave_mistake_matters(record, steps):
    steps["slip"]["erratum"].update(severity="statement", effect="For small x nothing changes")
    assert "For small x nothing changes." in plain(overview.answers(View(record), effects=True)[1].sentences[0])
    assert "For small x" not in answers(record)[1]


def test_a_slip_in_a_proof_is_not_laid_to_its_lemma(record, steps):
    view = View(record)
    assert plain(mistakes.subject(view.errata[0], view)) == "Lemma 1, display 1 & <u>2</u>"
    assert "No effect: the bound x suffices." in plain(mistakes.entry(view.errata[0], view))
    steps["slip"]["erratum"]["severity"] = "statement"
    view = View(record)
    assert plain(mistakes.subject(view.errata[0], view)) == "Lemma 1"


def test_a_proof_whose_formulas_all_hold_still_has_unchecked_words(record, steps):
    steps["positive"].update(printed=None, words="The gap is positive.")
    (statement,) = record["statements"]
    statement["steps"].remove(steps["misprint"])
    assert plain(results.proof_fate(statement, View(record))).endswith("; its words were not checked")


def test_a_line_in_other_symbols_than_the_papers_says_so(record):
    symbol = {"name": "x", "meaning": "a norm", "symbol": {"text": "x", "latex": "x"}, "notation": r"\|f\|"}
    record["statements"][0]["symbols"] = [symbol]
    assert slip_rows(record)["As printed, in our symbols"] == "x^2 <= x/2"


def test_links_to_steps_with_one_place_are_told_apart(record, steps):
    steps["slip"]["place"] = "display 3"
    links = View(record).links(["lemma1.slip", "lemma1.omitted"], record["statements"][0])
    assert plain(links) == "display 3 (1); display 3 (2)"
