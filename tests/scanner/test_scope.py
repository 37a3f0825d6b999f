"""Where the text's `w < 0` is sure to hold, and where it is at most a condition. `@` is the display `2w < 0`."""

import pytest

import verify


@pytest.fixture
def answer(last):
    return lambda text: last((text if "@" in text or "2w < 0" in text else text + " @").replace("@", r"\[ 2w < 0 \]"))[
        0
    ]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $v > 0$, $w < 0$, and $u > 0$. Fine. Then",
        r"Fix a step size $w < 0$. Then",
        r"If $w < 0$, then",
        r"By the convexity of $f$, we have $w < 0$. Hence",
        r"We have \[ w < 0 \] and therefore",
        r"We have @ where we used $w < 0$.",
        r"We have @ for all $w < 0$.",
        r"We have \[ 2w < 0 \quad \text{for } w < 0 \]",
        r"Let $w < 0$. \begin{enumerate}\item Fine. \item Here",
        r"Let $w < 0$. Case 1: $v > 0$. Fine. Case 2: $v \le 0$.",
        r"\begin{lemma}[Drift] For all $w < 0$,",
        r"\begin{lemma} If $w < 0$, then it is odd. \end{lemma}\begin{proof} Fine. \par Hence",
    ],
)
def test_a_plain_fact_is_used(answer, text):
    assert answer(text).outcome == "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $w < 0$. For any real number $w$,",
        r"Let $w < 0$. Now let $v, w \in \mathbb{R}$.",
        r"Let $w < 0$. Denote by $w$ the width.",
        r"Suppose $w < 0$. This is absurd.",
        r"Suppose not. Then we have $w < 0$. This is a contradiction.",
        r"Case 1: $v < 0$. Then we have $w < 0$. Case 2: $v \ge 0$.",
        r"Note that $w < 0$ does not hold.",
        r"We never have $w < 0$.",
        r"Note that $v < 0$ implies $w < 0$.",
        r"We have $w < 0$ if $v < 0$.",
        r"We have $w < 0$ with probability one half.",
        r"Let $S$ be the set of all points with $w < 0$.",
        r"Let $w = -1, \dots, m$.",
        r"We claim the following. \[ w < 0 \]",
        r"\begin{lemma} If $v < 0$, $w < 0$. \end{lemma}\begin{proof}",
        r"\begin{lemma} Let $w < 0$. \end{lemma}\begin{proof}[Theorem 1]",
        r"\begin{lemma} Under Assumption 1, $w < 0$. \end{lemma}\begin{proof}",
        r"\begin{lemma} Taking $v = 1$ gives $w < 0$. \end{lemma}\begin{proof}",
        r"We have \[ w < 0 \quad \text{on } E \]",
        r"\begin{satz} Let $w < 0$. \end{satz}",
        r"\textbf{Lemma 1.} Let $w < 0$. \par \textbf{Lemma 2.}",
        r"\begin{proof} So \begin{equation}\label{d} w < 0 \end{equation}\end{proof} By \eqref{d},",
        r"\begin{enumerate}\item Let $w < 0$. Fine. \item Here",
        r"\begin{proof}\begin{itemize}\item Let $w < 0$. \end{itemize} In all,",
        r"\begin{proof} (i) Let $w < 0$. Fine. (ii) Here",
        r"\begin{proof} \emph{Upper bound.} We have $w < 0$. \par \emph{Lower bound.}",
        r"\begin{proof} Let $w < 0$. Fine. In the general case,",
        r"\begin{proof} We have $w < 0$. Indeed,",
        r"\begin{lemma} If $w < 0$, it is odd. It is small.\end{lemma}\begin{proof}",
        r"\begin{lemma} If $w < 0$ then A, and if $v > 0$ then B. \end{lemma}\begin{proof}",
        r"\begin{lemma} Then $f = v + w$, where $w < 0$. \end{lemma}\begin{proof}",
        r"\begin{lemma} For all $v > 0$ one has $u > 0$ and $w < 0$. \end{lemma}\begin{proof}",
        r"\begin{lemma} Let $w < 0$. \end{lemma} Now the main theorem. \begin{proof}",
        r"Let $w < 0$. \begin{lemma}",
        r"Let $w < 0$. Then @ for all real $w$.",
        r"Let $v = 1$. We get $w < 0$. For $v = 2$,",
        r"Suppose that $w < 0$. Then we are done.",
        r"We have $w < 0$ by Lemma 1, provided that $v > 0$. So",
        r"Let $w < 0$. Use \[ 2w < 0 \quad (-1 < w < 1) \]",
        r"\begin{lemma} If $w < 0$, then A. \end{lemma}\begin{proof} We prove the contrapositive.",
        r"Let $w < 0$. We update $w \gets w + 5$. Now",
        r"\begin{example} Let \begin{equation}\label{a} w = -1. \end{equation}\end{example} Unlike \eqref{a},",
    ],
)
def test_a_fact_out_of_its_scope_proves_nothing(answer, text):
    assert answer(text).outcome != "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"Our aim is to get $w < 0$.",
        r"We have $w < 0$ half of the time.",
        r"We have $w < 0$. But that is wrong. So",
        r"We have $w < 0$. This holds only on $E$. So",
        r"We have $w < 0$ and $v < 0$ if $u > 0$. So",
        r"Let $E$ be the region where $w < 0$.",
        r"We want a bound. \[ w < 0 \] It comes from",
        r"We have \[ w < 0 \quad \text{eventually} \] So",
        r"Fine.\footnote{An aside. Let $w < 0$.}",
        r"Let $n$ be even. Then we have $w < 0$. For odd $n$, we have",
        r"Let $n$ be even. Then we have $w < 0$. Let $n$ be odd. Then",
        r"Suppose $n$ is even. Then we have $w < 0$. When $n$ is odd, we have",
        r"We have $w < 0$. On the complement of $E$,",
        r"Let $w < 0$. With a larger $w$, we get",
        r"Let $w < 0$. We have \[ f \le 5k + 1 =: w. \] Then",
        r"Let $w < 0$. Now define $w := O(k)$. Then",
        r"Let $w < 0$. Now let $(v, w) = (1, 2)$. Then",
        r"\begin{lemma} Let $w < 0$. \end{lemma}\begin{proof}(of Theorem~\ref{a}) Fine.",
        r"\begin{lemma} Let $w < 0$. \end{lemma}\begin{proof} We now prove Theorem~\ref{a}.",
        r"\begin{lemma} Let $w < 0$. \end{lemma}\begin{proofof}{Lemma~\ref{a}} Fine.",
        r"\ifdraft Let $w < 0$. \fi",
        r"We have @ with equality if $w < 0$.",
        r"We have @ where $w < 0$ if $v > 0$.",
        r"We have \[ v = u, \] where $w < 0$. In another matter,",
    ],
)
def test_a_fact_that_may_be_hedged_is_a_condition(answer, text):
    found = answer(text)
    assert (found.outcome, found.conditions) == ("conditional", ["`w < 0` holds here"])


