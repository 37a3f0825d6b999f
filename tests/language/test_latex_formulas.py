"""Mathematics as people type it: what is read, and what is refused."""

import random

import pytest

from verify.errors import InputError
from verify.language.latex_reader import parse_latex_claim, parse_latex_expression
from verify.language.parse import parse_claim

NAMES = ["a", "b", "c", "d", "x", "y", "theta", "theta_k", "x_1", "epsilon", "rate"]
RANGES = [*(f"{name} real" for name in NAMES), "integer k", "integer n"]
NAMES += ["k", "n"]


def table(text):
    return [tuple(cell.strip() for cell in line.split(" ::: ")) for line in text.strip().splitlines()]


READ = r"""
20d(3\ln k)^d ::: 20*d*(3*ln(k))^d
d(x+1) ::: d*(x+1)
d\ln k ::: d*ln(k)
\frac12 x + \tfrac{a}b - \dfrac1{x} ::: 1/2*x + a/b - 1/x
2\frac{x}{3} ::: 2*(x/3)
\binom nk + {n \choose k+1} + {a \over b+c} ::: binomial(n, k) + binomial(n, k+1) + a/(b+c)
\sqrt[4]{x} + \sqrt2 x ::: root(x, 4) + sqrt(2)*x
\left( a+b \right) \bigl[ c \bigr] \Big\{ x \Big\}^2 ::: (a+b)*c*x^2
\ln 3k + 8e\ln 4 ::: ln(3*k) + 8*e*ln(4)
\sin 2\pi x ::: sin(2*pi*x)
\ln^2 k + \ln\ln k + \ln x^2 + \ln n! ::: ln(k)^2 + ln(ln(k)) + ln(x^2) + ln(n!)
\sin x\cos y + \ln k \cdot x + \ln(x) y + \ln(x)/2 ::: sin(x)*cos(y) + ln(k)*x + ln(x)*y + ln(x)/2
\log_2 k + \log_{10}(x) + \log x ::: log(k, 2) + log(x, 10) + ln(x)
\ln\frac{a}{b} + \ln|x| + \ln{x} + \ln{3k} ::: ln(a/b) + ln(abs(x)) + ln(x) + ln(3*k)
e^{-x^2/2} + \mathrm{e}^x + {\rm e}^2 + \exp\left\{x\right\} ::: e^(-x^2/2) + e^x + e^2 + exp(x)
2n! + (2n)! + n!^2 + n!\,2^n ::: 2*n! + (2*n)! + (n!)^2 + n!*2^n
2|x| + 3|y| - ||x|-|y|| + |x||y| ::: 2*abs(x) + 3*abs(y) - abs(abs(x) - abs(y)) + abs(x)*abs(y)
\left|a|b|c\right| + \lvert x\rvert y\lvert x\rvert ::: abs(a*abs(b)*c) + abs(x)*y*abs(x)
\lfloor x/2 \rfloor + \left\lceil y \right\rceil^2 ::: floor(x/2) + ceil(y)^2
\sum_{i=1}^n i^2 + 1 ::: Sum(i^2, (i, 1, n)) + 1
\sum_{i=1}^n \sum_{j=1}^i ij - \sum_{i\ge0} x^i ::: Sum(Sum(i*j, (j, 1, i)), (i, 1, n)) - Sum(x^i, (i, 0, oo))
\sum_{0 \le i < n} i + \sum_{0 < i \le x} i ::: Sum(i, (i, 0, n - 1)) + Sum(i, (i, 0 + 1, floor(x)))
\sum_{j > \sum_{i=1}^n i} x^j ::: Sum(x^j, (j, floor(Sum(i, (i, 1, n))) + 1, oo))
\sum_{\text{odd}\ i=1}^{n} i + \sum_{i=0,\ i\text{ even}}^n i ::: Sum(i, (odd i, 1, n)) + Sum(i, (even i, 0, n))
2\prod\limits_{i=1}^k (1+x/i) - 1 ::: 2*Product(1 + x/i, (i, 1, k)) - 1
\int_0^\infty e^{-t} + t\,dt + 1 ::: Integral(e^-t + t, (t, 0, oo)) + 1
\int_0^1 \frac{dt}{1+t} ::: Integral(1/(1+t), (t, 0, 1))
\int_0^1 \int_0^s dt\,\mathrm{d}t\,\mathrm{d}s ::: Integral(Integral(d*t, (t, 0, s)), (s, 0, 1))
\int_0^1 t\,dt - \left[t^2\right]_0^1 ::: Integral(t, (t, 0, 1)) - (1^2 - 0^2)
\left. t^2 \right|_{t=a}^{b} + (t+1)\Big|_{t=2} ::: b^2 - a^2 + (2 + 1)
\frac{\mathrm{d}^2}{\mathrm{d}x^2} x^3 ::: Derivative(x^3, (x, 2))
\theta_k^2 + x_1 + {x_{1}}^2 + \varepsilon + \mathit{rate} ::: theta_k^2 + x_1 + x_1^2 + epsilon + rate
θₖ² − 2·θ × 3 ::: theta_k^2 - 2*theta*3
1{,}000 + 10\,000\,000 + .5 + 0.996 + 10^3 + {10}^3 ::: 1000 + 10000000 + 0.5 + 0.996 + 10^3 + 10^3
x^2 3^n + x^{2}3 ::: x^2*3^n + x^2*3
1/2 \cdot x + ab/c + 1/(2x) + 1/\ln k ::: 1/2*x + a*b/c + 1/(2*x) + 1/ln(k)
\max\{a, b, 1\} + \min(a,b)^2 + \operatorname{erf}(x) ::: max(a, b, 1) + min(a, b)^2 + erf(x)
\Gamma(x)^2 + \Phi(x) + \mathrm{He}_{n-1}(x) ::: gamma(x)^2 + normal_cdf(x) + He(n - 1, x)
\mathbf{1}\{x \le 1\} ::: Piecewise((1, x <= 1), (0, True))
\begin{cases} x, & \text{if $x > 0$},\\ 0 & \text{otherwise.} \end{cases} ::: Piecewise((x, x > 0), (0, True))
(2x \wedge 1) + \frac{x \vee y \vee 1}{2} ::: min(2*x, 1) + max(x, y, 1)/2
(x-y)_+^2 + [x]_+ + (y)^+ ::: max(x - y, 0)^2 + max(x, 0) + max(y, 0)
\sum_{t \in [n+1]} 1/t + \int_{\mathbb{R}} \phi(t)\,dt ::: Sum(1/t, (t, 1, n + 1)) + Integral(phi(t), (t, -oo, oo))
\mathbb{I}(x \le 1) + \frac{\partial}{\partial x}(xy) ::: Piecewise((1, x <= 1), (0, True)) + Derivative(x*y, x)
\underbrace{a + b}_{\text{small}} + {\color{red} c} \; x\! y ::: a + b + c*x*y
"""

