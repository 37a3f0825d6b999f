"""The paper's displays read to the claims in proofs/.

The formulas are quoted from Appendices C.1 and C.3 of "Near-Optimal Statistical Query Lower Bounds for Agnostically
Learning Intersections of Halfspaces with Gaussian Marginals". Each display's rows go into one `align`; every other
change is in its `edits`. Marks supply only ranges and the meaning of notation.

Left out, because they range over multi-indices or points of R^k and are steps in words in proofs/: the product formulas
for the cube and for its coefficients, display 1 of the proof of Lemma 9, and the first relation of equation (4).
"""

from pathlib import Path
from typing import NamedTuple

import pytest

from verify.errors import InputError
from verify.kernel.functions.lowering import lower
from verify.kernel.term.expr import BINDERS, num, substitute, var
from verify.language.latex_reader import read_paper
from verify.language.proof_file import read_proof_files

PROOFS = Path(__file__).parents[2] / "proofs"

NOTATION = r"""
% verify all: integer k >= 2, integer d >= 2, integer j >= 1, theta >= 0, x real
% verify all: let phi(x) = exp(-x^2/2)/sqrt(2*pi); let f(theta, x) = Piecewise((1, abs(x) <= theta), (0, True))
% verify all: let c(j, theta) = 1/sqrt(j!)*Integral(f(theta, x)*He(j, x)*phi(x), (x, -oo, oo))
% verify all: read $\widetilde{f_{#2}}(#1)$ as c(#1, #2); read $h_{#1}(#2)$ as He(#1, #2)
% verify all: let theta_k = sqrt(2)*erfinv(2^(-1/k))
% verify all: let A = 1/sqrt(j!)*abs(He(j - 1, theta)) shown "A_{j,\theta}"
% verify all: let B = root(2*e^2/(pi*j^3), 4)*(1 + theta*sqrt(e/j))^(j - 1) shown "B_{j,\theta}"
% verify all: let l_k = sqrt(2*ln(k) - ln(2*ln(k))); let u_k = sqrt(2*ln(k))
% verify all: read $\Pr[\mathbf{y} < #1]$ as (1 - erfc(#1/sqrt(2)))^k
% verify all: read $|\{J\in\mathcal{J}:\#J=#1\}|$ as count_support(k, d, #1, 2)
% verify all: let G(z) = erf(theta_k/sqrt(2))^2 + Sum(4/j!*He(j - 1, theta_k)^2*phi(theta_k)^2*z^j, (even j, 2, d))
% verify all: read $\sum_{|J|\leq d}\widetilde{\mathsf{Cube}_k}(J)^2$ as Coefficient((4*G(z)^k - 1)/(1 - z), (z, d))
% verify all: rho in (0, 1], F in [1/3, 4/3]; read $\|\mathrm{Low}_d[f_0]\|_2$ as rho; read $\|f_{i-1}\|_2$ as F
% verify all: let level(i, F) = rho/4^((i - 1)*d)*(4*e*ln(3*k) + 8*e/d*ln(4^(i*d)*F/rho))^(d/2)
% verify all: let tau_1 = level(1, 1); let tau_i = level(i, F); let alpha = rho^0.996*(72*ln(k))^(d/2)
% verify all: read $\|f_0\|_2$ as 1
"""


class Display(NamedTuple):
    """`steps` has one id for each relation. None is a definition, whose two sides must be the same."""

    rows: list
    steps: list
    mark: str = ""
    edits: tuple = ()


def ids(statement, *names):
    return [f"{statement}.{name}" for name in names]


