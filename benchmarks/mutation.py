"""Take out each guard of the rules and the judge in turn, and see that a test fails: python benchmarks/mutation.py.

A guard is a refusal, a side condition, or one clause of either. Each mutant runs in a forked process, on just the tests
that reach its line. Exits 1 if one survives that `EQUIVALENT` does not explain. Name files to mutate only those.
"""

import ast
import inspect
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

import pytest

ROOT = Path(__file__).resolve().parent.parent
GUARDED = (
    "verify/kernel/rules/*.py",
    "verify/kernel/judge/*.py",
    "verify/kernel/algebra/equality.py",
    "verify/run/certificate_json.py",
)
TESTS = (
    "rules",
    "side_conditions",
    "symbols",
    "symbol_rules",
    "symbol_points",
    "checker",
    "equality",
    "certificate_json",
    "verdict",
    "ledger",
)
# The tests that try changes at random assert no reason, so they may not take the credit.
ASSERTING_REASONS = "not random_change and not random_damage and not nearby"
SECONDS = 60
# Calls that refuse, that list side conditions, and that pass their first argument on if it has the right shape.
REFUSING = ("insist", "free_of", "valid_", "require_", "_require_", "_check_", "check_")
LISTING = ("requirements", "needs", "_in_order")
PASSING = ("_typed", "_optional", "_one_of")

# Mutants that cannot change what is accepted, each with the reason.
SHORT_CUT = "a short cut: the clause beside it accepts the same, more slowly"
EQUIVALENT = {
    "equality.stands_for: new is old": SHORT_CUT,
    "equality.stands_for: node in parts": SHORT_CUT,
    "checker._implies: (new, signs) in scope.hypotheses": SHORT_CUT,
    "equality._alike: new.op in ('add', 'mul', *STATEMENTS)": "saves work: these have a value in any case",
    "thresholds._at_most: truth != 'unknown'": "saves work: the logarithms compare as the thresholds do",
    "thresholds._at_most: high.op == 'exp' and compare_at(Relation(low, '<=', ZERO), {}).truth == 'holds'": (
        "without it both thresholds are kept, which is safe; evaluation decides every such pair that was tried"
    ),
    "thresholds._at_most: high.op == 'exp'": "otherwise the lower one is an exponential, and never at most 0",
    "algebra.evident: found is None": SHORT_CUT,
    "algebra.evident: form is found": SHORT_CUT,
    "analysis.cover: condition in own": SHORT_CUT,
    "analysis.monotone: start is None": "for the type checker: an earlier guard gives by_limit when there is no start",
    "sums.exchange: node": "the two sums have the same terms, so one has a value just where the other has",
    "sums.exchange: swapped": "the two sums have the same terms, so one has a value just where the other has",
    "chance._family: member.op == 'symbol'": "no other node has a measurable variable for its data",
    "chance._family: member.data.kind == 'measurable'": "a family is only compared with measurable symbols",
    "points._undecided: op == 'forall'": "the only other statement is `finite`, which a point has made true",
    "points._undecided: [statement]": "the conclusion's own goals are then left, and they imply the statement",
    "points._factorise: count > MOST_CASES": "a limit on work: counting more outcomes gives the right answer",
    "verdict.judge: claim.large is not None": "for the type checker: None is no variable, so it never matters",
    "verdict.failure_at: index is None": "for the type checker: a failure always has an index",
    "verdict.failure_at: 'a side has no value'": "for the type checker: a missing value always has a reason",
    "verdict._starts_range: end.free": "an end with a variable is neither the constant threshold nor comparable to it",
}


class Mutant(NamedTuple):
    path: Path
    function: str
    line: int
    name: str
    old: ast.AST
    new: ast.AST


def _without(items: list[Any], place: int) -> list[Any]:
    return items[:place] + items[place + 1 :]


def _weakenings(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST, ast.AST]]:
    """(what is taken out, the node that holds it, that node without it)."""
    if isinstance(node, ast.If):
        yield node.test, node.test, ast.Constant(False)
    elif isinstance(node, ast.BoolOp):
        for place, clause in enumerate(node.values):
            rest = _without(node.values, place)
            yield clause, node, ast.BoolOp(node.op, rest) if len(rest) > 1 else rest[0]
    elif isinstance(node, ast.Call):
        name = ast.unparse(node.func)
        if name.startswith(REFUSING) or name in LISTING:
            yield node, node, ast.List([], ast.Load())
        elif name in PASSING:
            yield node, node, node.args[0]
        elif isinstance(node.func, ast.Attribute) and node.func.attr == "release":
            yield node, node, node.func.value
        first = {"valid_signs": 0, "free_of": 1, "require_whole": 1, "requirements": 1}.get(name, len(node.args))
        for place in range(first, len(node.args)) if len(node.args) > first + 1 else ():
            yield node.args[place], node, ast.Call(node.func, _without(node.args, place), node.keywords)
        for place, keyword in enumerate(node.keywords if name == "requirements" else ()):
            yield keyword, node, ast.Call(node.func, node.args, _without(node.keywords, place))


