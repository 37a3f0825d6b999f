"""The strategies in the order tried, each with the goals that it is for. None knows any particular claim.

The first move whose goals are all proved wins. Each move costs some of the depth, which grows from round to round, so
the order only decides among the moves that a round can afford: the cheap and the safe come before the guesses.

A strategy goes by its name, so that its module is loaded only once a goal calls for it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module

from verify.kernel.algebra.polynomial import monomial_expr
from verify.kernel.algebra.signs import EQ, GE, GT
from verify.kernel.functions.table import FUNCTIONS
from verify.search.engine.attempt import Attempt, Strategy

_Test = Callable[[Attempt], bool]


def _always(_: Attempt) -> bool:
    return True


def _one_variable(attempt: Attempt) -> bool:
    return len(attempt.names) == 1


def _several(attempt: Attempt) -> bool:
    return len(attempt.names) > 1


def _integer(attempt: Attempt) -> bool:
    return any(attempt.scope.kinds[name] != "real" for name in attempt.names)


def _facts(attempt: Attempt) -> bool:
    """Whether a hypothesis is more than a rational bound on one variable."""
    return any([monomial_expr(m).op for m in form if m] != ["var"] for form, _ in attempt.scope.facts)


def _related(attempt: Attempt) -> bool:
    return _several(attempt) or _facts(attempt)


def _affording(cost: float, test: _Test = _always) -> _Test:
    """For a strategy whose cheapest move has this cost."""
    return lambda attempt: attempt.depth >= cost and test(attempt)


def _holding(*ops: str) -> _Test:
    return lambda attempt: not attempt.ops.isdisjoint(ops)


_sum, _ranged, _wave = _holding("sum"), _holding("sum", "integral", "product"), _holding("sin", "cos")

# Settle an empty domain, and make the hypotheses few and plain.
_PREPARE = {
    "linear.driven": _related,
    "tidy.without_idle": _always,
    "tidy.contradiction": _always,
    "tidy.hypotheses": _always,
}
# Pass to the normal form, and remove what derivatives cannot see into: opaque terms, cases, sums.
_UNFOLD = {
    "facts.from_table": _holding(*(op for op, function in FUNCTIONS.items() if function.facts)),
    "algebra.normalise": _always,
    "facts.cancel": _facts,
    "facts.subtract_opaque": _facts,
    "sums.congruence": _ranged,
    "pieces.inform": _holding("ln", "pow"),
    "pieces.split": _always,
    "sums.power_signs": _sum,
    "chernoff.series_terms": _sum,
    "gosper.recurrence": _sum,
    "summands.simplify": _sum,
    "gosper.telescope": _sum,
    "sums.sums": _ranged,
}
_EQUATION = {
    "counting.double_induction": _holding("count_indices", "count_support"),
    "algebra.written_product": _always,
    **_PREPARE,
    **_UNFOLD,
    "facts.subtract": _facts,
    "algebra.zero_factor": _always,
    "algebra.logarithms": _always,
    "line.integers": _integer,
    "growth.induction": _affording(0.3, _integer),
    "several.constant_along": _always,
    "algebra.both_ways": _always,
}
_INEQUALITY = {
    # The goal as written, since the normal form would scatter its structure.
    "layers.name_bases": _holding("pow"),
    "constraints.tangent_line": _several,
    "constraints.homogenise": _several,
    **_PREPARE,
    "algebra.written_product": _always,
    "layers.peel": _always,
    "layers.lone_logarithm": _holding("ln"),
    "covers.quick": _always,
    "alike.factor_by_factor": _always,
    "alike.term_by_term": _several,
    "tangents.shared_part": _several,
    "tangents.tangents": _affording(0.4),
    "chernoff.one_term": _affording(0.6, _holding("binomial")),
    "summands.by_tangent": _affording(0.15, _ranged),
    "several.incomplete_gamma": _holding("uppergamma"),
    **_UNFOLD,
    # Algebra, and the hypotheses. These leave smaller goals, and need no derivative.
    "series.telescoping": _affording(0.2, _sum),
    "summands.by_ends": _affording(0.3, _holding("integral")),
    "algebra.product": _always,
    "waves.one_period": _wave,
    "polynomials.in_order": _several,
    "variables.roots": _several,
    "polynomials.complete_square": _several,
    "facts.subtract": _facts,
    "facts.logarithm_of_fact": _holding("ln", "loggamma"),
    "inverses.erfc": _holding("erfcinv"),
    "inverses.lambert": _holding("LambertW"),
    "algebra.logarithms": _always,
    "facts.generalisation": _always,
    "line.rounding": _several,
    "squares.sum_of_squares": _affording(0.8, _several),
    "linear.thorough": _related,
    # Moves that remove a variable at no risk, or answer a sign of trouble: a zero, a factorial, a stuck cover.
    "several.evident_slope": _always,
    "several.linearity": _several,
    "contact.inside": _one_variable,
    "several.contacts": _several,
    "line.integers": _integer,
    "variables.difference": _holding("loggamma"),
    "growth.stirling": _affording(0.2, _holding("loggamma", "polygamma")),
    "contact.taylor": _one_variable,
    "tails.dominant_term": _one_variable,
    "algebra.exponentiate": _holding("ln"),
    "variables.logarithm": _holding("ln"),
    # Guesses from the samples, which may lead to a harder goal.
    "line.descent": _one_variable,
    "algebra.square": _affording(0.25),
    "tidy.forget": _one_variable,
    "line.halves": _affording(0.4, _one_variable),
    "waves.oscillation": _wave,
    "several.monotonicity": _several,
    "growth.induction": _affording(0.3, _integer),
    "several.concavity": _affording(0.3),
    "algebra.regroup": _affording(0.5),
    "several.turning_points": _affording(0.3),
    "variables.others": _affording(0.6),
    # Last resorts, which cost much work or multiply the goals.
    "covers.thorough": _always,
    "algebra.share_out": _affording(0.8),
    "several.regions": _affording(0.5),
}
TABLES = {GE: _INEQUALITY, GT: _INEQUALITY, EQ: _EQUATION}


@cache
def strategy(name: str) -> Strategy:
    module, function = name.split(".")
    found: Strategy = getattr(import_module(f"{__name__}.{module}"), function)
    return found


def strategies_for(attempt: Attempt) -> Iterator[Strategy]:
    if attempt.goal.converges:
        yield strategy("sums.convergence")
    elif attempt.signs in TABLES:
        yield from (strategy(name) for name, is_for in TABLES[attempt.signs].items() if is_for(attempt))
    else:
        yield strategy("algebra.orient")
