"""Uses the hypotheses that are more than bounds: lemmas, side conditions, an induction's hypothesis."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra import normal
from verify.kernel.algebra.context import Hypothesis
from verify.kernel.algebra.polynomial import Form, minus, monomial_expr, ordered, scaled, times, write
from verify.kernel.algebra.signs import EQ, GE, GT, LT, NE, TIMES, Signs, within
from verify.kernel.functions.table import FUNCTIONS
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import add, sub
from verify.kernel.term.expr import ONE, Expr, num
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move, Script, size
from verify.search.engine.scripts import generalise, in_logarithms, less_multiple
from verify.search.engine.shapes import OPAQUE, atoms, grouped, is_opaque, likely_signs, outer_nodes, quotient

MAX_MULTIPLES = 4


def _facts(attempt: Attempt) -> list[tuple[Hypothesis, Form]]:
    """The newest first, without those that are linear in the variables."""
    stated = [h for h in reversed(attempt.scope.hypotheses) if h.signs != NE and h.expr not in attempt.notes.mere_signs]
    pairs = [(h, attempt.scope.form(h.expr)) for h in stated]
    return [(h, form) for h, form in pairs if any(e.op != "var" and _matters(e) for e in map(monomial_expr, form))]


def _matters(expr: Expr) -> bool:
    return bool(expr.free) or is_opaque(expr)


def _take(hypothesis: Hypothesis, multiple: Expr, sign: Signs) -> Script:
    return partial(less_multiple, hypothesis=hypothesis, multiple=multiple, sign=sign)


def _fits(attempt: Attempt, hypothesis: Hypothesis, sign: Signs) -> bool:
    return within(TIMES[sign][hypothesis.signs], EQ if attempt.signs == EQ else GE)


def cancel(attempt: Attempt) -> Iterator[Move]:
    """Subtract a rational multiple of a fact that shares terms with the goal, as when following a chain."""
    options = []
    for hypothesis, form in _facts(attempt):
        common = [m for m in form if m in attempt.form and _matters(monomial_expr(m))]
        for ratio in sorted({attempt.form[m] / form[m] for m in common}):
            rest = minus(attempt.form, scaled(form, ratio))
            sign = GT if ratio > 0 else LT
            if _fits(attempt, hypothesis, sign):
                shared = len(attempt.form) + len(form) - len(rest)
                options.append((bool(rest), -shared / len(form), _take(hypothesis, num(ratio), sign)))
    for rank, (*_, build) in enumerate(sorted(options, key=lambda option: option[:2])[:3]):
        yield from attempt.offer(build, 0.02 + 0.2 * rank)


def subtract_opaque(attempt: Attempt) -> Iterator[Move]:
    return subtract(attempt, opaque=True)


def subtract(attempt: Attempt, opaque: bool = False) -> Iterator[Move]:
    """Subtract the multiple of a fact that rids the goal of the fact's most intricate part."""
    scope, offered = attempt.scope, 0
    for hypothesis, form in _facts(attempt):
        if is_opaque(write(form)) != opaque:
            continue
        shared = [base for base in atoms(form) if _matters(base) and base in atoms(attempt.form)]
        shared = [base for base in shared if base.op != "var" and is_opaque(base) == opaque]
        multiples = []
        for base in sorted(shared, key=lambda base: (not is_opaque(base), -size(base)))[:2]:
            ours, theirs = (grouped(f, lambda atom: atom is base) for f in (attempt.form, form))
            multiples += [quotient(scope, ours[key], theirs[key]) for key in theirs if key and key in ours]
        if not opaque and len(form) <= 4 and len(attempt.form) <= 4:
            pairs = [({m: attempt.form[m]}, {n: form[n]}) for m in ordered(attempt.form) for n in ordered(form)]
            ratios = [quotient(scope, *pair) for pair in pairs]
            most = len(attempt.form) + len(form) - 3
            multiples += [r for r in ratios if len(minus(attempt.form, times(r, form))) <= most]
            multiples += [r for r, (_, own) in zip(ratios, pairs) if r and _divides(r) and write(own).free]
        for multiple in dict.fromkeys(normal.factored_expr(scope, form) for form in multiples):
            sign = likely_signs(scope, multiple)
            if multiple.op != "num" and _fits(attempt, hypothesis, sign):
                cost = (0.03 if opaque else 0.1) + 0.15 * offered
                for move in attempt.offer(_take(hypothesis, multiple, sign), cost):
                    if not attempt.samples.refutes(move.draft.goal.expr, move.draft.goal.signs):
                        offered += 1
                        yield move
                if offered >= MAX_MULTIPLES:
                    return


def _divides(ratio: Form) -> bool:
    return all(count > 0 for monomial in ratio for base, count in monomial if base.free)


def logarithm_of_fact(attempt: Attempt) -> Iterator[Move]:
    """A goal in logarithms can use a comparison of two products once that is in logarithms too."""
    present = set(atoms(attempt.form))
    for hypothesis in attempt.scope.hypotheses:
        if size(hypothesis.expr) > 6 and (draft := in_logarithms(attempt.draft, hypothesis)) is not None:
            new = [base for base in atoms(attempt.scope.form(draft.scope.hypotheses[-1].expr)) if base.free]
            if len(new) > 1 and present.issuperset(new):
                yield Move(draft, 0.03)


def generalisation(attempt: Attempt) -> Iterator[Move]:
    """An opaque part, of which only the facts tell anything, becomes a variable with bounds."""
    told = {node for _, form in _facts(attempt) for node in outer_nodes(write(form))}
    for node in reversed(outer_nodes(attempt.expr)):
        if node.op in OPAQUE or (node.op in ("erfc", "uppergamma") and node in told):
            cost = 0.1 if node in told else 0.6
            yield from attempt.offer(lambda draft: generalise(draft.then("restate"), node), cost)


def from_table(attempt: Attempt) -> Iterator[Move]:
    """Bring in what a function's record says of it: its series beside another series, and else its bounds."""
    beside_series = any(node.op == "sum" for node in outer_nodes(attempt.expr))
    for node in outer_nodes(attempt.expr):
        if node.op in FUNCTIONS and (facts := FUNCTIONS[node.op].facts) and (node.free or beside_series):
            for index, (expr, symbol) in enumerate(facts(node, *node.args)[1]):
                if (symbol == "=") == beside_series:
                    yield from attempt.offer(partial(_less_fact, node, index, expr), 0.15)


def _less_fact(node: Expr, index: int, fact: Expr, draft: Draft) -> Draft:
    """Take away the multiple of the fact that removes the function."""
    scope = draft.scope
    changes = (scope.form(sub(replaced(each, node, add(node, ONE)), each)) for each in (draft.goal.expr, fact))
    multiple, draft = write(quotient(scope, *changes)), draft.then("fact", node, index)
    return less_multiple(draft, draft.scope.hypotheses[-1], multiple, likely_signs(scope, multiple))
