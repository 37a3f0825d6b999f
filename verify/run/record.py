"""The record of a run: plain JSON data, from which every report is made.

Exact and high-precision numbers are strings. A key marked NotRequired is absent where it does not apply.
"""

from collections.abc import Iterable
from typing import Any, Final, Literal, NotRequired, TypedDict

FORMAT: Final = 2
FEWEST_FLOATS: Final = 1000

Verdict = Literal["proved", "conditional", "checked", "refuted", "undefined", "vacuous", "undecided", "assumed"]
# An exact value for each variable, in the text syntax: {"i": "2", "theta": "1/3"}.
PointText = dict[str, str]


class Formula(TypedDict):
    """Two renderings of one tree."""

    text: str
    latex: str


class RelationRecord(TypedDict):
    left: Formula
    symbol: str  # <, <=, =, >= or >
    right: Formula


class DefinitionRecord(TypedDict):
    name: str
    head: Formula  # c(j, theta)
    body: Formula


class Sides(TypedDict):
    """One relation at one point."""

    point: PointText
    point_latex: str  # i = 2,\ d = 2
    relation: Formula
    left: str | None  # an exact fraction where that is short, else correct digits; None if the side has no value
    right: str | None
    reason: str  # why a side has no value, or ""


class ThresholdRecord(TypedDict):
    """The claim holds wherever `variable` >= `value`. Every number here is rounded up, the safe side."""

    variable: str
    value: str  # an integer or a decimal; past 2,000 digits, an expression
    least: bool
    ln: str | None  # None if the value has no logarithm
    lnln: str | None
    condition: Formula  # the short way to say it: k >= 143, ln(k) >= 144.0132, ln(ln(k)) >= 1342.721


class MarginCurve(TypedDict):
    """For a plot only. The margin is (larger - smaller) / max(|larger|, |smaller|): negative where the claim fails."""

    axis: str  # "k", "ln k" or "ln ln k"
    x: list[float]
    margin: list[float]
    crossing: float  # the threshold, on that axis
    fixed: PointText  # the other variables
    logarithms: NotRequired[bool]  # the margin is that of the logarithms of the sides


class GridRecord(TypedDict):
    points: int  # decided rigorously
    undecided: int
    ties: int  # points where the sides are exactly equal
    margin: str | None  # the tightest relative margin that is not a tie
    at: PointText | None
    failure: PointText | None


class FloatRecord(TypedDict):
    evaluated: int
    below_threshold: int  # of those, under a threshold that floats cannot reach: they only compare the two paths
    unevaluable: int  # counted, never passed
    violations: int
    disagreements: int  # with the rigorous path
    too_few: bool  # the step has a real variable, and fewer than FEWEST_FLOATS samples were evaluated


class StuckRecord(TypedDict):
    region: str
    advice: str


class Trust(TypedDict):
    """Ids of what a result rests on, at any depth. The record's `assumptions` has their words."""

    cites: list[str]
    assumes: list[str]


class VersionRecord(Trust):
    """One reading of a step, and what became of it."""

    formula: Formula  # the relations
    relations: list[RelationRecord]  # the same, in parts; empty for an O or a `for all`, which have no two sides
    domain: list[Formula]  # the declarations
    hypotheses: list[Formula]
    large: str | None  # claimed for sufficiently large values of this variable
    verdict: Verdict
    witness: PointText | None  # set if refuted or undefined
    sides: Sides | None  # at the witness
    threshold: ThresholdRecord | None
    fails_at: Sides | None  # a failure below the threshold: no refutation, and no erratum
    margin_curve: MarginCurve | None
    explanation: list[str]  # the proof, in a few lines
    stuck: StuckRecord | None  # set if no certificate was found
    uses: list[str]  # the steps that its proof uses directly
    grid: GridRecord | None  # from the threshold on, where there is one
    grid_below: GridRecord | None  # below the threshold, where failures are expected
    floats: FloatRecord | None
    constant: NotRequired[Formula]  # a value that serves for the constant of an O
    suggestion: NotRequired[Formula]  # for a line that nobody said would fail, a small edit that the kernel proved


class ErratumRecord(TypedDict):
    kind: Literal["false", "hypothesis", "typo"]
    text: str
    effect: str
    replacement: str | None  # LaTeX that was written by hand, and so is not checked
    severity: NotRequired[Literal["statement", "proof", "typo"]]  # if the file gives one, here or at the cause
    quote: NotRequired[str]  # the paper's own words, where the step is not the printed line itself
    cause: NotRequired[str]  # the step whose erratum this one shares
    corrected: NotRequired[str]  # LaTeX for the amended formula, where the paper has its own notation for a part


