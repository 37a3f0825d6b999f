"""Linear programs. HiGHS solves them in floating point, and is imported only then."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

from flint import fmpq, fmpq_mat

from verify.search.work import Work

Row = TypeVar("Row", bound=Hashable)


def in_floats(column: Mapping[Row, fmpq]) -> dict[Row, float]:
    """Scaled so that its largest entry is 1 in size."""
    size = max(map(abs, column.values()))
    return {row: float(c / size) for row, c in column.items()}


def cone_weights(columns: Sequence[Mapping[Row, fmpq]], target: Mapping[Row, fmpq]) -> dict[int, fmpq] | None:
    """Exact positive weights with which a few of the columns, early ones by choice, add up to the target."""
    from scipy.optimize import linprog
    from scipy.sparse import dok_array

    rows = {row: place for place, row in enumerate(dict.fromkeys(r for part in (target, *columns) for r in part))}
    matrix, wanted = dok_array((len(rows), len(columns))), in_floats(target)
    for j, column in enumerate(columns):
        for row, value in in_floats(column).items():
            matrix[rows[row], j] = value
    Work.done += 200 + matrix.nnz
    costs = [1 + j / len(columns) for j in range(len(columns))]
    solution = linprog(costs, A_eq=matrix, b_eq=[wanted.get(row, 0.0) for row in rows], method="highs-ds")
    if not solution.success:
        return None
    chosen = [j for j, x in enumerate(solution.x) if x > 0]
    weights = exact_weights([columns[j] for j in chosen], target)
    if weights is None or any(weight < 0 for weight in weights.values()):
        return None
    return dict(sorted((chosen[j], weight) for j, weight in weights.items()))


def exact_weights(columns: Sequence[Mapping[Row, fmpq]], target: Mapping[Row, fmpq]) -> dict[int, fmpq] | None:
    """The target as a combination of the earliest independent columns."""
    parts = (*columns, target)
    rows = {row: place for place, row in enumerate(dict.fromkeys(r for part in parts for r in part))}
    matrix = fmpq_mat(len(rows), len(parts))
    for j, part in enumerate(parts):
        for row, value in part.items():
            matrix[rows[row], j] = value
    Work.done += len(rows) * len(parts) // 40
    reduced, rank = matrix.rref()
    weights, pivot = {}, 0
    for i in range(rank):
        while not reduced[i, pivot]:
            pivot += 1
        weights[pivot] = reduced[i, len(columns)]
    return None if len(columns) in weights else {j: weight for j, weight in weights.items() if weight}
