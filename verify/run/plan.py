"""What there is to settle, and in what order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from graphlib import CycleError, TopologicalSorter

from verify.errors import InputError
from verify.kernel.judge.verdict import Finding
from verify.kernel.term.claim import Claim
from verify.language.statement import Statement, Step, Version
from verify.run.pool import Pool


@dataclass(frozen=True)
class Reading:
    """One version of one step. The version that other steps use, the amended one if any, has the step's id as key."""

    key: str
    step: Step
    version: Version

    @property
    def is_final(self) -> bool:
        return self.key == self.step.id

    @property
    def is_trusted(self) -> bool:
        """Whether it is cited or assumed: hunted for a witness, but not proved."""
        return self.is_final and is_trusted(self.step)

    @property
    def is_foreseen(self) -> bool:
        """Whether the claim that it will establish, if any, is known before its search."""
        return (self.version.large, self.version.claim.constant, self.version.in_force) == (None, None, None)


# It is given a reading, the claims that it may use, and a function to call with its finding.
Start = Callable[[Reading, Mapping[str, Claim], Callable[[Finding], None]], None]


def is_trusted(step: Step) -> bool:
    return step.printed is None or step.role == "cited" or step.assumed is not None


def printed_key(step: Step) -> str:
    if step.printed is None:
        changed = has_additions(step) or (step.erratum is not None and step.erratum.kind != "typo")
    else:
        changed = bool(step.added_words) or step.amended not in (None, step.printed)
    return f"{step.id} as printed" if changed else step.id


def has_additions(step: Step) -> bool:
    return bool(step.added or step.added_large or step.added_words)


def deciding_steps(statement: Statement) -> list[Step]:
    """The steps whose verdicts make the statement's: its claims, or failing those whatever it holds."""
    claims = [step for step in statement.steps if step.role == "claim"]
    if claims or statement.kind == "definition":
        return claims
    return [step for step in statement.steps if step.role == "step"] or list(statement.steps)


class Plan:
    """The steps of the `wanted` statements, and all the steps that those need."""

    def __init__(self, statements: Sequence[Statement], wanted: Sequence[Statement]) -> None:
        self.statements = {statement.id: statement for statement in statements}
        self.wanted = wanted
        every = {step.id: step for statement in statements for step in statement.steps}
        needs = {name: [*_used(step), *self.premises(step)] for name, step in every.items()}
        self.circles = _cut_circles(dict(needs), every)
        needed: set[str] = set()
        stack = [step.id for statement in wanted for step in statement.steps]
        while stack:
            if (name := stack.pop()) in every and name not in needed:
                needed.add(name)
                stack += needs[name]
        self.steps = {name: step for name, step in every.items() if name in needed}
        self.readings = {reading.key: reading for step in self.steps.values() for reading in readings_of(step)}
        # For each step, all the links of its chain, whether they are needed or not.
        self.chains: dict[str, list[Step]] = {}
        for name, step in every.items():
            self.chains[name] = self.chains.get(step.follows or "", [])
            self.chains[name].append(step)

    def premises(self, step: Step) -> list[str]:
        """What the step rests on. A whole statement stands for its claims, so that a refuted one supports nothing."""
        names = []
        for name in step.rests_on:
            parts = deciding_steps(self.statements[name]) if name in self.statements else []
            names += [part.id for part in parts if part is not step] or [name]
        return names

    def work_through(self, pool: Pool, start: Start) -> dict[str, Finding]:
        """Start each reading, with the claims that its hints name. The ledger later checks that each was established.

        Only a claim that is not foreseen, as with a threshold still to be computed, is waited for.
        """
        findings: dict[str, Finding] = {}
        uses = {key: self._uses(reading) for key, reading in self.readings.items()}
        order = TopologicalSorter({key: [used.key for used in uses[key] if not used.is_foreseen] for key in uses})

        def start_ready() -> None:
            for key in order.get_ready():
                known = {
                    used.key: claim
                    for used in uses[key]
                    if (claim := used.version.claim if used.is_foreseen else findings[used.key].established)
                }
                start(self.readings[key], known, partial(finish, key))

        def finish(key: str, finding: Finding) -> None:
            findings[key] = finding
            order.done(key)
            start_ready()

        order.prepare()
        start_ready()
        pool.drain()
        return findings

    def _uses(self, reading: Reading) -> list[Reading]:
        return [self.readings[name] for name in _used(reading.step) if name in self.readings and name != reading.key]


def _cut_circles(needs: dict[str, list[str]], steps: dict[str, Step]) -> list[InputError]:
    """A circle is an error. In a paper it costs only its own steps, which lose their hints."""
    errors: list[InputError] = []
    while True:
        try:
            TopologicalSorter(needs).prepare()
            return errors
        except CycleError as error:
            circle = error.args[1][::-1]
        first = steps[circle[0]]
        errors.append(InputError(f"`by` and `rests on` run in a circle: {' -> '.join(circle)}", first.file, first.line))
        if not first.file.lower().endswith(".tex"):
            raise errors[0]
        steps.update({name: replace(steps[name], hints=()) for name in circle})
        del needs[first.id]


def _used(step: Step) -> list[str]:
    return [hint.name for hint in step.hints if hint.kind == "by"]


def readings_of(step: Step) -> list[Reading]:
    versions = {printed_key(step): step.printed, step.id: step.amended or step.printed}
    return [Reading(key, step, version) for key, version in versions.items() if version is not None]
