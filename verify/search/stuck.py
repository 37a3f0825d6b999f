"""What a search returns when it settles nothing."""

from typing import NamedTuple

from verify.kernel.term.claim import Point


class Stuck(NamedTuple):
    """Where the search stopped, and advice. `fails_at` is the furthest failing point met by a threshold hunt."""

    region: str
    advice: str
    fails_at: Point | None = None


NO_POINT = Stuck("the hypotheses", "No point that meets them was found, nor a proof that none does. Simplify them.")
