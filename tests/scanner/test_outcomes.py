"""Small documents, each with one difficulty, and the outcome of their last link."""

import pytest

SETTLED = ("proved", "conditional")


@pytest.mark.parametrize(
    "text",
    [
        r"(\hat\mu_{i,t} + \mathrm{KL}(p \| q))^2 \ge 4 \hat\mu_{i,t} \cdot \mathrm{KL}(p \| q)",
        r"\frac{a^2 - b^2}{a - b} = a + b",
        r"\sum_{k=1}^m (u_k + 2 v_k) = \sum_{j=1}^m u_j + 2 \sum_{j=1}^m v_j",
        r"\|u + v\|_2^2 = \|u\|_2^2 + 2 u^\top v + \|v\|_2^2",
        r"\mathbb{E}[2U + V] = 2\mathbb{E}[U] + \mathbb{E}[V]",
        r"g(1 + s) + g(s + 1) = 2 g(s + 1)",
        r"Let $r \in (0, 1)$. Then \[ r^2 \le r \]",
        r"\begin{proof}$ $\newline Let $r > 1$. Then \[ r^2 > r \] \end{proof}",
        r"So \[ 2w + 1 \le 7 \] since $w \le 3$.",
        r"\begin{align} 2w + 1 &\le 7 && \text{since } w \le 3 \end{align}",
        r"\begin{lemma} Let $w > 2$. Then $w^3 > 1$. \end{lemma}\begin{proof} \[ w^2 > 4 \] \end{proof}",
        r"Let $z \in \mathbb{C}$. Now let $z \in \mathbb{R}$. \[ z^2 \ge 0 \]",
        r"Here $\|u\| = 1$. \[ 2(u + v) = 2u + 2v \]",
        r"\sum_{i=1}^n (i a_i + i) = \sum_{i=1}^n i a_i + \sum_{i=1}^n i",
        r"\begin{lemma} Then $f \le c$, where $c = 2v$. \end{lemma}\begin{proof} \[ c + v = 3v \] \end{proof}",
        r"Let $X \le 1$. Then \[ \mathbb{E}[X] \le 1 \]",
        r"\nabla f(x)^\top (u + v) = \nabla f(x)^\top u + \nabla f(x)^\top v",
        r"Define $h(s) = s^2 + 1$. Now \[ h(2) + 1 = 6 \]",
        r"Let \begin{equation}\label{d} q = 2r \end{equation} \section{On} By \eqref{d}, \[ q + r = 3r \]",
    ],
)
def test_what_is_proved(last, text):
    answer, _ = last(text)
    assert (answer.outcome, answer.conditions) == ("proved", [])