DISPLAYS = {
    "C.1, the interval": Display(
        [
            r"f_{\theta}(x):=\mathbbm{1}\left\{\left|x\right|\leq\theta\right\}.",
        ],
        [None],
    ),
    "Lemma 9, equation (4)": Display(
        [
            r"\sum_{|J|\leq d}\widetilde{\mathsf{Cube}_{k}}(J)^{2} =\sum_{t=1}^{\left\lfloor d/2\right\rfloor}\sum_{J"
            r"\in\mathcal{J}:\#J=t}\widetilde{\mathsf{Cube}_{k}}(J)^{2}",
            r"\leq 4\left(1+\sqrt{\frac{e}{2}}\theta_{k}\right)^{2(d-1)}\sum_{t=1}^{\left\lfloor d/2\right\rfloor}|"
            r"\{J\in\mathcal{J}:\#J=t\}|\cdot e^{-\theta_{k}^{2}t}.",
        ],
        ["lemma9.by_support"],
        edits=(
            (
                r"=\sum_{t=1}^{\left\lfloor d/2\right\rfloor}\sum_{J\in\mathcal{J}:\#J=t}\widetilde{"
                r"\mathsf{Cube}_{k}}(J)^{2}",
                "",
                "this side is a sum over multi-indices",
            ),
        ),
    ),
    "Lemma 9, display 3": Display(
        [
            r"\left|\{J\in\mathcal{J}:\#J=t\}\right| ={k\choose t}\left|\{S\in\mathbb{N}^{t}:\left|S\right|\leq\left"
            r"\lfloor d/2\right\rfloor,S_{i}>0\text{~{}for all $i\in[t]$}\}\right|",
            r"={k\choose t}\left|\{S\in\mathbb{N}^{t}:\left|S\right|\leq\left\lfloor d/2\right\rfloor-t\}\right|",
            r"={k\choose t}{\left\lfloor d/2\right\rfloor\choose t}\leq\left(\frac{e^{2}kd}{2t^{2}}\right)^{t}.",
        ],
        ids("lemma9", 1, 2, 3, 4),
        r"integer t >= 1; read $|\{S\in\mathbb{N}^t:|S|\le #1,S_i>0\text{ for all $i\in[t]$}"
        r"\}|$ as count_support(t, #1, t, 1); read $|\{S\in\mathbb{N}^t:|S|\le #1\}|$ as count_indices(t, #1)",
    ),
    "Lemma 9, display 4": Display(
        [
            r"4\left(1+\sqrt{\frac{e}{2}}\theta_{k}\right)^{2(d-1)}\sum_{t=1}^{\left\lfloor d/2\right\rfloor}\left("
            r"\frac{e^{2}kd}{2t^{2}}e^{-\theta_{k}^{2}}\right)^{t} \leq 4\left(1+\sqrt{e\ln k}\right)^{2(d-1)}"
            r"\sum_{t=1}^{\left\lfloor d/2\right\rfloor}\left(\frac{e^{2}d\ln k}{t^{2}k}\right)^{t}",
            r"\leq 8\left(1+\sqrt{e\ln k}\right)^{2(d-1)}\cdot\frac{e^{2}d\ln k}{k}\leq\frac{20d(3\ln k)^{d}}{k},",
        ],
        ids("lemma9", 6, 7, 8),
    ),
    "Lemma 27": Display(
        [
            r"\widetilde{f_{\theta}}(j)=\begin{cases}\int_{-\theta}^{\theta}\phi(x)\operatorname{d\!}x&"
            r"\text{if $j=0$},\\ 0&\text{if $j$ is odd},\\ -\frac{2}{\sqrt{j!}}h_{j-1}(\theta)\phi(\theta)&"
            r"\text{if $j\geq 2$ is even}.\end{cases}",
        ],
        ids("lemma27", "degree_zero", "degree_odd", "degree_even"),
        r"integer j >= 0",
    ),
    "Lemma 27, display 1": Display(
        [
            r"\widetilde{f_{\theta}}(0)=\int_{-\infty}^{\infty}f_{\theta}(x)\phi(x)\operatorname{d\!}x=\int_{-"
            r"\theta}^{\theta}\phi(x)\operatorname{d\!}x.",
        ],
        ids("lemma27", 1, 2),
    ),
    "Lemma 27, display 2": Display(
        [
            r"\widetilde{f_{\theta}}(j) =\frac{1}{\sqrt{j!}}\int_{-\infty}^{\infty}f_{\theta}(x)h_{j}(x)\phi(x)"
            r"\operatorname{d\!}x=\frac{1}{\sqrt{j!}}\int_{-\theta}^{\theta}h_{j}(x)\phi(x)\operatorname{d\!}x",
            r"=\frac{1}{\sqrt{j!}}\int_{-\theta}^{\theta}-\frac{\operatorname{d\!}}{\operatorname{d\!}x}\left[h_{j-1}"
            r"\phi(x)\right]\phi(x)\operatorname{d\!}x=\frac{1}{\sqrt{j!}}\Big{\{}-h_{j-1}(x)\phi(x)\Big{\}}\Big{"
            r"\rvert}_{-\theta}^{\theta}",
            r"=\frac{1}{\sqrt{j!}}\left(h_{j-1}(-\theta)-h_{j-1}(\theta)\right)\phi(\theta).",
        ],
        ids("lemma27", 3, 4, 5, 6, 7),
        edits=((r"h_{j-1}\phi(x)", r"h_{j-1}(x)\phi(x)", "the paper leaves out the polynomial's argument"),),
    ),
    "Lemma 28": Display(
        [
            r"\widetilde{f_{\theta}}(j)^{2}=\frac{4}{j!}h_{j-1}(\theta)^{2}\phi(\theta)^{2}\leq\left(1+\theta\sqrt{"
            r"\frac{e}{j}}\right)^{2(j-1)}e^{-\theta^{2}}.",
        ],
        ids("lemma28", "value", "bound"),
    ),
    "Lemma 28, display 1": Display(
        [
            r"A_{j,\theta}:=\frac{1}{\sqrt{j!}}\left|h_{j-1}(\theta)\right|,\qquad B_{j,\theta}:=\sqrt[4]{"
            r"\frac{2e^{2}}{\pi j^{3}}}\left(1+\theta\sqrt{\frac{e}{j}}\right)^{j-1}.",
        ],
        [None, None],
    ),
    "Lemma 28, display 2": Display(
        [
            r"A_{j,\theta} =\frac{1}{\sqrt{j!}}\left|h_{j-1}(\theta)\right|",
            r"=\frac{(j-1)!}{\sqrt{j!}}\left|\sum_{m=0}^{j/2-1}\frac{(-1)^{m}\theta^{j-1-2m}}{2^{m}m!(j-1-2m)!}"
            r"\right| h_{j-1}(\theta)",
            r"=\frac{(j-1)!}{\sqrt{j!}}\left|\sum_{\text{odd}\ \ell=1}^{j-1}\frac{(-1)^{\frac{j-1-\ell}{2}}\theta^{"
            r"\ell}}{2^{\frac{j-1-\ell}{2}}\left(\frac{j-1-\ell}{2}\right)!\ell!}\right|.",
        ],
        ids("lemma28", 1, 2, 3),
        edits=(
            (
                r"\right| h_{j-1}(\theta)",
                r"\right|",
                "this is a piece of the row's tag, explicit formula for h, and no factor",
            ),
        ),
    ),
    "Lemma 28, equation (5)": Display(
        [
            r"A_{j,\theta} \leq\sum_{\text{odd}\ \ell=1}^{j-1}\frac{(j-1)!}{\sqrt{j!}}\cdot\frac{\theta^{\ell}}{2^{"
            r"\frac{j-1-\ell}{2}}\left(\frac{j-1-\ell}{2}\right)!\ell!}=\sum_{\text{odd}\ \ell=1}^{j-1}\frac{"
            r"\sqrt{2}}{2^{j/2}}\binom{j-1}{\ell}\frac{(j-1-\ell)!}{\sqrt{j!}\left(\frac{j-1-\ell}{2}\right)!}("
            r"\sqrt{2}\theta)^{\ell}.",
        ],
        ids("lemma28", 4, 5),
    ),
    "Lemma 28, display 4": Display(
        [
            r"\frac{\sqrt{2}}{2^{j/2}}\binom{j-1}{\ell}\frac{(j-1-\ell)!}{\sqrt{j!}\left(\frac{j-1-\ell}{2}\right)!}("
            r"\sqrt{2}\theta)^{\ell} \leq\frac{\sqrt{2}}{2^{j/2}}\binom{j-1}{\ell}\sqrt[4]{\frac{2}{\pi j}}\left("
            r"\sqrt{\frac{e}{j}}\right)^{j}\left(\frac{2(j-1-\ell)}{e}\right)^{\frac{j-1-\ell}{2}}(\sqrt{2}\theta)^{"
            r"\ell}",
            r"=\binom{j-1}{\ell}\sqrt[4]{\frac{2e^{2}}{\pi j^{3}}}\left(\theta\sqrt{\frac{e}{j}}\right)^{\ell}"
            r"\left(1-\frac{1+\ell}{j}\right)^{\frac{j-1-\ell}{2}}",
            r"\leq\sqrt[4]{\frac{2e^{2}}{\pi j^{3}}}\binom{j-1}{\ell}\left(\theta\sqrt{\frac{e}{j}}\right)^{\ell}.",
        ],
        ids("lemma28", 6, 7, 8),
        r"odd l >= 1; read $\ell$ as l",
    ),
    "Lemma 28, display 5": Display(
        [
            r"\frac{\sqrt{2}}{2^{j/2}}\binom{j-1}{\ell}\frac{(j-1-\ell)!}{\sqrt{j!}\left(\frac{j-1-\ell}{2}\right)!}("
            r"\sqrt{2}\theta)^{\ell} =\frac{\sqrt{2}}{2^{j/2}}\frac{1}{\sqrt{j!}}(\sqrt{2}\theta)^{j-1}\leq\frac{"
            r"\sqrt{2}}{2^{j/2}}\frac{1}{(2\pi j)^{1/4}}\left(\sqrt{\frac{e}{j}}\right)^{j}(\sqrt{2}\theta)^{j-1}",
            r"=\frac{1}{(2\pi j)^{1/4}}\sqrt{\frac{e}{j}}\left(\theta\sqrt{\frac{e}{j}}\right)^{j-1}\leq\sqrt[4]{"
            r"\frac{2e^{2}}{\pi j^{3}}}\binom{j-1}{\ell}\left(\theta\sqrt{\frac{e}{j}}\right)^{\ell}.",
        ],
        ids("lemma28", 9, 10, 11, 12),
        r"read $\ell$ as j - 1",
    ),
    "Lemma 28, display 6": Display(
        [
            r"A_{j,\theta} \leq\sqrt[4]{\frac{2e^{2}}{\pi j^{3}}}\sum_{\text{odd}\ \ell=1}^{j-1}\binom{j-1}{\ell}"
            r"\left(\theta\sqrt{\frac{e}{j}}\right)^{\ell}",
            r"\leq\sqrt[4]{\frac{2e^{2}}{\pi j^{3}}}\sum_{\ell=0}^{j-1}\binom{j-1}{\ell}\left(\theta\sqrt{"
            r"\frac{e}{j}}\right)^{\ell}",
            r"=\sqrt[4]{\frac{2e^{2}}{\pi j^{3}}}\left(1+\theta\sqrt{\frac{e}{j}}\right)^{j-1}=B_{j,\theta}.\qed",
        ],
        ids("lemma28", 13, 14, 15, 16),
    ),
    "Lemma 29, display 1": Display(
        [
            r"\Pr[{\mathbf{y}}<l_{k}] \leq\left(1-\left(\frac{1}{l_{k}}-\frac{1}{l_{k}^{3}}\right)\sqrt{\frac{2}{"
            r"\pi}}e^{-l_{k}^{2}/2}\right)^{k}",
            r"=\left(1-\frac{1}{\sqrt{2\ln k-\ln(2\ln k)}}\left(1-o(1)\right)\sqrt{\frac{2}{\pi}}\cdot\frac{\sqrt{2"
            r"\ln k}}{k}\right)^{k}",
            r"\leq\exp\left(-\left(1-o(1)\right)\sqrt{\frac{2}{\pi}}\right)\leq\frac{1}{2}",
        ],
        ids("lemma29", 1, 2, 3, 4),
        r"read $o(1)$ as 1/l_k^2",
    ),
    "Lemma 29, display 2": Display(
        [
            r"\Pr[{\mathbf{y}}<u_{k}] \geq\left(1-\frac{1}{u_{k}}\sqrt{\frac{2}{\pi}}e^{-u_{k}^{2}/2}\right)^{k}",
            r"=\left(1-\frac{1}{\sqrt{\pi\ln k}}\cdot\frac{1}{k}\right)^{k}",
            r"\geq\exp\left(-\left(1+o(1)\right)\frac{1}{\sqrt{\pi\ln k}}\right)\geq\frac{1}{2}.\qed",
        ],
        ids("lemma29", 5, 6, 7, 8),
        r"read $o(1)$ as 1/(k*sqrt(pi*ln(k)) - 1)",
    ),
    "C.3, display 1": Display(
        [
            r"\tau_{i}:=\frac{\left\|\mathrm{Low}_{d}[f_{0}]\right\|_{2}}{4^{(i-1)d}}\left(4e\ln(3k)+\frac{8e}{d}\ln"
            r"\left(\frac{4^{id}\left\|f_{i-1}\right\|_{2}}{\left\|\mathrm{Low}_{d}[f_{0}]\right\|_{2}}\right)"
            r"\right)^{d/2}",
        ],
        [None],
        r"integer i >= 1",
    ),
    "C.3, display 2": Display(
        [
            r"\tau_{1} =\left\|\mathrm{Low}_{d}[f_{0}]\right\|_{2}\left(4e\ln 3k+8e\ln 4+\frac{8e}{d}\ln\left("
            r"\frac{1}{\left\|\mathrm{Low}_{d}[f_{0}]\right\|_{2}}\right)\right)^{d/2} [\left\|f_{0}\right\|_{2}=1]",
            r"\leq\left\|\mathrm{Low}_{d}[f_{0}]\right\|_{2}\left(11\ln k+\frac{1000e}{\left\|\mathrm{Low}_{d}[f_{0}]"
            r"\right\|_{2}^{1/125d}}\right)^{d/2} [4e\ln 3k+8e\ln 4\leq 11\ln k;\ \ln x\leq x]",
            r"\leq\left\|\mathrm{Low}_{d}[f_{0}]\right\|_{2}\left({\frac{12}{\left\|\mathrm{Low}_{d}[f_{0}]\right"
            r"\|_{2}^{1/125d}}\ln k}\right)^{d/2} [\forall x\geq 1,\ 11\ln k+1000ex\leq 12x\ln k]",
            r"=\left\|\mathrm{Low}_{d}[f_{0}]\right\|_{2}^{0.996}(12\ln k)^{d/2}\leq\frac{\alpha}{6}.",
        ],
        ids("fact30", 1, 2, 3, 4, 5),
        edits=(
            (r"1/125d", r"1/(125d)", "it has two readings"),
            (r" [\left\|f_{0}\right\|_{2}=1]", "", "a reason in the margin, which is a step in words"),
            (r" [4e\ln 3k+8e\ln 4\leq 11\ln k;\ \ln x\leq x]", "", "reasons in the margin, read below"),
            (r" [\forall x\geq 1,\ 11\ln k+1000ex\leq 12x\ln k]", "", "a reason in the margin, read below"),
        ),
    ),
    "C.3, display 2, margin": Display(
        [
            r"4e\ln 3k+8e\ln 4\leq 11\ln k;\ \ln x\leq x",
            r"\forall x\geq 1,\ 11\ln k+1000ex\leq 12x\ln k",
        ],
        ids("fact30", "eleven", "logarithm", "absorb"),
        "x >= 1",
        edits=((r"\forall x\geq 1,\ 11", r"11", "the range goes into the mark"),),
    ),
    "C.3, display 3": Display(
        [
            r"\frac{\tau_{i}}{\tau_{1}} =\frac{1}{4^{(i-1)d}}\left(\frac{4e\ln(3k)+\frac{8e}{d}\ln(4^{id}\left"
            r"\|f_{i-1}\right\|_{2})-\ln\left\|\mathrm{Low}_{d}[f_{0}]\right\|_{2}}{4e\ln(3k)+\frac{8e}{d}\ln(4^{d}"
            r"\left\|f_{0}\right\|_{2})-\ln\left\|\mathrm{Low}_{d}[f_{0}]\right\|_{2}}\right)^{d/2}",
            r"\leq\frac{1}{4^{(i-1)d}}\left(\frac{\ln 4^{(i+1)d}}{\ln 4^{d}}\right)^{d/2}\leq\left("
            r"\frac{i+1}{16^{i-1}}\right)^{d/2}\leq\frac{1}{4^{id/2}}\leq\frac{1}{2^{i-1}}.\qed",
        ],
        ids("fact30", 8, 9, 10, 11, 12),
        r"integer i >= 2",
    ),
}