AMBIGUOUS = r"""
1/2x ::: (1/2)x ::: 1/(2x)
x^{1/125d} ::: (1/125)d ::: 1/(125d)
a/b/c ::: (a/b)/c ::: a/(b/c)
a/3\cdot 2^n ::: (a/3)\cdot2^{n} ::: a/(3\cdot2^{n})
x/2\ln k ::: (x/2)\ln k ::: x/(2\ln k)
\ln x y ::: (\ln x)y ::: \ln(xy)
\ln 2\,x ::: (\ln 2)x ::: \ln(2x)
\ln 2xy ::: (\ln 2x)y ::: \ln(2xy)
\ln k(1+x) ::: (\ln k)(1+x) ::: \ln(k(1+x))
\sin x/2 ::: (\sin x)/2 ::: \sin(x/2)
\ln(x)^2 ::: (\ln(x))^{2} ::: \ln((x)^{2})
\ln(n)! ::: (\ln(n))! ::: \ln((n)!)
\ln(n+1)(n+2) ::: \ln(n+1)\cdot(n+2) ::: \ln((n+1)(n+2))
|a|b|c| ::: abs(a) b abs(c) ::: abs(a abs(b) c)
|1-2|x+y|-3| ::: abs(1-2) x+y abs(-3) ::: abs(1-2 abs(x+y) -3)
\sum_{k=1}^n k + k^2 ::: \sum_{k=1}^{n}(k+k^{2}) ::: (\sum_{k=1}^{n} ...) + ...
\prod_{i=1}^n i \cdot x ::: (\prod_{i=1}^{n} i)\cdot x ::: \prod_{i=1}^{n}(i\cdot x)
2\frac12 ::: 2+\frac{1}{2} ::: 2\cdot\frac{1}{2}
x^23 ::: x^{23} ::: x^{2}\cdot 3
\int_0^10 x\,\mathrm{d}x ::: \int_{0}^{10} ::: \int_{0}^{1}\cdot 0
\log_23 ::: \log_{23} ::: \log_{2}\cdot 3
x^1.5 ::: x^{1.5} ::: x^{1}\cdot .5
{2n}! ::: (2n) ::: 2n
\sqrt23 ::: \sqrt{23} ::: \sqrt{2}\cdot 3
2 3 ::: 23 ::: 2\cdot 3
1e-3 ::: 1\cdot 10^{-3} ::: 1\,e -3
\sin^{-1} x ::: 1/\sin(...) ::: the inverse function
x^{(2)} ::: x^{2} ::: an upper index or a derivative
n!! ::: (n!)! ::: the double factorial
2{a+b} ::: (a+b) ::: a+b
c - {a+b} ::: (a+b) ::: a+b
{ab}^2 ::: (ab)^{2} ::: ab^{2}
\ln{x+1} ::: (x+1) ::: x+1
\frac{a}{b}^2 ::: (a/b)^{2} ::: a^{2}/b
\frac{d}{dx} x^2 ::: \frac{\mathrm{d}}{\mathrm{d}x} ::: a quotient of variables
\int_0^1 dx\,dx ::: the differential ::: d\cdot x
[x^2](1+x) ::: x^{2}\cdot(...) ::: \operatorname{coeff}_{x^{2}}(...)
rate ::: \mathit{rate} ::: r\,a\,t\,e
"""

