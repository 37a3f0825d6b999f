"""What a proof file holds, once read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from verify.errors import InputError
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import Definition, Expr
from verify.language.hint import Hint

# claim: a part of the statement. step: a relation that its proof prints. support: a step of ours. cited: a classical
# fact, taken on trust once it has passed its grid.
Role = Literal["claim", "step", "support", "cited"]
# statement: a result must change. proof: a line of a proof must change. typo: a slip of the pen.
Severity = Literal["statement", "proof", "typo"]


def usual_severity(kind: str, role: str) -> Severity:
    return "typo" if kind == "typo" else "statement" if role == "claim" else "proof"


@dataclass(frozen=True)
class StatedErratum:
    kind: Literal["false", "hypothesis", "typo"]
    text: str
    effect: str = ""
    replacement: str | None = None  # the corrected text in LaTeX, where the repaired formula is not that
    severity: str | None = None
    quote: str | None = None  # the paper's own words, where the step is not the printed line itself
    cause: str | None = None  # the step whose erratum this one shares


@dataclass(frozen=True)
class Setting:
    """A condition that the paper gives elsewhere, at `place`: a relation, a large variable, or words."""

    place: str
    relation: Relation | None = None
    large: str | None = None
    words: str | None = None


@dataclass(frozen=True)
class Legend:
    """What a variable, a definition or a function stands for, and the paper's LaTeX for it."""

    name: str
    meaning: str
    notation: str | None = None


@dataclass(frozen=True)
class Version:
    """One reading of a step.

    `claim` has only the variables that it mentions. If hypotheses or ranges on others are in force too, `in_force` has
    them all: a proof may do without them, but a witness must meet them.
    """

    claim: Claim
    in_force: Version | None = None

    @property
    def large(self) -> str | None:
        return self.claim.large


@dataclass(frozen=True)
class Step:
    """A relation as printed and, where that will not do, as amended by a repair or by added hypotheses.

    `printed` is None for a step in words. `follows` is the id of the link before it in a chain.
    """

    id: str
    role: Role
    place: str
    file: str
    line: int
    printed: Version | None
    amended: Version | None = None
    repaired: bool = False
    added: tuple[Relation, ...] = ()
    added_large: str | None = None
    added_words: tuple[str, ...] = ()
    assumed: str | None = None
    words: str | None = None
    source: str | None = None
    notes: tuple[str, ...] = ()
    explicit: str | None = None
    erratum: StatedErratum | None = None
    expect: str | None = None
    chain: str | None = None
    follows: str | None = None
    hints: tuple[Hint, ...] = ()
    rests_on: tuple[str, ...] = ()
    grid: Mapping[str, tuple[Expr, ...]] = field(default_factory=dict)
    setting: tuple[Setting, ...] = ()

    @property
    def claims(self) -> list[Claim]:
        return [version.claim for version in (self.printed, self.amended) if version]


@dataclass(frozen=True)
class UncheckedMark:
    """A `read` or an `ignore` as it was written, or a mark that was skipped, with the reason in `text`."""

    kind: Literal["read", "ignore", "skipped"]
    file: str
    line: int
    text: str


@dataclass(frozen=True)
class Statement:
    """`errors` has one entry for each part that could not be read, and so has no step."""

    id: str
    kind: str
    number: str
    title: str
    file: str
    place: str = ""
    says: str = ""
    ours: bool = False
    uses: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    printed_relations: int | None = None
    definitions: tuple[Definition, ...] = ()
    steps: tuple[Step, ...] = ()
    unmarked: tuple[tuple[str, int], ...] = ()  # the file and line of each display with no mark
    authors_word: tuple[UncheckedMark, ...] = ()
    errors: tuple[InputError, ...] = ()
    lead: int | None = None
    symbols: tuple[Legend, ...] = ()