def test_the_next_sentence_is_no_reason(answer):
    assert answer(r"We have \[ 2w < 0. \] If $w < 0$, more is known.").outcome == "open"


def test_a_letter_with_an_index_may_get_a_new_meaning(last):
    assert last(r"Let $s_t = 1/t$. Now let $s_t$ be arbitrary. \[ t s_t = 1 \]")[0].outcome == "conditional"


def test_a_condition_of_the_next_formula_is_not_sure(tmp_path):
    (path := tmp_path / "p.tex").write_text(r"\[ |x| = x \quad \text{and} \quad 2x \ge 0 \text{ for } x \ge 0 \]")
    assert [link["outcome"] for link in verify.scan(path, jobs=1).links] == ["conditional", "proved"]


def test_the_sides_keep_their_stars(tmp_path):
    (path := tmp_path / "p.tex").write_text(r"\[ w^* + 1 > w^* \]")
    link = verify.scan(path, jobs=1).links[0]
    assert (link["left"], link["right"]) == ("w^*+1", "w^*")


def test_a_definition_may_be_displayed_after_its_use(tmp_path):
    (path := tmp_path / "p.tex").write_text(r"We have \[ c + v = 3v, \] where \[ c = 2v. \]")
    assert verify.scan(path, jobs=1).links[0]["outcome"] == "proved"


@pytest.mark.parametrize("text", [r"Let $w < 0$, $v > 1$ and $v < w$. Then", r"Let $w < 0$. If $2w > 1$, then"])
def test_a_consistent_part_of_contradictory_facts_is_a_condition(answer, text):
    assert any("contradict" in each for each in answer(text).conditions)