def test_a_fact_is_listed_only_if_it_is_used(last):
    answer, link = last("Let $r > 0$.\nLet $s < 1$ and\n$s > 0$. Then \\[ s^2 + r \\le s + r \\]")
    assert sorted(link.facts[number].at.line for number in answer.used) == [2, 3]


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        (r"\frac{1}{1 + \eta} \le 1", r"\eta > 0"),
        (r"\mathbb{E}[cU] = c \, \mathbb{E}[U]", "`c` is not random"),
        (r"\|u + v\|^2 + \|u - v\|^2 = 2\|u\|^2 + 2\|v\|^2", "the norm is Euclidean"),
        (r"w^{s} w^{t} = w^{s+t}", "is a power"),
        (r"Note that $w = 1$ is best. Here \[ w^2 + 1 = 2w \]", "special case"),
        (r"\log(2m) = 1 + \log m", "a plain log is to base 2"),
        (r"(A + B)^2 = A^2 + 2AB + B^2", "commute"),
        (r"\mathbb{E}(X - K)_+ = \max(\mathbb{E}[X - K], 0)", "is that of the expectation"),
        (r"\mathbb{E}[X - Y]^2 = (\mathbb{E}X - \mathbb{E}Y)^2", "is that of the expectation"),
        (r"Let $t > 0$ be a real number. Then \[ \sum_{1 \le k \le t} 1 = t \]", "`t` is an integer"),
        (r"Let $r \in \mathbb{R}$. Then \[ \binom{r}{2} \ge 0 \]", "`r` is an integer"),
        (r"|A + B| \le |A| + |B|", "is an absolute value"),
        (r"|2\Sigma| = 2|\Sigma|", "is an absolute value"),
        (r"\Sigma^{-1}_{ii} \Sigma_{ii} = 1", "the power of an entry"),
        (r"\left(\binom{n}{2}\right) = \frac{n(n-1)}{2}", "only group"),
        (r"1\mathrm{e}{-3} < 0", "power of ten"),
        (r"Constants may change from line to line. \[ Cn - Cn = 0 \]", "`C` has one value"),
        (r"Let $L \ge 2$. \[ \prod_{l=L}^{1} w_l = 1 \]", "counts upwards"),
        (r"\prod_{i=1}^3 A_i = \prod_{i=1}^3 A_{4-i}", "commute"),
        (r"Let $S$ be a set. \[ f(S - u + u) + 1 = f(S) + 1 \]", "`S` may be treated as real"),
        (r"Let $e^k = x^k - x^*$ be the error. \[ e^{k+1} > e^k \]", "Euler's number"),
        (r"1e^{-3} > 0.01", "power of ten"),
        (r"Let $x \in \mathcal{N}$. Then \[ x^2 \ge x \]", "holds here"),
        (r"We have \[ \sum_{k=1}^3 p = 3p, \] where $p = k/n$.", "`p` does not depend on k"),
        (r"Let $\hat p = k/n$ and $q = 2 \hat p$. Then \[ \sum_{k=1}^3 q = 3q \]", "`q` does not depend on k"),
        (r"Let $S = \sum_{j=1}^k a_j$. Then \[ \sum_{k=1}^3 S = 3S \]", "`S` does not depend on k"),
        (r"Let $y = x^2$. Define $f(x) = x + y$. Then \[ f(2) - 2 = y \]", "at any argument"),
        (r"By Taylor's theorem, we can write $f(x) = x + c x^2$. Then \[ f(1) - 1 = c \]", "holds here"),
        (r"Condition on $E$. We have $X \le 1$. Hence \[ \mathbb{E}[X] \le 1 \]", "almost surely"),
        (r"\sum_{v \in V} 2 w_v = 2 \sum_{v \in V} w_v", "finite"),
    ],
)
def test_a_guess_is_listed(last, text, condition):
    answer, _ = last(text)
    assert answer.outcome == "conditional"
    assert any(condition in each for each in answer.conditions)


@pytest.mark.parametrize(
    "text",
    [
        r"With $A^\top$ and $B^\top$, \[ AB + 1 = BA + 1 \]",
        r"With $A^\top$, \[ \|Au\|_2 = |A| \|u\|_2 \]",
        r"f(a + b) + 1 = f(a) + f(b) + 1",
        r"w^{t+1} + 1 = w^t w^1 + 1",
        r"w^{(2)} + 1 = w^2 + 1",
        r"\mathbb{E}[UV] = \mathbb{E}[U] \mathbb{E}[V]",
        r"\mathbb{E}[U \mid V] + 1 = \mathbb{E}[U] + 1",
        r"\mathbb{E}_{p}[U] + 1 = \mathbb{E}_{q}[U] + 1",
        r"\sum_{t=1}^m \mathbb{E}_t[U] = m \mathbb{E}_t[U]",
        r"\newcommand{\loss}{\ell_k} \[ \sum_{k=1}^m \loss = m \loss \]",
        r"Let $c = a_k$. Then \[ \sum_{k=1}^m c = m c \]",
        r"\sum_{k=1}^m \nabla g_k(w) = m \nabla g_k(w)",
        r"a_1 + \dots + a_m - a_1 = \dots + a_m",
        r"O(m) - O(m) = 0",
        r"\left(\!\!\binom{n}{2}\!\!\right) = \frac{n(n-1)}{2}",
        r"p_{01} + 1 = p_1 + 1",
        r"\widetilde{\mathcal{O}}(m) - \widetilde{\mathcal{O}}(m) = 0",
        r"\tilde\Omega(m) - \tilde\Omega(m) = 0",
        r"\nabla f(x) \nabla f(x)^\top = \nabla f(x)^\top \nabla f(x)",
        r"2 + 3 \ge 1,000",
        r"0{,}5 \ge 1",
        r"\begin{align} v^3 &< 0 && \text{if } w < 0 \\ w^3 &< 0 \end{align}",
        r"a \star b + 1 = b \star a + 1",
        r"\unknown{a}{b} + 1 = \unknown{b}{a} + 1",
        r"Let $w = 2$. Now let $w$ be anything. Then \[ w + 1 = 3 \]",
        r"If $w < 0$, we stop. In general \[ w^3 < 0 \]",
        r"Suppose $w < 0$. Stop. Otherwise \[ w^3 < 0 \]",
        r"We want to show that $w < 0$. Now \[ w^3 < 0 \]",
        r"Let $w < 0$. \section{Next} Here \[ w^3 < 0 \]",
        r"\begin{lemma} Let $w < 0$. \end{lemma} Elsewhere \[ w^3 < 0 \]",
        r"\begin{lemma} Let $v > 0$. Then \[ w < 0 \] \end{lemma}\begin{proof} \[ 2w < 0 \] \end{proof}",
        r"Let $w > 2$ and $w < 1$. Then \[ w + 1 = w + 2 \]",
    ],
)
def test_what_must_not_be_settled(last, text):
    assert last(text)[0].outcome not in SETTLED