class SettingRecord(TypedDict):
    """A condition that the paper gives elsewhere. It is part of the printed version."""

    text: str
    latex: str | None  # None for words
    place: str


class SymbolRecord(TypedDict):
    name: str
    symbol: Formula
    meaning: str
    notation: str | None  # the paper's LaTeX for a variable


class StepRecord(Trust):
    """`cites` and `assumes` go with `final`."""

    id: str  # fact30.11
    role: Literal["claim", "step", "support", "cited"]
    place: str  # in the paper
    file: str  # relative to the run's copy of the proof files
    line: int
    chain: str | None
    as_printed: Verdict
    verdict: Verdict  # with the hypotheses in `added`, but with no repair: a false line stays refuted
    final: Verdict  # of the amended version where there is one
    witness: PointText | None  # the printed version's
    threshold: str | None  # the value, of the version that `verdict` is about
    printed: VersionRecord | None  # None for a step in words
    amended: VersionRecord | None  # with the repair and the added hypotheses
    repaired: bool  # the amended version has another formula
    added: list[str]
    added_latex: list[str | None]  # beside `added`; None for words
    definitions: list[DefinitionRecord]  # those that either version uses, at any depth
    words: str | None
    assumed: str | None  # the reason
    source: str | None
    explicit: str | None  # what stands for an o(1)
    notes: list[str]
    rests_on: list[str]
    caveats: list[str]  # on what it uses or rests on: each that is not established, or is so only as amended
    erratum: ErratumRecord | None
    expect: str | None
    as_expected: bool
    setting: NotRequired[list[SettingRecord]]
    source_text: NotRequired[str]  # its line of the file, if it is not as expected


def versions_of(step: StepRecord) -> list[VersionRecord]:
    """The printed one first. Other steps build on the last."""
    return [version for version in (step["printed"], step["amended"]) if version is not None]


def cause_of(step: StepRecord) -> str:
    """The step that an erratum is listed and counted under."""
    return step["erratum"].get("cause", step["id"]) if step["erratum"] else step["id"]


def step_outcome(step: StepRecord) -> str:
    """The heading that a step is counted under. One that holds only with an added hypothesis is `amended`."""
    if step["as_printed"] in ("proved", "conditional"):
        return step["as_printed"]
    return "amended" if step["verdict"] in ("proved", "conditional") else step["verdict"]


class Counts(TypedDict):
    printed: int | None  # relations that the paper prints, if the file says
    transcribed: int  # the paper's steps that have a formula
    assumed: int  # steps in words, or with a formula that is taken on trust
    ours: int  # supporting steps
    unchecked_displays: int  # in a LaTeX file, displays with no mark


class FileLine(TypedDict):
    file: str
    line: int


class ForcedThreshold(TypedDict):
    step: str  # the step that forces it
    threshold: ThresholdRecord


# holds: every printed line is proved. holds with additions: once hypotheses are added. repaired: a line is false or
# mistyped, and its repair is proved. broken: a line fails with no proved repair. incomplete: a line is only checked or
# undecided. astray: the directions of a chain disagree. in words: no line has a formula. none: no proof is
# printed.
Fate = Literal["holds", "holds with additions", "repaired", "broken", "incomplete", "astray", "in words", "none"]


class StatementRecord(Trust):
    id: str
    kind: str  # lemma, fact, definition, section, result, ...
    number: str  # "" if it has none
    name: str  # Fact 30
    title: str
    place: str
    says: str
    ours: bool
    file: str
    notes: list[str]
    uses: list[str]  # statement ids
    as_printed: Verdict | None  # None for a definition
    added: list[str]  # never show `verdict` without these
    added_latex: list[str | None]
    verdict: Verdict | None  # with the hypotheses in `added`, and with the repairs of its claims if `repaired`
    repaired: bool  # the statement itself is misstated, and `verdict` is that of its repair
    printed_trust: Trust  # what `as_printed` rests on; `cites` and `assumes` go with `verdict`
    proof: Fate
    domain: list[Formula]  # the ranges and hypotheses of its claims, thresholds included
    thresholds: list[ForcedThreshold]  # the statement's own: those of its claims that no other is shown to imply
    proof_thresholds: list[ForcedThreshold]  # what its printed proof needs
    counts: Counts
    definitions: list[DefinitionRecord]
    steps: list[StepRecord]
    lead: NotRequired[int]  # its position among the statements that reports put first
    symbols: NotRequired[list[SymbolRecord]]
    unmarked: NotRequired[list[FileLine]]  # in a LaTeX file, where each display with no mark starts


