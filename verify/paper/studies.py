"""The tables and pictures of the default run. Each is labelled `computed`, and no proof rests on one."""

from collections.abc import Callable
from functools import partial
from typing import Any

from flint import ctx

from verify.paper import cube_studies, curves, line_studies
from verify.paper.examples import BITS

Computation = Callable[[], dict[str, Any]]


def _precisely(compute: Computation) -> dict[str, Any]:
    with ctx.workprec(BITS):
        return compute()


def _jobs(**computations: Computation) -> dict[str, Computation]:
    return {name: partial(_precisely, compute) for name, compute in computations.items()}


STUDIES = _jobs(
    hermite=cube_studies.hermite_study,
    theta=cube_studies.theta_study,
    weight=cube_studies.weight_study,
    weight_by_brute_force=cube_studies.brute_force_study,
    resilience=cube_studies.resilience_study,
    trunchigh_paper_schedule=line_studies.paper_schedule_study,
    trunchigh_small_tau=line_studies.small_tau_study,
    duality=line_studies.duality_study,
    sign_rate=line_studies.sign_rate_study,
)
CURVES = _jobs(
    theta=curves.theta_curve,
    coefficients=curves.coefficient_curve,
    weight=curves.weight_curve,
    trunchigh=curves.trunchigh_curve,
    sign_rate=curves.sign_rate_curve,
)
