"""What a search returns when it settles nothing."""

from __future__ import annotations

from typing import NamedTuple

from verify.kernel.claim import Point


class Stuck(NamedTuple):
    """Where the search stopped and what to try. `fails_at` is the furthest failing point that a threshold search met."""

    region: str
    advice: str
    fails_at: Point | None = None
