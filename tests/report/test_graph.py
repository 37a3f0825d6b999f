import random
from itertools import combinations

import pytest

from verify.report.graph import HEIGHT, WIDTH, lay_out


@pytest.mark.parametrize("seed", range(10))
def test_boxes_never_overlap_and_uses_lie_to_the_left(seed):
    generator = random.Random(seed)
    uses = {str(n): [str(m) for m in range(n) if generator.random() < 0.06] for n in range(40)}
    layout = lay_out(uses)
    for (x, y), (u, v) in combinations(layout.boxes.values(), 2):
        assert abs(x - u) >= WIDTH or abs(y - v) >= HEIGHT
    for name, used in uses.items():
        x, y = layout.boxes[name]
        assert 0 <= x <= layout.width - WIDTH
        assert 0 <= y <= layout.height - HEIGHT
        assert all(layout.boxes[other][0] < x for other in used)


def test_an_implied_edge_and_an_unknown_statement_are_left_out():
    edges = lay_out({"a": ["elsewhere"], "b": ["a"], "c": ["a", "b"]}).edges
    assert {name: len(paths) for name, paths in edges.items()} == {"a": 0, "b": 1, "c": 1}
