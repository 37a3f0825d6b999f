"""A certificate does not depend on the order in which the kernel keeps terms."""

import json
import subprocess
import sys

import pytest

from benchmarks.prover import ROOT
from tests.search.salted import normal_form_of
from tests.search.test_methods import EFFORT, PROBLEMS, claim_of
from verify.run.certificate_json import encode
from verify.search.settle import settle

TRUE = [name for name, each in PROBLEMS.items() if each.get("quick") and each["expect"] == "proved"]
CLAIMS = {name: claim_of(PROBLEMS[name]) for name in TRUE[::3] if "in" not in PROBLEMS[name]}


@pytest.fixture(scope="module")
def certificates():
    return json.dumps({name: encode(claim, settle(claim, effort=EFFORT)) for name, claim in CLAIMS.items()})


@pytest.mark.parametrize("salt", ["1", "2"])
def test_every_certificate_passes_with_the_order_of_terms_salted(certificates, salt):
    command = [sys.executable, "-m", "tests.search.salted", salt]
    ran = subprocess.run(command, input=certificates, cwd=ROOT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    outcomes = json.loads(ran.stdout)
    assert {name: verdict for name, (verdict, _) in outcomes.items()} == dict.fromkeys(CLAIMS, "proved")
    reordered = [name for name, (_, form) in outcomes.items() if form != normal_form_of(CLAIMS[name])]
    assert len(reordered) > len(CLAIMS) / 3