REFUSED = r"""
x \le \foo y ::: 1:7: `\foo` is an unknown macro
x \le z ::: 1:7: `z` is not declared
x - \le 1 ::: a formula is missing after `-`
x \le ::: a formula is missing
\le x ::: no left side
x + 1 ::: is not a relation
x \asymp 1 ::: not a relation that can be checked
x \not< 1 ::: not a relation that can be checked
x != 1 ::: two readings
x \ll 1 < 2 ::: not a relation that can be checked
x \overset{?}{\le} 1 ::: no known meaning
x \le_p 1 ::: not a relation that can be checked
x < 1 \implies x < 2 ::: joins two statements
x \pm 1 \le 2 ::: two readings
1 + \dots + n \le n^2 ::: leaves terms to be guessed
x' \le 1 ::: no known meaning
\hat x \le 1 ::: no known meaning
\mathbf{x} \le 1 ::: no known meaning
\|x\| \le 1 ::: no known meaning
|x|_2 \le 1 ::: no known meaning
x_{n+1} \le 1 ::: no known meaning
\sum_{k=1}^n \theta_k \le 1 ::: does not depend on it
\sum_{i=1}^n i + i^2 \le 1 ::: ends at + or -
\sum_i i \le 1 ::: write the range
\frac{\mathrm{d}}{\mathrm{d}x}(1-x)e^x \le 1 ::: two readings
\int_0^1 x \le 1 ::: no differential
\int x\,dx \le 1 ::: both its limits
(x \le 1 ::: never closed
x) \le 1 ::: closes nothing
(0, 1] \le 1 ::: no known meaning
x^2^3 \le 1 ::: stands twice
x \le 50\% ::: not expected here
x \le 5 % 2 ::: starts a comment
x \le \infty ::: can only end a sum
x \le 1,000 \le y ::: two readings
0 \le x, y \le 1 ::: two readings
a \le b \quad c ::: two readings
a \le b \quad -c \le d ::: two readings
a \le b \\ -c \le d ::: two readings
a &\le b \\ &\quad (c+1) \le d ::: two readings
a - \\ - b \le c ::: not expected here
(a \quad b) \le c ::: between two factors
x \le 1 \quad \text{for } x < 0 ::: two readings
x \le 1 \quad \text{if $x < 0$} ::: two readings
x \le 1 \qquad (x < 0) ::: two readings
x \le 1, \quad \forall x < 0 ::: two readings
x \le k \quad \text{for large } k ::: two readings
x \le k \quad \text{(k even)} ::: two readings
x \le 1 \text{ is false} ::: two readings
x \le 2 \text{ dozen} ::: two readings
x \le 1 \quad\text{or}\quad x \ge 1 ::: two readings
x \le 1 \quad\text{by (1)}\quad y \le 1 ::: two readings
x \le 1 \quad (\text{by A}) + y ::: two readings
x \le 1 \quad \text{by A} + y ::: two readings
x \le 3 . 5 ::: between two numbers
x \le . 5 ::: not expected here
x \le y.5 ::: between two factors
x \le \int_0^1 x\,\mathrm{d}x\,(1 + x) ::: may or may not be integrated
a &\le b \\ & (c+1) \le d ::: two readings
x \le \text{const} ::: not declared
"""

