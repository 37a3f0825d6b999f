"""Run the problems of benchmarks/problems as whole commands, with no hints: python benchmarks/prover.py [GROUP...].

Exits 1 on a wrong verdict or a crash. A problem that is left open is listed, and is not an error.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PROBLEMS = ROOT / "benchmarks" / "problems"
SETTLED = ("proved", "refuted", "undefined", "vacuous")
GRACE_SECONDS = 10
# A real threshold is printed with 15 digits, rounded up, and is expected with 20.
ROUNDING = Fraction(1, 10**13)

Problem = dict[str, Any]
Outcome = Literal["settled", "open", "wrong", "crashed"]


class Result(NamedTuple):
    outcome: Outcome
    seconds: float


def groups() -> dict[str, list[Problem]]:
    return {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in sorted(PROBLEMS.glob("*.json"))}


def grade(problem: Problem, verdict: str, threshold: str | None, least: bool) -> Outcome:
    if verdict not in SETTLED:
        return "open"
    if verdict != problem["expect"]:
        return "wrong"
    if "in" not in problem:
        return "settled"
    if threshold is None:
        return "wrong" if least else "open"
    expected = Fraction(problem["threshold"])
    excess = Fraction(threshold) - expected
    slack = 0 if problem["threshold"].isdigit() else ROUNDING * abs(expected)
    if excess < -slack / 10**5 or (least and excess > slack):
        return "wrong"
    return "settled" if least else "open"


def run(problem: Problem, timeout: int) -> Result:
    words = ["threshold", f"--in={problem['in']}"] if "in" in problem else ["prove"]
    words += [f"--{option}={text}" for option in ("for", "assume") for text in problem.get(option, ())]
    command = [sys.executable, "-m", "verify", *words, f"--timeout={timeout}", "--json", problem["claim"]]
    start = time.perf_counter()
    outcome: Outcome
    try:
        answer = json.loads(
            subprocess.run(command, cwd=ROOT, capture_output=True, timeout=timeout + GRACE_SECONDS).stdout
        )
        outcome = grade(problem, answer["verdict"], answer.get("threshold"), bool(answer.get("least")))
    except (subprocess.TimeoutExpired, json.JSONDecodeError, KeyError):
        outcome = "crashed"
    return Result(outcome, time.perf_counter() - start)


def report(name: str, results: list[Result], remark: str = "") -> None:
    times = [result.seconds for result in results if result.outcome == "settled"]
    median = f"{statistics.median(times):.2f} s" if times else "none"
    print(f"{name:<20}{len(times):>4} of {len(results):<4} median {median}   {remark}".rstrip(), flush=True)


def main() -> int:
    known = groups()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"default: all of {', '.join(known)}")
    parser.add_argument("--timeout", type=int, default=20, help="seconds for one problem")
    options = parser.parse_args()
    if unknown := [name for name in options.groups if name not in known]:
        parser.error(f"no such group: {', '.join(unknown)}")
    everything: list[Result] = []
    for name in options.groups or known:
        results = {problem["id"]: run(problem, options.timeout) for problem in known[name]}
        rest = [f"{key} ({result.outcome})" for key, result in results.items() if result.outcome != "settled"]
        report(name, list(results.values()), ", ".join(rest))
        everything += results.values()
    report("total", everything)
    return int(any(result.outcome in ("wrong", "crashed") for result in everything))


if __name__ == "__main__":
    sys.exit(main())
