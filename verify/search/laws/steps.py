"""Facts whose proofs are written only when they are needed, and the short scripts that use them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

from verify.kernel.algebra.context import Hypothesis
from verify.kernel.algebra.signs import EQ, GE, GT, TIMES, Signs, of_number
from verify.kernel.rules.algebra import powers_in
from verify.kernel.term.core import add, mul, sub
from verify.kernel.term.expr import ONE, Expr
from verify.search.engine.binders import new_index, over
from verify.search.engine.draft import Draft, Script
from verify.search.engine.scripts import less_termwise, without
from verify.search.laws.terms import Total
from verify.search.strategies.positivity.refutation import as_factor


class Known(NamedTuple):
    """`proof` opens the proof that `expr` has these signs. With none, the search is left to find it."""

    expr: Expr
    signs: Signs
    proof: Script | None = None

    @property
    def hypothesis(self) -> Hypothesis:
        return Hypothesis(self.expr, self.signs)

    def planned(self, draft: Draft) -> tuple[Expr, Signs]:
        if self.proof is not None:
            draft.notes.plans[self.expr, self.signs] = self.proof
        return self.expr, self.signs

    def assumed(self, draft: Draft) -> Draft:
        if self.hypothesis in draft.scope.hypotheses:
            return draft
        return draft.then("have", *self.planned(draft))

    def by(self, words: Callable[[], str]) -> Known:
        """The same, with a sentence for the explanation."""
        proof = self.proof
        assert proof is not None
        return self._replace(proof=lambda draft: proof(draft.then("remark", words())))


def product(*parts: Known) -> Known:
    """The product, whose sign is that of its factors'."""
    written = [part._replace(expr=as_factor(part.expr), proof=partial(adding, [part])) for part in parts]
    written = [old if old.expr is new.expr else new for old, new in zip(parts, written)]
    term, signs = mul(*(part.expr for part in written)), reduce(lambda a, b: TIMES[a][b.signs], parts, GT)

    def proof(draft: Draft) -> Draft:
        given = dict(part.planned(draft) for part in written)
        bases = ((b, of_number(b.data) if b.op == "num" else given[b]) for b, _ in powers_in(term))
        return draft.then("product", tuple(bases))

    return next((part for part in written if part.expr is term), Known(term, signs, proof))


def less(parts: Sequence[Known], draft: Draft) -> Draft:
    """Take the facts from the goal."""
    wanted = draft.goal.signs
    rest = GE if wanted == GT and any(part.signs == GT for part in parts) else wanted
    return draft.then("sum", tuple(part.planned(draft) for part in parts), rest).then("normalise", False)


def adding(parts: Sequence[Known], draft: Draft) -> Draft:
    """The goal is the sum of the facts."""
    if len(parts) == 1 and parts[0][:2] == draft.goal[1:3]:
        return parts[0].proof(draft) if parts[0].proof else draft
    return draft.then("sum", tuple(part.planned(draft) for part in parts), EQ)


def less_total(
    draft: Draft, total: Total, parts: Sequence[tuple[Expr, Expr]], name: str, terms: Script | None = None
) -> Draft:
    """Take from the goal the total of some weighted terms, which together have its sign at each index or outcome."""
    signs = draft.goal.signs
    if total.limits:
        weighted = tuple((weight, total.of(body, name)) for weight, body in parts)
        return less_termwise(draft, weighted, name, signs, terms).then("normalise", False)
    node = total.of(add(*(mul(*part) for part in parts)), name)
    draft = draft.then("positive", node, name, signs, side=terms)
    draft = draft.then("sum", ((node, signs),), GE if signs == GT else signs)
    return without(draft, (node, signs)).then("normalise", False)


def by_terms(node: Expr, draft: Draft, terms: Script | None = None) -> Draft:
    """The goal is a sum, an expectation or an image, and its argument has the goal's sign throughout."""
    name, signs = new_index(draft.scope, node), draft.goal.signs
    if node.op == "sum":
        return draft.then("termwise", ((ONE, node),), name, signs, side=terms)
    return draft.then("positive", node, name, signs, side=terms)


def but_one(node: Expr, at: Expr, signs: Signs, draft: Draft, terms: Script | None = None) -> Draft:
    """The goal is a sum less its term at one index, and each other term has these signs."""
    low, high = node.args[1:]
    draft = draft.then("divide", node, at).then("divide", over(node, low, at), sub(at, ONE))
    parts = over(node, low, sub(at, ONE)), over(node, add(at, ONE), high)
    return adding([Known(part, signs, partial(by_terms, part, terms=terms)) for part in parts], draft)


def totalled(total: Total, name: str, term: Known) -> Known:
    """What holds of each term holds of the total. The term's proof speaks of `name`, so that is to be new."""
    node, signs = total.of(term.expr, name), EQ if term.signs == EQ else GE
    return Known(node, signs, partial(by_terms, node, terms=partial(adding, [term])))


def equation(left: Expr, right: Expr, proof: Script | None = None) -> Known:
    return Known(sub(left, right), EQ, proof)
