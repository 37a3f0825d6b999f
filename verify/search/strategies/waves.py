"""Sines and cosines of angles with a long range."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.signs import GE
from verify.kernel.term.core import add, div, mul, power, put, sub
from verify.kernel.term.expr import ONE, PI, TWO, Expr, apply, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import change_variable, generalise, keeping, named, new_name
from verify.search.engine.shapes import outer_nodes

_TURN = mul(TWO, PI)


def oscillation(attempt: Attempt) -> Iterator[Move]:
    """The sine and cosine of an unbounded angle become a point of the unit circle."""
    for node in outer_nodes(attempt.expr):
        if node.op in ("sin", "cos") and not attempt.scope.range_of(node.args[0]).is_bounded():
            yield from attempt.offer(partial(_on_circle, node.args[0]), 0.3)
            return


def one_period(attempt: Attempt) -> Iterator[Move]:
    """A variable that occurs only in angles, on a long range, is taken modulo 2 pi."""
    for name in attempt.names:
        x, span = var(name), attempt.scope.range_of(var(name))
        if attempt.scope.kinds[name] == "real" and not span.hi - span.lo < 20:
            shifted = sub(attempt.expr, put(attempt.expr, name, add(x, _TURN)))
            if not attempt.scope.form(shifted):
                yield from attempt.offer(partial(_modulo_turn, name), 0.1)


def _modulo_turn(name: str, draft: Draft) -> Draft:
    turns, count = div(var(name), _TURN), new_name(draft, "n")
    draft = keeping(draft, lambda kept: name not in kept.expr.free)
    draft = named(draft.then("floor", turns), count, apply("floor", turns), "integer")
    new, whole = new_name(draft, "t"), mul(_TURN, var(count))
    draft = change_variable(draft, name, new, sub(var(name), whole), add(var(new), whole))
    return draft.then("restate").then("normalise", False)


def _on_circle(angle: Expr, draft: Draft) -> Draft:
    waves = [wave for op in ("sin", "cos") if (wave := apply(op, angle)) in outer_nodes(draft.goal.expr)]
    if len(waves) == 2:
        draft = draft.then("have", sub(ONE, add(*(power(wave, TWO) for wave in waves))), GE)
    for wave in waves:
        draft = generalise(draft.then("have", sub(ONE, wave), GE).then("have", add(ONE, wave), GE), wave)
    return draft