def steps_of(statements: Iterable[StatementRecord]) -> list[StepRecord]:
    return [step for statement in statements for step in statement["steps"]]


class AssumptionRecord(TypedDict):
    """A cited fact, or something assumed."""

    kind: Literal["cited", "assumed"]
    statement: str  # id of the page that shows it
    words: str
    formula: Formula | None
    reason: str  # or the source


class AuthorsWordRecord(TypedDict):
    """A `read` or an `ignore` as it was written, or a mark that was skipped, with the reason."""

    kind: Literal["read", "ignore", "skipped"]
    file: str
    line: int
    text: str


class ProblemRecord(TypedDict):
    """Something that is not as expected, with the exit status that it calls for."""

    where: str  # id of a step or a study, or the file and line of what could not be read
    status: int
    message: str


class Totals(TypedDict):
    statements: int
    steps: int
    verdicts: dict[str, int]  # steps, by `step_outcome`
    errata: int  # by cause
    evaluations: int  # rigorous, on grids
    float_samples: int
    float_unevaluable: int
    thinly_sampled: int  # steps with `too_few` float samples


class PaperRecord(TypedDict):
    title: str
    citation: str
    text: str  # which text was transcribed, and how


class Record(TypedDict):
    format: int
    command: Literal["all", "check"]
    reproduce: str  # the command line that gives this digest
    digest: str
    certificate_hash: str
    versions: dict[str, str]  # verify, python and the libraries
    paper: PaperRecord | None  # None for `check`
    left_out: list[str]  # sentences on what the run does not cover
    files: list[str]  # the files named on the command line, relative to the run's copy
    statements: list[StatementRecord]  # in the paper's order
    assumptions: dict[str, AssumptionRecord]  # by the ids in `assumes` and `cites`
    authors_word: list[AuthorsWordRecord]
    studies: dict[str, dict[str, Any]]  # from paper.studies: computed, not proved
    curves: dict[str, dict[str, Any]]  # from paper.curves
    totals: Totals
    strict: bool
    problems: list[ProblemRecord]
    exit_status: int


class Observations(TypedDict, total=False):
    """What a report shows of a reading that no verdict rests on."""

    explanation: list[str]
    stuck: StuckRecord | None
    grid: GridRecord
    grid_below: GridRecord
    floats: FloatRecord
    margin_curve: MarginCurve | None
    suggestion: Formula
    problems: list[tuple[int, str]]  # exit status, message
    data: dict[str, Any]  # all that a study or a curve gives


class Evidence(TypedDict):
    """Everything in a record that is neither in the proof files nor recomputed from the certificates."""

    versions: dict[str, str]
    readings: dict[str, Observations]
    studies: dict[str, dict[str, Any]]
    curves: dict[str, dict[str, Any]]
    problems: list[ProblemRecord]


class AnswerRecord(TypedDict):
    """What `prove` or `threshold` found."""

    claim: Formula  # as read
    domain: list[Formula]
    hypotheses: list[Formula]
    verdict: Verdict
    explanation: list[str]
    witness: NotRequired[PointText]
    sides: NotRequired[Sides]
    threshold: NotRequired[str]
    least: NotRequired[bool]
    threshold_detail: NotRequired[ThresholdRecord]
    constant: NotRequired[str]  # a value that serves for the constant of an O
    fails_at: NotRequired[Sides]
    stuck: NotRequired[StuckRecord]


class EvaluatedRelation(Sides):
    truth: Literal["holds", "fails", "undefined", "unknown"]


class EvaluatedVersion(TypedDict):
    version: Literal["printed", "amended"]
    status: Literal["holds", "fails", "undefined", "outside", "unknown"]  # outside: the point is not in the domain
    large: str | None
    domain: list[Formula]  # ranges and hypotheses
    relations: list[EvaluatedRelation]


class Evaluation(TypedDict):
    """What `eval` found. `status`, `left` and `right` repeat those of the printed version's first relation."""

    step: str
    point: PointText
    status: str
    left: str | None
    right: str | None
    versions: list[EvaluatedVersion]
    as_expected: bool  # false if a version that should hold on its whole domain fails here