def mutants_of(path: Path, tree: ast.Module) -> Iterator[Mutant]:
    holders = [("", tree), *((f"{each.name}.", each) for each in tree.body if isinstance(each, ast.ClassDef))]
    for prefix, holder in holders:
        for function in (each for each in holder.body if isinstance(each, ast.FunctionDef)):
            for part, old, new in (each for node in ast.walk(function) for each in _weakenings(node)):
                name = f"{path.stem}.{prefix}{function.name}: {ast.unparse(part)}"
                yield Mutant(path, prefix + function.name, getattr(old, "lineno", 0), name, old, new)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def install(mutant: Mutant, tree: ast.Module) -> None:
    """Change the function's code in place, so that every module that imported it sees the change."""

    class Replace(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return mutant.new if node is mutant.old else self.generic_visit(node)

    compiled = compile(ast.fix_missing_locations(Replace().visit(tree)), mutant.path, "exec")
    module = import_module(".".join(mutant.path.relative_to(ROOT).with_suffix("").parts))
    function = attrgetter(mutant.function)(module)
    if hasattr(function, "cache_clear"):
        function.cache_clear()
    function = inspect.unwrap(function.fget if isinstance(function, property) else function)
    function.__code__ = next(code for code in _codes(compiled) if code.co_qualname == mutant.function)


class MutationRun:
    """A pytest plugin that runs the tests once to see what each reaches, and then again for each mutant."""

    def __init__(self, paths: list[Path]) -> None:
        self.trees = {path: ast.parse(path.read_text(encoding="utf-8")) for path in paths}
        self.reaching: dict[tuple[str, int], dict[pytest.Item, None]] = defaultdict(dict)
        self.seconds: dict[str, float] = defaultdict(float)
        self.count, self.survivors = 0, list[Mutant]()
        self.is_mutant = False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.seconds[report.nodeid] += report.duration

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Any:
        try:
            return (yield)
        except BaseException:
            if self.is_mutant:
                os._exit(1)
            raise

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for item in session.items:
            self._trace(item)
        if not session.testsfailed:
            mutants = [mutant for path, tree in self.trees.items() for mutant in mutants_of(path, tree)]
            self.count, self.survivors = len(mutants), list(filter(self._survives, mutants))
        return True

    def _trace(self, item: pytest.Item) -> None:
        files = set(map(str, self.trees))

        def note(frame: FrameType, *_: Any) -> Any:
            if frame.f_code.co_filename not in files:
                return None
            self.reaching[frame.f_code.co_filename, frame.f_lineno][item] = None
            return note

        sys.settrace(note)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        sys.settrace(None)

    def _survives(self, mutant: Mutant) -> bool:
        if child := os.fork():
            return os.waitpid(child, 0)[1] == 0
        self.is_mutant = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        install(mutant, self.trees[mutant.path])
        signal.alarm(SECONDS)
        for item in sorted(self.reaching[str(mutant.path), mutant.line], key=lambda item: self.seconds[item.nodeid]):
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        os._exit(0)


def main() -> int:
    paths = [Path(name).resolve() for name in sys.argv[1:]]
    run = MutationRun(paths or sorted(path for pattern in GUARDED for path in ROOT.glob(pattern)))
    tests = [str(path) for name in TESTS for path in ROOT.glob(f"tests/*/test_{name}.py")]
    if status := pytest.main(["-q", "-s", "-p", "no:cacheprovider", "-k", ASSERTING_REASONS, *tests], [run]):
        return status
    for mutant in run.survivors:
        print(f"{mutant.path.name}:{mutant.line} {mutant.name}\n    {EQUIVALENT.get(mutant.name, 'UNEXPLAINED')}")
    unexplained = sum(mutant.name not in EQUIVALENT for mutant in run.survivors)
    print(f"{run.count} mutants, {len(run.survivors)} survivors, {unexplained} unexplained")
    return int(unexplained > 0)


if __name__ == "__main__":
    sys.exit(main())
