"""What the search hands in about a claim. `verdict.judge` decides what it shows."""

from typing import Literal, NamedTuple

from verify.kernel.proof import Proof
from verify.kernel.term.claim import Point
from verify.kernel.term.expr import Expr

CertificateKind = Literal["proof", "counterexample", "no value", "empty", "threshold", "points", "curve"]


class Certificate(NamedTuple):
    """Evidence about one claim.

    proof            `proof` of the claim, and a `point` of its domain; with no variables, evaluation will do
    counterexample   a `point` where it fails
    no value         a `point` where it has no value
    empty            `proof` that no point meets its conditions
    threshold        `proof` and `point` for `variable` >= `threshold`, and perhaps a failing point `below`
    points           `points` where it holds
    curve            a `point` that moves with a parameter, and `proof` that it fails for every constant or threshold

    A proof of a claim "for some C" gives the `constant`. Where evaluation cannot show that `point` meets a condition,
    such as a `for all`, `meets` proves it.
    """

    kind: CertificateKind
    proof: Proof | None = None
    point: Point | None = None
    variable: str | None = None
    threshold: Expr | None = None
    below: Point | None = None
    points: tuple[Point, ...] = ()
    constant: Expr | None = None
    meets: Proof | None = None
