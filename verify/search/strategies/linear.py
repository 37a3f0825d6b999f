"""Consequences of several hypotheses at once. Whatever is no polynomial is an atom, with its sign and its laws."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import partial

from verify.kernel.algebra.polynomial import Form
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE, LT, NE, Signs, within
from verify.kernel.proof import Rejected, insist
from verify.kernel.term.core import sub
from verify.kernel.term.expr import Expr
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move, Script
from verify.search.engine.scripts import evidently
from verify.search.engine.shapes import expanded_size, is_opaque, vast_powers
from verify.search.sampling.samples import samples
from verify.search.strategies.positivity import laws, monotone
from verify.search.strategies.positivity.balance import balanced
from verify.search.strategies.positivity.gathering import Gathering
from verify.search.strategies.positivity.laurent import Ring
from verify.search.strategies.positivity.products import Fact, fact
from verify.search.strategies.positivity.refutation import conclude

MAX_TERMS = 150
MAX_DEEP_TERMS = 10
MAX_SPLITS = 4
MAX_SIGNS = 6
FEW_PRODUCTS = 8
# The atoms whose definitions are facts.
_DEFINED = ("add", "abs", "min", "max", "floor")


class Effort(IntEnum):
    """How many products are gathered, beyond the facts themselves."""

    GLANCE = 15
    QUICK = 70
    WIDE = 150
    THOROUGH = 300


def from_hypotheses(
    draft: Draft,
    effort: Effort = Effort.THOROUGH,
    splits: int = MAX_SPLITS,
    more: Callable[[Ring], Iterable[Fact]] = lambda _: (),
) -> Draft:
    """The draft with its last goal proved, or Rejected. `more` gives facts that are derived only if they are used.

    The holes that are left are easy ones: that some term has a value, or that ln(u) <= u - 1.
    """
    scope, expr, signs, _ = draft.goal
    insist(expanded_size(expr) <= MAX_TERMS, "too many terms")
    if (done := evidently(draft)).last is None:
        return done
    onward = partial(from_hypotheses, effort=effort, splits=splits, more=more)
    if signs == EQ:
        return onward(draft.then("both", GE, LE, side=onward))
    ring = Ring(scope)
    facts = [fact(ring, expr, ANY ^ signs), *laws.hypotheses(ring), *more(ring)]
    cases = _cases(ring, facts)
    facts += laws.definitions(ring)
    facts += [new for known in facts[1:] for new in (*laws.rounded(ring, known), *laws.cleared(ring, known))]
    facts += laws.ranges(ring, facts)
    prove = partial(_proof, draft, ring)
    if proof := prove(expr, signs, facts[1:], min(effort, Effort.QUICK)):
        return proof(draft)
    if cases and splits:
        return draft.then("cases", *cases, every=partial(onward, splits=splits - 1))
    insist(effort > Effort.QUICK, "no combination of the hypotheses was found")
    if splits and (informed := _with_signs(draft, ring, facts[1:], prove)) is not draft:
        return onward(informed, splits=0)
    facts += monotone.compared(ring, facts, prove)
    proof = prove(expr, signs, facts[1:], Effort.WIDE)
    if not proof and effort > Effort.WIDE:
        tangents = list(monotone.tangents(ring, facts))
        if tangents or any(atom.op == "abs" for atom in ring.atoms):
            proof = prove(expr, signs, [*facts[1:], *tangents, *laws.ranges(ring, tangents)], effort)
    if not proof:
        raise Rejected("no combination of the hypotheses was found")
    return proof(draft)


def _proof(
    draft: Draft, ring: Ring, expr: Expr, signs: Signs, facts: Sequence[Fact], effort: Effort = Effort.GLANCE
) -> Script | None:
    denial = fact(ring, expr, ANY ^ signs)
    denials = [*laws.rounded(ring, denial), *laws.cleared(ring, denial), denial]
    gathering = Gathering(ring, denials, facts, is_wide=effort > Effort.QUICK)
    given = len(gathering.products)
    # Most proofs need only a few products.
    for count in (FEW_PRODUCTS, effort) if effort is Effort.QUICK else (effort,):
        gathering.fill(given + count)
        parts = balanced(gathering)
        draft.budget.spend(0)
        if parts:
            return partial(conclude, ring, denials, parts)
    return None


def _cases(ring: Ring, facts: Sequence[Fact]) -> tuple[Expr, tuple[Signs, Signs]] | None:
    """A fact that is a choice: it says that something is not 0, or bounds abs or max from below, or min from above."""
    for known in facts:
        if known.signs == NE and within(NE, ring.scope.sign(ring.scope.form(known.expr))):
            return known.expr, (GE, LE)
        for monomial, coefficient in known.polynomial.items():
            for place in ring.powers(monomial):
                atom = ring.atoms[place]
                is_below = (coefficient > 0) == bool(known.signs & GT)
                if atom.op in ("abs", "max", "min") and (known.signs == EQ or is_below != (atom.op == "min")):
                    return atom.args[0] if atom.op == "abs" else sub(*atom.args), (GE, LE)
    return None


def _with_signs(draft: Draft, ring: Ring, facts: Sequence[Fact], prove: monotone.Prover) -> Draft:
    """Record the signs of atoms that follow from the facts, so that they can be multiplied by."""
    drawn = samples(ring.scope)
    options = [
        (atom, sign)
        for atom, known in zip(ring.atoms, ring.atom_signs)
        for sign in (GT, GE, LT, LE)[: 4 if drawn.count else 2]
        if known & sign and not within(known, sign) and not drawn.refutes(atom, sign)
    ]
    learned = set[Expr]()
    for atom, sign in options[: 2 * MAX_SIGNS]:
        if atom not in learned and (proof := prove(atom, sign, facts)):
            learned.add(atom)
            draft = draft.then("have", atom, sign, side=proof)
    return draft


def _unknowns(form: Form) -> set[Expr]:
    return {base for monomial in form for base, _ in monomial if base.free or is_opaque(base)}


def _is_algebraic(attempt: Attempt) -> bool:
    return all(base.op in ("var", *_DEFINED) for base in _unknowns(attempt.form))


def _relations(attempt: Attempt) -> set[Expr]:
    """The atoms that the hypotheses relate to others."""
    return {base for form, _ in attempt.scope.facts if len(found := _unknowns(form)) > 1 for base in found}


def _is_driven(attempt: Attempt) -> bool:
    """Whether the hypotheses relate atoms. Calculus does better where they only shape a domain."""
    related = _relations(attempt)
    is_domain = all(base.op == "var" and base.data in attempt.expr.free for base in related)
    return bool(related) and (not is_domain or _is_algebraic(attempt))


def _is_reached(attempt: Attempt) -> bool:
    """Whether the hypotheses bear on the goal with no law of ln, exp or powers."""
    own = _unknowns(attempt.form)
    return not own or bool(own & _relations(attempt)) or any(base.op in _DEFINED for base in own)


def _is_near_root(attempt: Attempt) -> bool:
    return attempt.depth >= attempt.notes.full_depth - 0.15


def _can_afford(attempt: Attempt) -> bool:
    """Each round of the search allows about one more thorough try to fail."""
    failures = sum(len(tries) for (*_, method), tries in attempt.notes.failed.items() if method is Effort.THOROUGH)
    return failures + 1 <= 1.4 * attempt.notes.full_depth


def driven(attempt: Attempt) -> Iterator[Move]:
    if not vast_powers(attempt.expr) and (_is_near_root(attempt) or len(attempt.form) <= MAX_DEEP_TERMS):
        is_rounded = len(attempt.names) > 1 and any(base.op == "floor" for base in _unknowns(attempt.form))
        if is_rounded or _is_driven(attempt):
            is_root = attempt.depth == attempt.notes.full_depth
            effort = Effort.THOROUGH if is_root and _can_afford(attempt) else Effort.QUICK
            if effort is Effort.THOROUGH or _is_reached(attempt):
                yield from attempt.once(partial(from_hypotheses, effort=effort), effort)


def thorough(attempt: Attempt) -> Iterator[Move]:
    if _is_near_root(attempt) and _can_afford(attempt):
        is_in_turn = len(attempt.names) > 1 and (_is_algebraic(attempt) or attempt.depth > 2)
        if is_in_turn or _is_driven(attempt):
            yield from attempt.once(from_hypotheses, Effort.THOROUGH)
