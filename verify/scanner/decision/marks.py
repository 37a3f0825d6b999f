"""Writes a link's reading as the clauses of a mark, with which `check` reads the same claim."""

from __future__ import annotations

import re
from itertools import count

from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import BINDERS, Expr, Variable, fresh_name, nodes, var
from verify.language.names import GREEK
from verify.language.printers.text import to_text
from verify.scanner.pieces import HIDDEN, SIZE, SLOT, WEIGHT, is_piece, name_of, rewritten


def mark_for(claim: Claim) -> str:
    """Empty if the claim has a sum over a set or the like, which a mark cannot name."""
    if any(
        SIZE in each.name or WEIGHT in each.name or re.search(SLOT + r"\d", each.name) for each in claim.declarations
    ):
        return ""
    shown = {each.name: each.name.partition(HIDDEN)[0] for each in claim.declarations}
    letters = {name: text.removeprefix("\\") for name, text in shown.items() if _is_letter(text)}
    sides = (side for each in (*claim.hypotheses, *claim.relations) for side in each[::2])
    parts = [node for side in sides for node in nodes(side)]
    indices = {node.data.name: re.sub(r"\\|‹.*", "", node.data.name) for node in parts if node.op in BINDERS}
    names, reads = letters | indices, []
    for name in (name for name in shown if name not in letters):
        stem = next(iter(re.findall(r"[A-Za-z]+", re.sub(r"\\\w+\{", "", shown[name]))), "a")
        names[name] = fresh_name(stem, {stem, *names.values()})
        numbers = count(1)
        pattern = re.sub(SLOT, lambda _: f"#{next(numbers)}", shown[name])  # noqa: B023
        arguments = ", ".join(f"#{place}" for place in range(1, next(numbers)))
        reads.append(f"read ${pattern}$ as {names[name]}" + (arguments and f"({arguments})"))
    if len({names[name] for name in shown}) < len(shown):
        return ""

    def renamed(part: Expr) -> Expr | None:
        if part.op == "var":
            return var(names[part.data])
        if not (is_piece(part) or part.op in BINDERS):
            return None
        arguments = tuple(rewritten(each, renamed) for each in part.args)
        return Expr(part.op, arguments, Variable(names[name_of(part)], part.data.kind))

    declared = ", ".join(to_text(each._replace(name=names[each.name])) for each in claim.declarations)
    hypotheses = (Relation(rewritten(a, renamed), symbol, rewritten(b, renamed)) for a, symbol, b in claim.hypotheses)
    given = [f"given {to_text(each, names.values())}" for each in hypotheses]
    return "; ".join(filter(None, [declared, *reads, *given])) or 'note "no variables"'


def _is_letter(text: str) -> bool:
    return text[1:] in GREEK if text.startswith("\\") else len(text) == 1 and text.isalpha()
