"""The computations of the default run. Each is labelled `computed`, and no proof rests on one."""

from __future__ import annotations

from collections.abc import Callable

from verify.paper import cube_studies, line_studies
from verify.paper.table import Study

STUDIES: dict[str, Callable[[], Study]] = {
    "hermite": cube_studies.hermite_study,
    "theta": cube_studies.theta_study,
    "weight": cube_studies.weight_study,
    "weight_by_brute_force": cube_studies.brute_force_study,
    "resilience": cube_studies.resilience_study,
    "trunchigh_paper_schedule": line_studies.paper_schedule_study,
    "trunchigh_small_tau": line_studies.small_tau_study,
    "duality": line_studies.duality_study,
    "sign_rate": line_studies.sign_rate_study,
}
