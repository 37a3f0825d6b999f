"""A proof in a few readable lines."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container

from verify.kernel.algebra.signs import EQ, GT
from verify.kernel.judge.checker import steps_of
from verify.kernel.proof import Proof
from verify.kernel.term.expr import ZERO, Expr, is_number
from verify.language.printers.text import to_text
from verify.search.engine.draft import size
from verify.search.engine.shapes import subterms

MAX_LINES = 7
_LONGEST_SHOWN = 24
_FUNCTIONS = {"ln": "Take logarithms", "exp": "Exponentiate both sides", "erfc": "Apply erfc to both sides"}
# A goal's hypotheses include its case and what was shown before it, so the claim itself may have none.
_OF_HYPOTHESES, _OF_FACTS = "Add up multiples of the hypotheses", "Add up multiples of known facts"
_REFUTED = "If it failed, multiples of squares and of known facts would add up to 0 > 0"
_PLAIN = {
    "product": "Factor, and take the sign of each factor",
    "evaluate": "Evaluate the constant in ball arithmetic",
    "floor": "Replace a floor by an integer within 1 of its argument",
    "fact": "Use a classical bound or series for a function",
    "stirling": "Bound a gamma function by Stirling's series",
    "termwise": "Compare term by term",
    "reindex": "Reindex the sum",
    "divide": "Cut the range of a sum or integral in two",
    "interleave": "Separate the even and the odd terms",
    "antiderivative": "Sum or integrate in closed form, checked by differencing or differentiating",
    "converges": "Bound the tail, to show convergence",
    "absurd": "Rule out a case whose conditions contradict each other",
}


def _shown(expr: Expr, otherwise: str) -> str:
    return to_text(expr, fractions=True) if size(expr) <= _LONGEST_SHOWN and len(repr(expr)) < 200 else otherwise


def _sentence(step: Proof, stated: Container[Expr]) -> str | None:
    """`stated` holds the claim's own hypotheses."""
    rule, arguments = step.rule, step.arguments
    if rule in ("use", "remark"):
        return f"Use {arguments[0]}" if rule == "use" else str(arguments[0])
    if rule == "monotone":
        name, direction, start, _, by_limit, _ = arguments
        place = ("-oo" if direction == 1 else "oo") if start is None else _shown(start, "the end of its range")
        face = f"the limit as {name} tends to {place}" if by_limit else f"{name} = {place}"
        return f"The derivative in {name} has one sign, which leaves {face}"
    if rule == "concave":
        return f"The margin is concave in {arguments[0]}, which leaves the two ends of its range"
    if rule in ("induction", "parity"):
        return f"Induction on {arguments[0]}" if rule == "induction" else f"Take {arguments[0]} even, then odd"
    if rule == "cases" and any(case.arguments == (ZERO, GT) for case in step.premises):
        return _REFUTED
    if rule == "sum" and arguments[1] == EQ and step.goal:
        written = {node for term, _ in arguments[0] for node in subterms(term) if node.args}
        added = [expr for expr, _ in step.goal.hypotheses if expr in written]
        if added:
            return _OF_HYPOTHESES if all(expr in stated for expr in added) else _OF_FACTS
    if rule == "absurd" and arguments == (ZERO, GT):
        return None
    if rule == "cases":
        return f"Split by the sign of {_shown(arguments[0], 'a part of the claim')}"
    if rule == "name":
        return f"Write {arguments[0]} for {_shown(arguments[2], 'a part of the claim')}"
    if rule == "increasing":
        return _FUNCTIONS[arguments[0]] if isinstance(arguments[0], str) else "Raise both sides to a power"
    return _PLAIN.get(rule)


def explain(proof: Proof) -> list[str]:
    steps = list(steps_of(proof))
    # A proof about symbols names its own laws. Its other steps speak of hidden variables.
    is_plain = all(is_number(each.kind) for step in proof.premises if step.goal for each in step.goal.variables)
    told = (step for step in steps if is_plain or step.rule in ("remark", "use"))
    stated = {expr for step in proof.premises if step.goal for expr, _ in step.goal.hypotheses}
    sentences = list(dict.fromkeys(filter(None, (_sentence(step, stated) for step in told))))
    # Each of these says all that the next one does.
    additions = [each for each in (_REFUTED, _OF_FACTS, _OF_HYPOTHESES) if each in sentences]
    sentences = [each for each in sentences if each not in additions[1:]]
    lines = [f"{sentence}." for sentence in sentences[:MAX_LINES]]
    if len(sentences) > MAX_LINES:
        more = len(sentences) - MAX_LINES
        lines.append(f"The certificate holds {more} more move{'s' * (more != 1)}.")
    counts = Counter(step.rule for step in steps)
    tools = "Exact algebra and signs"
    if counts["cover"]:
        cells = sum(len(step.arguments[-1]) for step in steps if step.rule == "cover")
        tools = f"Exact algebra and {cells} step{'s' * (cells != 1)} of interval arithmetic"
    return [*lines, f"{tools} settle {'the rest' if lines else 'it'}."]
