"""Time the product against its targets: python benchmarks/run.py [NAME...]. Use an idle machine with two cores."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
SCRATCH = tempfile.TemporaryDirectory()
REPORTS = Path(SCRATCH.name, "reports")
RELEASED = "0e5c960"
# Both versions run from cached bytecode, as installed ones do.
ENVIRONMENT = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path(SCRATCH.name, "bytecode"))}
PROVE = ("-m", "verify", "prove", "ln(x) <= x - 1", "--for", "x > 0")


def report(what: str, measured: str, target: str) -> None:
    print(f"{what:<46}{measured:>24}   target: {target}", flush=True)


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def python(*words: object, checkout: Path = ROOT) -> float:
    command = [sys.executable, *map(str, words)]
    seconds, done = timed(subprocess.run, command, cwd=checkout, env=ENVIRONMENT, capture_output=True)
    if b"Traceback" in done.stderr:
        sys.exit(done.stderr.decode())
    if done.returncode:
        print(f"(exit status {done.returncode} from {' '.join(map(str, words))})")
    return seconds


def warm_up(checkout: Path) -> Path:
    python("-m", "compileall", "-q", "verify", checkout=checkout)
    python(
        "-m",
        "verify",
        "check",
        "tests/run/lemma1.proof",
        "--out",
        tempfile.mkdtemp(dir=SCRATCH.name),
        checkout=checkout,
    )
    return checkout


@cache
def released() -> Path:
    archive = subprocess.run(["git", "archive", RELEASED], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(checkout := Path(SCRATCH.name, "released"), filter="data")
    return warm_up(checkout)


def against_released(what: str, target: str, rounds: int, *words: object) -> None:
    """The two take turns, so that a change in the machine's load falls on both."""
    pairs = [(python(*words, checkout=released()), python(*words)) for _ in range(rounds)]
    old, new = map(statistics.median, zip(*pairs))
    report(f"{what}, over the released commit's time", f"{new:.3g} / {old:.3g} s = {new / old:.2f}", target)


@cache
def time_of_all() -> float:
    return python("-m", "verify", "all", "--out", REPORTS, "--jobs", 2)


def whole_paper() -> None:
    report("all", f"{time_of_all():.1f} s", "45 s")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / unit
    report("all: its largest process, times three", f"{3 * largest:.0f} MB", "1,000 MB")


def second_run() -> None:
    first, second = time_of_all(), python("-m", "verify", "all", "--out", REPORTS, "--jobs", 2)
    report("a second all, over the first", f"{second:.3g} / {first:.3g} s = {second / first:.2f}", "0.25")


def released_proofs() -> None:
    against_released(
        "check", "0.7", 2, "-m", "verify", "check", *sorted(released().glob("proofs/*.proof")), "--jobs", 2
    )


def replay() -> None:
    whole = time_of_all()
    report("replay, as a share of all", f"{python('-m', 'verify', 'replay', REPORTS, '--jobs', 2) / whole:.2f}", "0.33")


def startup() -> None:
    alone = statistics.median(python("-c", "import flint") for _ in range(9))
    report("python with flint alone", f"{alone:.3f} s", "none")
    against_released("prove", "1", 21, *PROVE)