@pytest.mark.parametrize(
    ("text", "edit"),
    [
        (r"(a + b)^2 = a^2 + 3ab + b^2", "(a + b)^2 = a^2 + 2*a*b + b^2"),
        (r"\|u - v\|_2^2 = \|u\|_2^2 + 2 \langle u, v \rangle + \|v\|_2^2", "- 2*inner(u, v)"),
        (r"\sum_{k=1}^m 2 u_k = 2 \sum_{k=2}^m u_k", "2*Sum(u_{k}, (k, 1, m))"),
    ],
)
def test_a_slip_comes_with_a_point_and_its_edit(last, text, edit):
    answer, _ = last(text)
    assert answer.outcome == "suspect"
    assert edit in answer.edit
    assert answer.point
    assert answer.sides[0] != answer.sides[1]


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose that \[ w^2 = w + 1 \]",
        r"w^2 = 2w \implies w^2 = 3w - 2",
        r"\mathbb{E}[U^2] = \mathrm{Var}[U]",
        r"\sqrt{2} = 1.414",
        r"Since $p + q = 1$, \[ y = p^2 + 2pq + q^2 = p + q \]",
        r"Let $z \in \mathbb{C}$. Then \[ y = z \cdot z + 1 = 2z \]",
        r"a + g(w) \le a + h(v)",
        r"R \le \sqrt{T} + 1 \le 2\sqrt{T}",
        r"R \le (1 + \epsilon)^2 \le 1 + 3\epsilon",
        r"y = \lfloor n/2 \rfloor + \lceil n/2 \rceil = n",
        r"We have \[ y \le n^2 + 100 n \le 2n^2 \] for $n$ large enough.",
        r"Let $n$ be sufficiently large. Then \[ y \le n^2 + 100 n \le 2n^2 \]",
        r"y \le n^2 + 100 n \le 2n^2 \quad \text{for large } n",
        r"By the choice of $\eta$, \[ y \le -\eta + L\eta^2/2 \le -\eta/2 \]",
        r"\begin{lemma} Let $ab \le 1$. \end{lemma}\begin{proof} \[ y \le 1 + ab + a^2 b^2 \le 1 + 2ab \] \end{proof}",
        r"Let $a^2 + b^2 = 1$. Then \[ y = (a + b)^2 = 1 + 2ab \]",
        r"Since $n$ is even, \[ y = \lfloor n/2 \rfloor = n/2 \]",
        r"Let $x \in \{0, 1\}^n$. Then \[ y = \sum_{i=1}^n x_i^2 = \sum_{i=1}^n x_i \]",
        r"Over $\mathbb{F}_2$, \[ y = (a + b)^2 = a^2 + b^2 \]",
        r"Constants may change from line to line. \[ R \le Cn + Cn \le Cn \]",
        r"Ignoring lower-order terms, \[ R = \frac{n(n-1)}{2} = \frac{n^2}{2} \]",
        r"Then \[ n + 1 \le n, \] a contradiction.",
        r"y = e^{-5} = 6.7 \times 10^{-3}",
        r"y = \log 1/\delta = -\log \delta",
        r"y = 1/k(k+1) = 1/k - 1/(k+1)",
        r"In characteristic two, \[ y = 3(a + b)(a + b) = 3a^2 + 3b^2 \]",
    ],
)
def test_a_counterexample_alone_is_no_evidence(last, text):
    assert last(text)[0].outcome == "open"


