"""The strategies, in the order tried. None knows any particular claim."""

from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import EQ, GE, GT
from verify.search.engine.attempt import Strategy
from verify.search.strategies import (
    algebra,
    alike,
    chains,
    contact,
    covers,
    facts,
    growth,
    line,
    pieces,
    polynomials,
    series,
    several,
    sums,
    tails,
    tangents,
    tidy,
    waves,
)

_PREPARE: tuple[Strategy, ...] = (tidy.contradiction, tidy.hypotheses)
_UNFOLD: tuple[Strategy, ...] = (
    facts.from_table,
    algebra.normalise,
    facts.cancel,
    facts.subtract_opaque,
    facts.rewrite,
    sums.congruence,
    pieces.inform,
    pieces.split,
    sums.sums,
)
_EQUATION: tuple[Strategy, ...] = (
    algebra.written_product,
    chains.follow,
    chains.join,
    *_PREPARE,
    *_UNFOLD,
    facts.subtract,
    algebra.zero_factor,
    algebra.logarithms,
    line.integers,
    growth.induction,
    several.constant_along,
    algebra.both_ways,
)
_INEQUALITY: tuple[Strategy, ...] = (
    tidy.without_lemmas,
    chains.follow,
    chains.join,
    *_PREPARE,
    algebra.written_product,
    covers.quick,
    alike.factor_by_factor,
    tangents.shared_part,
    tangents.tangents,
    *_UNFOLD,
    series.telescoping,
    algebra.product,
    waves.one_period,
    polynomials.in_order,
    polynomials.complete_square,
    facts.subtract,
    facts.logarithm_of_fact,
    algebra.invert_erfc,
    algebra.logarithms,
    facts.generalisation,
    line.rounding,
    several.evident_slope,
    several.linearity,
    contact.inside,
    line.integers,
    growth.stirling,
    contact.taylor,
    algebra.square_first,
    tails.dominant_term,
    algebra.exponentiate,
    several.logarithmic_variable,
    line.descent,
    algebra.square,
    tidy.forget,
    line.halves,
    waves.oscillation,
    several.monotonicity,
    growth.induction,
    several.concavity,
    algebra.regroup,
    several.turning_points,
    several.other_variables,
    covers.thorough,
    algebra.share_out,
    several.regions,
)


def strategies_for(goal: Goal) -> tuple[Strategy, ...]:
    if goal.converges:
        return (sums.convergence,)
    return _INEQUALITY if goal.signs in (GE, GT) else _EQUATION if goal.signs == EQ else (algebra.orient,)
