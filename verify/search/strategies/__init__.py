"""The strategies, in the order tried. None knows any particular claim.

The first move whose goals are all proved wins. Each move costs some of the depth, which grows from round to round, so
the order only decides among the moves that a round can afford: the cheap and the safe come before the guesses.
"""

from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import EQ, GE, GT
from verify.search.engine.attempt import Strategy
from verify.search.strategies import (
    algebra,
    alike,
    chains,
    chernoff,
    constraints,
    contact,
    counting,
    covers,
    facts,
    gosper,
    growth,
    inverses,
    layers,
    line,
    linear,
    pieces,
    polynomials,
    series,
    several,
    squares,
    summands,
    sums,
    tails,
    tangents,
    tidy,
    waves,
)

# Settle an empty domain, and make the hypotheses few and plain.
_PREPARE: tuple[Strategy, ...] = (linear.driven, tidy.contradiction, tidy.hypotheses)
# Pass to the normal form, and remove what derivatives cannot see into: opaque terms, cases, sums.
_UNFOLD: tuple[Strategy, ...] = (
    facts.from_table,
    algebra.normalise,
    facts.cancel,
    facts.subtract_opaque,
    facts.rewrite,
    sums.congruence,
    pieces.inform,
    pieces.split,
    sums.power_signs,
    chernoff.series_terms,
    gosper.recurrence,
    summands.simplify,
    gosper.telescope,
    sums.sums,
)
_EQUATION: tuple[Strategy, ...] = (
    counting.double_induction,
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
    # The goal as written, since the normal form would scatter its structure.
    tidy.without_lemmas,
    layers.name_bases,
    chains.follow,
    chains.join,
    constraints.tangent_line,
    constraints.homogenise,
    *_PREPARE,
    algebra.written_product,
    layers.peel,
    layers.lone_logarithm,
    covers.quick,
    alike.factor_by_factor,
    alike.term_by_term,
    tangents.shared_part,
    tangents.tangents,
    chernoff.one_term,
    summands.by_tangent,
    several.incomplete_gamma,
    *_UNFOLD,
    # Algebra, and the hypotheses. These leave smaller goals, and need no derivative.
    series.telescoping,
    summands.by_ends,
    algebra.product,
    waves.one_period,
    polynomials.in_order,
    polynomials.whole_powers,
    polynomials.complete_square,
    facts.subtract,
    facts.logarithm_of_fact,
    algebra.invert_erfc,
    inverses.lambert,
    algebra.logarithms,
    facts.generalisation,
    line.rounding,
    squares.sum_of_squares,
    linear.thorough,
    # Moves that remove a variable at no risk, or answer a sign of trouble: a zero, a factorial, a stuck cover.
    several.evident_slope,
    several.linearity,
    contact.inside,
    several.contacts,
    line.integers,
    growth.difference,
    growth.stirling,
    contact.taylor,
    algebra.square_first,
    tails.dominant_term,
    algebra.exponentiate,
    several.logarithmic_variable,
    # Guesses from the samples, which may lead to a harder goal.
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
    # Last resorts, which cost much work or multiply the goals.
    covers.thorough,
    algebra.share_out,
    several.regions,
)


def strategies_for(goal: Goal) -> tuple[Strategy, ...]:
    if goal.converges:
        return (sums.convergence,)
    return _INEQUALITY if goal.signs in (GE, GT) else _EQUATION if goal.signs == EQ else (algebra.orient,)