@pytest.mark.parametrize(
    "text",
    [
        r"R \le (1 + \epsilon)^2 \le 1 + 2\epsilon",
        r"Let $\epsilon \in (0, 1)$. Then \[ R \le (1 + \epsilon)^2 \le 1 + \frac52 \epsilon \]",
        r"Let $n$ be large. Then \[ y = (n + 1)^2 = n^2 + n + 1 \]",
        r"Let $n$ be large. Then \[ y \le \frac{2}{n + 1} \le \frac{1}{n} \]",
        r"Since $a$ is small, \[ y = (a + b)^2 = a^2 + ab + b^2 \]",
        r"Let $ab \le 1$. \section{Next} Here \[ y \le 1 + ab + a^2 b^2 \le 1 + 2ab \]",
        r"y = e^{-5} = 6.2 \times 10^{-3}",
    ],
)
def test_a_remark_excuses_only_what_it_may_explain(last, text):
    assert last(text)[0].outcome == "suspect"


def test_an_open_link_says_what_is_left(last):
    assert last(r"c + \eta \|w_t - w^*\|_2 \le c + \eta R")[0].reason == "needs norm(w_{t} - w^*) <= R"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [(r"\rho := a + b", "definition"), (r"a \approx b", "unread"), (r"(a + b \le c", "unread")],
)
def test_the_other_outcomes(last, text, outcome):
    assert last(text)[0].outcome == outcome