def read(display, folder, edits):
    body = " \\\\\n".join(display.rows)
    for old, new, _reason in edits:
        assert old in body
        body = body.replace(old, new)
    path = folder / "paper.tex"
    path.write_text(f"{NOTATION}% verify: {display.mark}\n\\begin{{align}}\n{body}\n\\end{{align}}\n")
    statement = read_paper(path).statement
    if statement.errors:
        raise statement.errors[0]
    return statement.steps


def shape(expr, depth=0):
    """A core tree, up to the order of terms and factors and the names of bound variables. No algebra is done."""
    if expr.op in BINDERS:
        body = substitute(expr.args[0], {expr.data.name: var(f"bound{depth}")})
        return f"{expr.op} {expr.data.kind}{[shape(body, depth + 1), *[shape(each, depth) for each in expr.args[1:]]]}"
    parts = [shape(argument, depth) for argument in expr.args]
    return f"{expr.op} {expr.data}({', '.join(sorted(parts) if expr.op in ('add', 'mul') else parts)})"


def sides(relation):
    return shape(lower(relation.left)), relation.symbol, shape(lower(relation.right))


@pytest.fixture(scope="module")
def transcribed():
    statements = read_proof_files([PROOFS / "lemma9.proof", PROOFS / "fact30.proof"])
    return {step.id: step for statement in statements for step in statement.steps}


