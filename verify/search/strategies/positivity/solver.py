"""Linear and semidefinite programs. Clarabel solves them in floating point, and is imported only then."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate
from types import SimpleNamespace
from typing import Any, TypeVar

from flint import fmpq, fmpq_mat

from verify.search.work import Work

Row = TypeVar("Row", bound=Hashable)

_WIDE_BITS = 9
_SWEEPS = 20


def _sparse(columns: Sequence[Mapping[int, float]], height: int) -> SimpleNamespace:
    """What Clarabel reads of SciPy's csc_matrix, whose import would take longer than most proofs."""
    entries = [entry for column in columns for entry in sorted(column.items())]
    return SimpleNamespace(
        shape=(height, len(columns)),
        indptr=[0, *accumulate(map(len, columns))],
        indices=[row for row, _ in entries],
        data=[value for _, value in entries],
        has_canonical_format=True,
    )


def minimise(
    costs: Sequence[float],
    columns: Sequence[Mapping[Row, float]],
    target: Mapping[Row, float],
    blocks: Sequence[int] = (),
    circles: int = 0,
    free: int = 0,
) -> Any:
    """Weights with which the columns add up to the target, or None. They are `x`, and their reduced costs end `z`.

    The last weights are the scaled upper triangles of semidefinite blocks of these sizes. Before them come `circles`
    triples (r, x, y) with r >= sqrt(x^2 + y^2). The first `free` may be anything, and the others are not negative.
    """
    import clarabel

    rows = {row: place for place, row in enumerate(dict.fromkeys(r for part in (target, *columns) for r in part))}
    height, width = len(rows), len(columns)
    matrix = [{rows[r]: c for r, c in column.items()} for column in columns]
    for place, column in enumerate(matrix[free:], height):
        column[place] = -1.0
    plain = width - free - 3 * circles - sum(n * (n + 1) // 2 for n in blocks)
    cones = [clarabel.ZeroConeT(height), clarabel.NonnegativeConeT(plain), *[clarabel.SecondOrderConeT(3)] * circles]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, 50, 1
    Work.done += 50 + sum(map(len, matrix)) // 2 + height**2 // 100 + sum(n**6 for n in blocks) // 10_000
    solver = clarabel.DefaultSolver(
        _sparse([{}] * width, width),
        list(costs),
        _sparse(matrix, height + width - free),
        [*(target.get(row, 0.0) for row in rows), *[0.0] * (width - free)],
        [*cones, *map(clarabel.PSDTriangleConeT, blocks)],
        settings,
    )
    try:
        solution = solver.solve()
    except BaseException as error:
        # A failed factorisation is a panic in Rust, whose class cannot be imported.
        if type(error).__name__ == "PanicException":
            return None
        raise
    return solution if str(solution.status).endswith("Solved") else None


def in_floats(column: Mapping[Row, fmpq]) -> dict[Row, float]:
    """Scaled so that its largest entry is 1 in size."""
    size = max(map(abs, column.values()))
    return {row: float(c / size) for row, c in column.items()}


def row_scales(columns: Sequence[Mapping[Row, fmpq]]) -> dict[Row, fmpq]:
    """Powers of 2 for the rows that make each column's entries alike in size, if they are far from that."""
    sizes = [{row: abs(c.p).bit_length() - c.q.bit_length() for row, c in column.items()} for column in columns]
    if all(max(column.values()) - min(column.values()) < _WIDE_BITS for column in sizes):
        return {}
    shifts = {row: 0.0 for column in sizes for row in column}
    for _ in range(_SWEEPS):
        Work.done += len(sizes) // 2
        for column in sizes:
            mean = sum(size + shifts[row] for row, size in column.items()) / len(column)
            shifts.update({row: (shifts[row] + mean - size) / 2 for row, size in column.items()})
    return {row: fmpq(2) ** round(shift) for row, shift in shifts.items()}


def cone_weights(columns: Sequence[Mapping[Row, fmpq]], target: Mapping[Row, fmpq]) -> dict[int, fmpq] | None:
    """Exact positive weights with which a few of the columns, early ones by choice, add up to the target."""
    # Irregular costs leave one best solution, which is then a vertex.
    costs = [1 + j / len(columns) + j * j * 0.618034 % 0.25 for j in range(len(columns))]
    solution = minimise(costs, list(map(in_floats, columns)), in_floats(target))
    if solution is None:
        return None
    merits = [x / max(z, 1e-300) for x, z in zip(solution.x, solution.z[-len(columns) :])]
    chosen = sorted((j for j, merit in enumerate(merits) if merit > 1e-5), key=lambda j: -merits[j])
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