@pytest.mark.parametrize(
    "text",
    [
        r"Let $w > 2$. Then \[ w^3 > 8 \quad \forall w \in \mathbb{R} \]",
        r"Let $h(1) > 0$. Now define $h(s) = -s$. \[ h(1)^3 > 0 \]",
        r"Let $y = x^2$. Then \[ \int_0^1 y \, dx = y \]",
        r"Let $x = 1$. Then \[ \mathbb{E}_{x \sim p}[x] + 1 = 2 \]",
        r"\int_0^1 y \, dx = y",
        r"Let $A, B$ be matrices. Then \[ e^{A+B} = e^A e^B \]",
        r"\mathbf{u} \times \mathbf{v} = \mathbf{v} \times \mathbf{u}",
        r"Let $u, v \in \mathbb{R}^d$. \[ (u \cdot v)^2 = (u \cdot u)(v \cdot v) \]",
        r"Let $z \in \mathbb{C}$. Then \[ |z|^2 = z^2 \]",
        r"Let $X, Y$ be sets. \[ |X - Y| = |Y - X| \]",
        r"g(a + b) + g = g a + g b + g",
        r"\frac{\Delta y}{\Delta x} = \frac{y}{x}",
        r"[x] + [y] = [x + y]",
        r"Start from $w^0$. Then \[ w^2 w^3 = w^5 \]",
        r"g^{jk} + 1 = g^{kj} + 1",
        r"Let $z \in \mathbb{C}$. Then \[ |1 + i|^2 = (1 + i)^2 \]",
        r"\sup_{1 \le x \le 2} (x - 1)(2 - x) \le 0",
        r"\int_0^1 W \, dW = \frac12",
        r"\|X + Y\|_2^2 + \|X - Y\|_2^2 = 2\|X\|_2^2 + 2\|Y\|_2^2",
        r"\|f\|_2 \le \|f\|_1",
        r"f^{-1} f = 1",
        r"f * g + 1 = g \cdot f + 1",
        r"\{x + 1\} = x + 1",
        r"Let $a_0 = 5$ and $a_t = t$. \[ a_0 + 1 = 1 \]",
        r"Let $x$ be such that $f(x) = x^2$. \[ f(3) + 1 = 10 \]",
        r"Let $f(x) = x^2$ on $[0, 1]$. \[ f(3) + 1 = 10 \]",
        r"Let $\pi$ be the prior. \[ 1 - \pi < 0 \]",
        r"The error $e$ obeys \[ e^2 > 0 \]",
        r"Let $n \in \mathbb{N}$. Now $n$ denotes a real. \[ n^2 \ge n \]",
        r"Let $[n] = \{0, \dots, n-1\}$. \[ \sum_{i \in [3]} i = 6 \]",
        r"\binom{x}{2} \ge 0",
        r"\sum_{1 \le p \le 10} 1 = 10",
        r"\left(\frac{a}{p}\right) \cdot p = a",
        r"\frac{df(x)}{2 dx} = \frac{f(x)}{2x}",
        r"\int_0^1 1 \, d\mu = 1",
        r"\mathbb{I}(X; Y) \le 1",
        r"\|u\|_2 \le \|u\|_1",
        r"\lg 100 > 6",
        r"1e-3 < 0",
        r"1.5 \ge 1,2",
        r"0.\overline{9} < 1",
        r"\textbf{x} - \mathrm{x} = 0",
        r"x + 1 = 1 + x \qquad y",
        r"\[ y = 5 + \] \[ x + 1 = 1 + x \]",
        r"Set $a_m = 0$. Then \[ a_1 + a_m = 0 \]",
        r"We work modulo $p$. \par Then \[ x^2 + 1 > 0 \]",
        r"Reduce modulo $p$. Then \[ x^2 + 1 > 0 \]",
        r"Let $w^t$ be the iterate. Then \[ w^2 \ge 0 \]",
        r"With $w^{t+1} = w^t - g$, \[ w^2 \ge 0 \]",
        r"Write $[t]$ for the integer part. \[ [(x + y)/2 + 1] \ge (x + y)/2 + 1 \]",
        r"u * u \ge 0",
        r"All logarithms are to base $10$. \[ \log 10 > 2 \]",
        r"Here $\log$ has base $q$. \[ \log 10 > 2 \]",
        r"Let $\eta = 1/L$. If $\eta \le 1/L$, then \[ 2 \eta L = 2 \]",
        r"u \times v + 1 = v \times u + 1",
        r"e^{A+B} = e^A e^B",
        r"Let $w = 5$\%. Then \[ w > 1 \]",
    ],
)
def test_a_doubtful_reading_proves_nothing(last, text):
    assert last(text)[0].outcome != "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"Here $\mathrm{tr}(A) = 1$. \[ e^{A + B} = e^A e^B \]",
        r"The matrices $a$ and $b$ give \[ ab + 1 = ba + 1 \]",
        r"Let $a(t)$ be a matrix. \[ a(t) a(s) + 1 = a(s) a(t) + 1 \]",
        r"Let $a = \begin{pmatrix} 0 & 1 \\ -1 & 0 \end{pmatrix}$. Then \[ a^2 \ge 0 \]",
        r"With $[a, b] = ab - ba$, \[ (ab)^2 = a^2 b^2 \]",
        r"Let $g, h \in G$. Then \[ gh + 1 = hg + 1 \]",
        r"Here $\|u\| = 1$. \[ |u \cdot v| = |u| \cdot |v| \]",
        r"\[ z^2 \ge 0 \] Later on, $\Re z > 0$.",
        r"Here $z \bar z = 1$. \[ |z|^2 = z^2 \]",
        r"Here $z = x + iy$ and $u = 2z$. \[ u^2 \ge 0 \]",
        r"|e^{i\theta}| = e^{i\theta}",
        r"We have \[ z^2 \ge 0 \] for all $z \in \mathbb{C}$.",
        r"Let $f : \mathbb{R} \to \mathbb{C}$. \[ f(x)^2 \ge 0 \]",
        r"Let $u, v \in \mathbb{C}^n$. \[ \langle u, v \rangle = \langle v, u \rangle \]",
        r"|\nabla f(x) \cdot \nabla g(x)| = |\nabla f(x)| \cdot |\nabla g(x)|",
        r"Let $G$ be a graph. \[ |G| \ge G \]",
        r"Let $X \sim \mathcal{N}(0, 1)$. \[ \mathcal{N}(0, 1) + \mathcal{N}(0, 1) = 2 \mathcal{N}(0, 1) \]",
        r"Here $A \cup B$ is all. \[ A - A = 0 \]",
        r"Let $x \in [0, \infty]$. \[ x + 1 > x \]",
    ],
)
def test_a_letter_that_may_not_be_real_is_a_condition(last, text):
    answer, _ = last(text)
    assert answer.outcome == "conditional"
    assert any("treated as real" in each for each in answer.conditions)


def test_a_display_that_is_printed_after_its_macro_has_changed_is_unread(last):
    answer, _ = last(r"\usepackage{apxproof}\def\c{1} \begin{proof} \[ 2 > \c \] \end{proof} \def\c{5}")
    assert (answer.outcome, "stored" in answer.reason) == ("unread", True)


def test_an_answer_does_not_depend_on_earlier_links(last):
    assert {last(r"Let $w < 0$. Then \[ w^3 < 0 \]")[0].outcome for _ in range(20)} == {"proved"}


@pytest.mark.parametrize("text", [r"The day is $t$ modulo $7$. \par", r"We work modulo $p$. \section{Reals}"])
def test_modular_arithmetic_ends(last, text):
    assert last(text + r" Then \[ x^2 + 1 > 0 \]")[0].outcome == "proved"


@pytest.mark.parametrize("text", [r"In the base case $\log n > 0$.", r"Logarithms are to base $2$."])
def test_words_that_leave_a_plain_log_as_it_is(last, text):
    assert last(text + r" We have \[ \log 10 > 2 \]")[0].outcome == "proved"
