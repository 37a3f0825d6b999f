"""One reading of a link as a claim for the kernel, under facts from the text and guessed signs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from verify.kernel.term.claim import Claim, Declaration, Relation, asserted
from verify.kernel.term.expr import BINDERS, ONE, TWO, ZERO, E, Expr, Kind, apply, is_number, nodes, symbols_in, var
from verify.kernel.term.statements import between
from verify.language.names import commands
from verify.scanner.decision.sorting import NONNEGATIVE, UNIT, Sorting, coarse, flattened
from verify.scanner.pieces import SIZE, WEIGHT, counted, is_piece, name_of, rewritten, stated, written
from verify.scanner.premises import generalised, unfolded
from verify.scanner.question import LinkQuestion

# A binomial coefficient or a sum up to one of these may well be meant for a real number.
_SELDOM_WHOLE = {*"xyz", *commands("alpha beta gamma lambda delta epsilon varepsilon mu nu rho theta")}


class Supposition(NamedTuple):
    """The `premise` of that number, or else a guess. A guess that is `for_all` bounds every value of a symbol."""

    relation: Relation
    premise: int | None = None
    reading: str = ""
    for_all: bool = False
    is_whole: bool = False

    @property
    def condition(self) -> str:
        return stated(self.relation)


class Way(NamedTuple):
    """Which equations are put in, whether sums and the like are sealed, and whether a plain log is to base 2."""

    equations: tuple[int, ...] = ()
    is_coarse: bool = False
    is_binary: bool = False


class LinkReading:
    def __init__(self, question: LinkQuestion, way: Way) -> None:
        self.way, premises = way, question.premises
        left, symbol, right = question.relation
        bounds = {at: each.relation for at, each in enumerate(premises) if each.relation.symbol != "="}
        for premise in (premises[at] for at in way.equations):
            left, right = unfolded(left, premise), unfolded(right, premise)
            bounds = {at: Relation(unfolded(a, premise), s, unfolded(b, premise)) for at, (a, s, b) in bounds.items()}
        link, notes = Relation(left, symbol, right), {}
        for at, bound in bounds.items():
            for bounds[at], letter in () if way.is_coarse else generalised(bound, link):
                notes[at] = f"`{stated(bound)}` holds for each {letter}"
        terms = [side for each in (link, *bounds.values()) for side in each[::2]]
        terms = [rewritten(term, self._with_base) for term in terms]
        terms = [coarse(term) for term in terms] if way.is_coarse else terms
        sorting = Sorting(terms, question.matrices, symbol == "=")
        sides = [sorting.number(term) for term in terms[:2]]
        self.readings = [*question.doubts, *sorting.readings, *["a plain log is to base 2"] * way.is_binary]
        self.readings += [doubt for at in way.equations for doubt in premises[at].doubts]
        terms = flattened([*sides, *(sorting.number(term, sorting.mentions_chance(term)) for term in terms[2:])])
        self.relation = Relation(terms[0], symbol, terms[1])
        stating = zip(bounds.items(), terms[2::2], terms[3::2])
        self.facts = [
            Supposition(Relation(a, bound.symbol, b), at, notes.get(at, ""), is_whole=premises[at].is_whole)
            for (at, bound), a, b in stating
        ]
        self.facts = [each for each in self.facts if each.relation.free & self.relation.free]
        parts = [node for side in terms[:2] for node in nodes(side)]
        # The variables that the link itself takes for integers, and those together with the ones that a fact makes so.
        self._counted = set[str]().union(*map(counted, parts))
        self.whole = self._counted | _made_whole(self.facts)
        self._kinds: dict[str, Kind] = {n.data.name: n.data.kind for t in terms for n in nodes(t) if n.op == "symbol"}
        self._needs = list(dict.fromkeys(need for side in terms[:2] for need in _needs(side)))
        self.guesses = list(dict.fromkeys(self._guesses(parts)))
        for name in sorted(self.relation.free):
            if SIZE in name:
                self.readings.append(_finite(name))
            elif name in self._counted - _made_whole(self.facts) and name in _SELDOM_WHOLE:
                self.readings.append(f"`{name}` is an integer")

    def _with_base(self, term: Expr) -> Expr | None:
        if term.op != "log" or term.args[1] is not E:
            return None
        argument = rewritten(term.args[0], self._with_base)
        return apply("log", argument, TWO) if self.way.is_binary else apply("ln", argument)

    def _guesses(self, parts: list[Expr]) -> Iterator[Supposition]:
        """Each number is positive, and less than 1 if it is taken from 1; unless the text says what it is."""
        signed = {
            name_of(side)
            for left, symbol, right in (each.relation for each in self.facts)
            for side, end, way in ((left, right, "<"), (right, left, ">"))
            if is_piece(side) and end.op in ("num", "neg") and (symbol[0] == way) == (end is ZERO or end.op == "neg")
            if end is not ZERO or symbol[0] == way
        }
        pieces = {name_of(part): part for part in reversed(parts) if is_piece(part)}
        for name, part in sorted(pieces.items()):
            is_number_like = "vector" not in self._kinds.get(name, "") and name in self.relation.free
            if is_number_like and name not in signed and WEIGHT not in name:
                yield Supposition(Relation(part, ">", ZERO), for_all=part.op == "symbol")
        for part in parts:
            is_closed = part.free <= self.relation.free
            if part.op == "sub" and part.args[0] is ONE and is_piece(taken := part.args[1]):
                if name_of(taken) in self.relation.free and name_of(taken) not in self.whole:
                    yield Supposition(Relation(pieces[name_of(taken)], "<", ONE), for_all=taken.op == "symbol")
            elif part.op == "pow" and part.args[1].free and part.args[0].free <= self.relation.free:
                if part.args[0].free and not is_piece(part.args[0]):
                    yield Supposition(Relation(part.args[0], ">", ZERO))
            elif part.op == "div" and is_closed and part.args[1].op == "sub" and self.relation.symbol != "=":
                yield Supposition(Relation(part.args[1], ">", ZERO))
            elif part.op in ("ln", "log") and is_closed and part.free and self.relation.symbol != "=":
                if part.args[0].op in ("var", "mul"):
                    yield Supposition(Relation(part.args[0], ">", ONE))
            elif part.op == "floor" and is_closed and part.free and self.relation.symbol != "=":
                yield Supposition(Relation(part.args[0], ">=", ZERO))
            elif part.op in ("sum", "product") and is_closed and part.args[1].free and part.args[2].op != "oo":
                yield Supposition(Relation(part.args[1], "<=", part.args[2]))

    def claim(self, assumptions: Sequence[Supposition], relation: Relation | None = None) -> Claim:
        """It is made only where both sides have a value."""
        hypotheses = [each.relation for each in assumptions if not each.for_all]
        ranged = {(name_of(each.relation.left), each.relation.symbol) for each in assumptions if each.for_all}
        for need, subject in self._needs:
            if not (subject.op == "symbol" and (name_of(subject), ">") in ranged):
                hypotheses.append(need)
        declarations, whole = [], self._counted | _made_whole(assumptions)
        for name in sorted(self.relation.free.union(*(each.free for each in hypotheses))):
            kind = self._kinds.get(name, "integer" if name in whole or SIZE in name else "real")
            is_size = any(mark in name for mark in (SIZE, WEIGHT, UNIT, NONNEGATIVE)) and "vector" not in kind
            declared = Declaration(name, kind, ZERO if is_size else None, ONE if is_size and UNIT in name else None)
            if (name, ">") in ranged:
                declared = declared._replace(lower=ZERO, lower_open=True)
            if (name, "<") in ranged:
                declared = declared._replace(upper=ONE, upper_open=True)
            for each in list(hypotheses) if is_number(kind) else ():
                if each.left is var(name) and each.right.op == "num" and each.symbol != "!=":
                    declared = _narrowed(declared, each)
                    hypotheses.remove(each)
            declarations.append(declared)
        return Claim(tuple(declarations), tuple(dict.fromkeys(hypotheses)), (relation or self.relation,))


def _made_whole(facts: Iterable[Supposition]) -> set[str]:
    return {each.relation.left.data for each in facts if each.is_whole and each.relation.left.op == "var"}


def _finite(name: str) -> str:
    shown = written(var(name))
    if shown == r"\infty":
        return "each series may be cut off at one common place"
    return f"the range `{shown.removeprefix(chr(92) + '#')}` may be taken as finite"


def _narrowed(declared: Declaration, bound: Relation) -> Declaration:
    end, is_open = bound.right, "=" not in bound.symbol
    if bound.symbol[0] == ">":
        is_tighter = declared.lower is None or (end.data, is_open) > (declared.lower.data, declared.lower_open)
        return declared._replace(lower=end, lower_open=is_open) if is_tighter else declared
    is_tighter = declared.upper is None or (-end.data, is_open) > (-declared.upper.data, declared.upper_open)
    return declared._replace(upper=end, upper_open=is_open) if is_tighter else declared


def _needs(term: Expr) -> Iterator[tuple[Relation, Expr]]:
    """What holds wherever the term has a value, and the part that it is about."""
    op, args = term.op, term.args
    for place, part in enumerate(args):
        for need, subject in _needs(part):
            if place or op not in BINDERS or term.data.name not in need.free:
                yield need, subject
            elif op != "integral" and symbols_in(subject):
                statement = need.statement
                yield asserted(between(term.data, args[1], args[2], statement)), subject
    if op == "div":
        yield from _nonzero(args[1])
    elif op in ("ln", "log", "sqrt") and args[0].free:
        yield Relation(args[0], ">=" if op == "sqrt" else ">", ZERO), args[0]
    elif op == "pow" and args[0].free and not args[1].free:
        is_negative = "neg" in (part.op for part in nodes(args[1]))
        if args[1].op == "div" and args[1].args[0] is ONE and args[1].args[1] is TWO:
            yield Relation(args[0], ">=", ZERO), args[0]
        elif is_negative and args[1].op == "neg" and args[1].args[0].op == "num":
            yield from _nonzero(args[0])
    elif op in ("maximum", "minimum") and args[2].free:
        yield Relation(args[2], ">=", args[1]), args[2]


def _nonzero(term: Expr) -> Iterator[tuple[Relation, Expr]]:
    if term.op in ("mul", "neg") or (term.op in ("div", "pow") and (term.op == "div" or term.args[1] is TWO)):
        for part in term.args if term.op == "mul" else term.args[:1]:
            yield from _nonzero(part)
    elif term.op == "sqrt" and term.free:
        yield Relation(term.args[0], ">", ZERO), term.args[0]
    elif term.free and term.op != "exp":
        yield Relation(term, "!=", ZERO), term