def evaluation() -> None:
    """Each of the paper's formulas that has a variable and no sum, integral or count, at points of its grid."""
    from benchmarks.to_sympy import to_sympy
    from verify.crosscheck.floats import crosscheck
    from verify.kernel.functions.lowering import lower
    from verify.kernel.point.values import compare_at
    from verify.kernel.term.expr import BINDERS, nodes
    from verify.run.jobs import FLOAT_SAMPLES, GRID_POINTS
    from verify.run.sources import read_sources
    from verify.search.grid.check import check_grid

    def is_plain(claim) -> bool:
        parts = [node for each in claim.relations for side in (each.left, each.right) for node in nodes(lower(side))]
        return bool(claim.declarations) and not any(node.op in BINDERS or "count" in node.op for node in parts)

    def is_modest(point) -> bool:
        """SymPy expands powers of rationals exactly, and would not finish at the grid's far points."""
        return all(lower(value).op == "num" and lower(value).data.height_bits() <= 7 for value in point.values())

    def evalf(side, values):
        return side.subs(values).evalf(20)

    versions = [step.amended or step.printed for step in read_sources().steps.values()]
    claims = [
        each.claim for each in versions if each and not each.large and each.claim.is_scalar and is_plain(each.claim)
    ]
    exact = symbolic = on_grids = floating = 0.0
    grid_points = float_samples = 0
    for claim in claims:
        grid_seconds, grid = timed(check_grid, claim, {}, GRID_POINTS)
        float_seconds, floats = timed(crosscheck, claim, FLOAT_SAMPLES, 0, False)
        points = list(filter(is_modest, grid.held))[:10]
        if not points or not floats.evaluated:
            continue
        on_grids, grid_points = on_grids + grid_seconds, grid_points + len(grid.held)
        floating, float_samples = floating + float_seconds, float_samples + floats.evaluated
        for relation in claim.relations:
            sides = [to_sympy(relation.left), to_sympy(relation.right)]
            for point in points:
                values = {symbol: to_sympy(point[symbol.name]) for side in sides for symbol in side.free_symbols}
                symbolic += sum(timed(evalf, side, values)[0] for side in sides)
                exact += timed(compare_at, relation, point)[0]
    report("rigorous against SymPy, at the same points", f"{symbolic / exact:.1f} times", "15")
    report(
        "a float sample against a grid point", f"{on_grids / grid_points / (floating / float_samples):.1f} times", "30"
    )


def theta_digits() -> None:
    seconds = python("-m", "verify", "theta", "10^100", "--digits", 10_000)
    report("theta to 10,000 digits", f"{seconds:.2f} s", "1 s")


def scaling() -> None:
    def check(count: int) -> float:
        path = Path(SCRATCH.name, f"lemma{count}.proof")
        steps = "".join(f"step s{index}: {index}*x <= exp(x) + {index}*x^2 + {index}\n" for index in range(count))
        path.write_text(f'lemma {count} "Many steps"\nfor x >= 0\n{steps}')
        return python("-m", "verify", "check", path, "--out", path.with_suffix(""), "--jobs", 2)

    report("1,000 steps against 100", f"{check(1000) / check(100):.1f} times", "about 10")


def scanning() -> None:
    shapes = (
        r"(a_t + K b)^2 &= a_t^2 + 2 \cdot K a_t b + K^2 b^2 \\ &\ge 4 \cdot K a_t b",
        r"\sum_{i=1}^n (K u_i + v_i) &= K \sum_{i=1}^n u_i + \sum_{i=1}^n v_i \\ &\le R_n",
        r"\|x - K y\|_2^2 &= \|x\|_2^2 - 2 \cdot K \langle x, y \rangle + K^2 \|y\|_2^2",
        r"\mathbb{E}[K X + Y] &= K \mathbb{E}[X] + \mathbb{E}[Y] \\ &\le K + \delta",
        r"e^{-K \delta} &\ge 1 - K \delta",
    )

    def scan(count: int, edit: str = "") -> float:
        rows = (shapes[index % len(shapes)].replace("K", str(index + 2)) for index in range(count))
        text = "".join(f"Let $\\delta \\in (0, 1)$. Then\n\\begin{{align}}\n{row}\n\\end{{align}}\n\n" for row in rows)
        (path := Path(SCRATCH.name, f"thesis{count}.tex")).write_text(edit + text)
        return python("-m", "verify", "scan", path, "--out", path.with_suffix(""), "--jobs", 2)

    report("scan, 100 displays", f"{(short := scan(100)):.1f} s", "30 s")
    report("3,000 displays against 100", f"{(long := scan(3000)) / short:.1f} times", "at most 30")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    report("three times its largest process", f"{3 * peak:.0f} MB", "2,000 MB")
    edit = "\\[ (a + 1)^2 > 2a \\]\n"
    report("after a one-line edit", f"{scan(3000, edit) / long:.2f} of the first", "0.10")


BENCHMARKS = {
    "all": whole_paper,
    "again": second_run,
    "check": released_proofs,
    "replay": replay,
    "startup": startup,
    "evaluation": evaluation,
    "theta": theta_digits,
    "scaling": scaling,
    "scan": scanning,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {min(unknown)}")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with SCRATCH:
        warm_up(ROOT)
        python("-c", "import verify.paper.studies")
        for name in names:
            BENCHMARKS[name]()
