"""Opaque terms: symbols whose names are the author's notation, with a slot for each argument."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, reduce

from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import BINDERS, ONE, E, Expr, Kind, Variable, apply, nodes, substitute, var
from verify.language.printers.text import to_text

SLOT = "•"
# What follows this in a name tells it from others, and is not shown.
HIDDEN = "‹"
# A name that holds this stands for no one number: an O, an infinity, or dots.
VAGUE = HIDDEN + "vague"
# A name that holds this is the number of members of a set, which is taken to be finite.
SIZE = HIDDEN + "size"
# Likewise the weight that a measure gives to a member.
WEIGHT = HIDDEN + "weight"
# These have a second argument, which names their law.
CHANCE = ("mean", "probability", "variance")


def piece(name: str, arguments: Iterable[Expr] = (), kind: Kind = "function") -> Expr:
    given = tuple(arguments)
    if not given and kind == "function":
        return var(name)
    return Expr("symbol", given, Variable(f"{name}{HIDDEN}{len(given)}" if given else name, kind))


def sealed(term: Expr, bound: Iterable[str], mark: str = "") -> Expr:
    """The term as one piece, which shows only its dependence on the bound variables."""
    indices = sorted(term.free & {*bound})
    pattern = substitute(term, {name: var(f"{SLOT}{place}") for place, name in enumerate(indices)})
    text = written(pattern)
    text = f"({text})" if term.op in ("add", "sub", "mul", "div", "neg", "pow") else text
    return piece(f"{text}{HIDDEN}{pattern.order}{VAGUE * is_vague(term)}{mark}", map(var, indices))


def name_of(term: Expr) -> str:
    return str(term.data if term.op == "var" else term.data.name)


def is_piece(term: Expr) -> bool:
    return term.op in ("var", "symbol")


def is_vague(term: Expr) -> bool:
    return any(VAGUE in name for name in term.free)


def rewritten(term: Expr, change: Callable[[Expr], Expr | None]) -> Expr:
    """With each outermost part replaced for which `change` gives something."""
    if (changed := change(term)) is not None:
        return changed
    return Expr(term.op, tuple(rewritten(part, change) for part in term.args), term.data) if term.args else term


def factors_of(term: Expr) -> list[Expr]:
    return [each for part in term.args for each in factors_of(part)] if term.op == "mul" else [term]


def product_of(factors: Iterable[Expr]) -> Expr:
    return reduce(lambda a, b: apply("mul", a, b), [each for each in factors if each is not ONE] or [ONE])


def bound_in(*terms: Expr) -> frozenset[str]:
    return frozenset(node.data.name for term in terms for node in nodes(term) if node.op in BINDERS)


def has_plain_log(relation: Relation) -> bool:
    return any(node.op == "log" and node.args[1] is E for side in relation[::2] for node in nodes(side))


def counted(node: Expr) -> Iterable[str]:
    """The variables that the node takes for integers."""
    pending = list(node.args[1:] if node.op in BINDERS and node.op != "integral" else ())
    for part in pending + list(node.args if node.op in ("factorial", "binomial") else ()):
        yield from _in_polynomial(part)


def _in_polynomial(term: Expr) -> Iterator[str]:
    if term.op == "var":
        yield term.data
    for part in term.args if term.op in ("add", "sub", "neg", "mul") else ():
        yield from _in_polynomial(part)


@lru_cache(maxsize=1 << 12)
def written(term: Expr) -> str:
    """As text, with each piece in the author's notation."""

    def plain(part: Expr) -> Expr | None:
        if part.op in BINDERS:
            name = part.data.name.partition(HIDDEN)[0] or "k"
            parts = tuple(rewritten(each, plain) for each in part.args)
            return Expr(part.op, parts, part.data._replace(name=name))
        if part.op in CHANCE and part.args[1:]:
            return var(f"{written(Expr(part.op, part.args[:1]))}{written(part.args[1])}")
        if part.op == "transpose":
            inside = written(part.args[0])
            return var(f"{inside}^T" if is_piece(part.args[0]) else f"({inside})^T")
        if part.op == "log" and part.args[1].op == "e":
            return var(f"log({written(part.args[0])})")
        if part.op == "norm" and part.args[1].op == "var":
            return var(f"norm({written(part.args[0])}, {written(part.args[1])})")
        if not is_piece(part):
            return None
        texts = [written(each).replace(" ", "") for each in part.args]
        rest = iter(texts)

        def filled(slot: re.Match[str]) -> str:
            return (texts[int(slot[1])] if int(slot[1]) < len(texts) else slot[0]) if slot[1] else next(rest, SLOT)

        return var(re.sub(SLOT + r"(\d?)", filled, name_of(part).partition(HIDDEN)[0]) or " ")

    return to_text(rewritten(term, plain)).replace(r"{\cdot}", "*").strip()


def stated(relation: Relation) -> str:
    if relation.is_statement:
        return written(relation.left)
    return f"{written(relation.left)} {relation.symbol} {written(relation.right)}"


def letters_of(name: str) -> list[str]:
    """Those that are written inside the name of a piece, other than in a slot."""
    return re.findall(r"\\[A-Za-z]+|[A-Za-z]", re.sub(r"\\mathrm\{\w\w+\}", "", name.partition(HIDDEN)[0]))


@lru_cache(maxsize=1 << 12)
def unknowns(term: Expr) -> frozenset[str]:
    """The pieces that it does arithmetic on, without those that are only their arguments."""
    if is_piece(term):
        return frozenset((name_of(term),))
    found = frozenset[str]().union(*map(unknowns, term.args))
    return found & term.free