@pytest.mark.parametrize("name", DISPLAYS)
def test_a_display_reads_to_its_transcription(name, transcribed, tmp_path):
    display = DISPLAYS[name]
    steps = read(display, tmp_path, display.edits)
    assert len(steps) == len(display.steps)
    for step, wanted in zip(steps, display.steps):
        (relation,) = step.printed.claim.relations
        if wanted == "lemma27.degree_zero":
            assert step.printed.claim.hypotheses == ((var("j"), "=", num(0)),)
            relation = relation.at({"j": num(0)})
        if wanted is None:
            assert sides(relation)[0] == sides(relation)[2]
        else:
            assert [sides(relation)] == list(map(sides, transcribed[wanted].printed.claim.relations)), wanted


def test_the_exponent_1_over_125d_is_refused(tmp_path):
    display = DISPLAYS["C.3, display 2"]
    with pytest.raises(InputError, match=r"`1/125d` has two readings, `\(1/125\)d` and `1/\(125d\)`"):
        read(display, tmp_path, [edit for edit in display.edits if edit[0] != "1/125d"])


def test_the_comparison_sees_a_small_change(transcribed, tmp_path):
    step = read(DISPLAYS["C.3, display 3"], tmp_path, [("4^{id/2}", "4^{(i-1)d/2}", "the repair")])[3]
    assert sides(step.printed.claim.relations[0]) != sides(transcribed["fact30.11"].printed.claim.relations[0])
    assert sides(step.printed.claim.relations[0]) == sides(transcribed["fact30.11"].amended.claim.relations[0])