RELATIONS = r"""
$a \leqslant b < c \geq d = x$ ::: a <= b < c >= d = x
\[ a ≤ b. \] ::: a <= b
a \le b \qquad c \le d ::: a <= b, c <= d
a \le b \;\; c \le d ::: a <= b, c <= d
a \le b \text{ and } c \le d, \tag{$*$} ::: a <= b, c <= d
a &= b & -c &= d \\ x &= y ::: a = b, -c = d, x = y
a &\le b \\[2pt] &\quad - c \nonumber \\* &= d, \\ &< x ::: a <= b - c = d < x
a + {} \\ b \le c \\ \times d ::: a + b <= c*d
a &\le \left(b \right. \\ &\left. {} + c\right) d ::: a <= (b + c)*d
a & \le & b && \text{by $x > 0$ and \eqref{one}} \\ & \le & c && (\text{Jensen}) ::: a <= b <= c
a \overset{(i)}{\le} b \stackrel{\text{def}}{=} c := d ::: a <= b = c = d
a \le 2. \\ b \le 3.5. ::: a <= 2, b <= 3.5
a \le b \quad\text{for all integer } n \text{ and } x \in \mathbb{R} ::: a <= b
"""


@pytest.mark.parametrize(("latex", "text"), table(READ))
def test_reads(latex, text):
    assert parse_latex_claim(f"{latex} = 0", RANGES) == parse_claim(f"{text} = 0", RANGES)


@pytest.mark.parametrize(("latex", "first", "second"), table(AMBIGUOUS))
def test_shows_both_readings(latex, first, second):
    with pytest.raises(InputError) as caught:
        parse_latex_expression(latex, NAMES)
    assert f"two readings, `{first}` and `{second}`" in str(caught.value)


@pytest.mark.parametrize(("latex", "message"), table(REFUSED))
def test_refuses(latex, message):
    with pytest.raises(InputError) as caught:
        parse_latex_claim(latex, RANGES)
    assert message in str(caught.value)


@pytest.mark.parametrize(("latex", "text"), table(RELATIONS))
def test_splits_into_relations(latex, text):
    assert parse_latex_claim(latex, RANGES) == parse_claim(text, RANGES)


def test_declarations_and_assumptions_may_be_latex():
    ranges = [r"\theta_{k} \in (0, \infty)", r"\varepsilon \le 1", r"n \in \mathbb{Z}"]
    read = parse_latex_claim(
        r"\varepsilon \le n \quad \text{if } \theta_k \le 2n", ranges, [r"2n \ge \theta_k", "n < 9"]
    )
    plain = ["theta_k > 0", "epsilon <= 1", "integer n"]
    assert read == parse_claim("epsilon <= n", plain, ["2*n >= theta_k", "n < 9"])


@pytest.mark.parametrize(
    "latex",
    [
        "(" * 999 + "x" + ")" * 999,
        r"\sqrt" * 999 + " x",
        r"\ln" * 999 + " x",
        "x^{" * 999 + "x" + "}" * 999,
        "x+" * 9999 + "x",
        "x " * 9999,
        "9" * 20001,
        r"\sum_{i=1}^n" * 999 + " x",
        r"\frac{1}{" * 999 + "x" + "}" * 999,
    ],
    ids=range(9),
)
def test_limits(latex):
    with pytest.raises(InputError, match="more than"):
        parse_latex_expression(latex, NAMES)


def test_any_input_is_read_or_refused_with_a_place():
    pieces = [
        r"x",
        r"x",
        r"y",
        r"d",
        r"e",
        r"1",
        r"2",
        r"0",
        r".",
        r",",
        r"+",
        r"-",
        r"/",
        r"^",
        r"_",
        r"{",
        r"}",
        r"{",
        r"}",
        r"(",
        r")",
        r"[",
        r"]",
        r"|",
        r"!",
        r"'",
        r"=",
        r"\le",
        r"&",
        r"\\",
        r"\quad",
        r"\,",
        r"\frac",
        r"\sqrt",
        r"\ln",
        r"\sum",
        r"\int",
        r"\left",
        r"\right",
        r"\text",
        r"\mathrm",
        r"\rm",
        r"\over",
        r"\choose",
        r"\big",
        r"\cdot",
        r"\infty",
        r"\lfloor",
        r"\rfloor",
        r"\{",
        r"\}",
        r"\|",
        r"\begin{cases}",
        r"\end{cases}",
        r"\substack",
        r"\max",
        r"$",
        r"#",
        r"\overset",
        r"\underbrace",
        r"\label",
        r"\tag",
        r"\mathbf",
        r"\log",
        r"\prod",
        r"\text{if}",
        r"\text{and}",
        r"²",
        r"\in",
        r"\forall",
        r"\mathrm{d}",
        r"_{i=1}^n",
    ]
    rng = random.Random(3)
    for _ in range(4000):
        latex = rng.choice(("", r"x \le ")) + " ".join(rng.choices(pieces, k=rng.randint(1, 7)))
        try:
            assert parse_latex_claim(latex, ["x real", "y real", "n real"]).relations
        except InputError as error:
            assert error.line and error.column, latex
