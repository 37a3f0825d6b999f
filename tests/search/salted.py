"""Judges certificates with terms in another order: python -m tests.search.salted SALT < CERTIFICATES.

Prints, for each, its verdict or why it was refused, and the normal form of its claim.
"""

import builtins
import json
import sys


def main():
    salt, unsalted = int(sys.argv[1]), hash
    # Terms are sorted by hashes of tuples, so this must come before the first term is made.
    builtins.hash = lambda value: unsalted((salt, value) if type(value) is tuple else value)
    from verify.kernel.judge.verdict import judge
    from verify.kernel.proof import Rejected
    from verify.run.certificate_json import decode

    outcomes = {}
    for name, data in json.load(sys.stdin).items():
        claim, certificate = decode(data)
        try:
            verdict = judge(claim, certificate).verdict.value
        except Rejected as error:
            verdict = str(error)
        outcomes[name] = verdict, normal_form_of(claim)
    json.dump(outcomes, sys.stdout)


def normal_form_of(claim):
    from verify.kernel.algebra.polynomial import write
    from verify.kernel.judge.checker import goals_of
    from verify.kernel.term.expr import ONE

    goal = goals_of(claim.with_constant(ONE) if claim.constant else claim)[-1]
    return repr(write(goal.scope.form(goal.expr)))


if __name__ == "__main__":
    main()
