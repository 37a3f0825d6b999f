"""The record on a terminal: a summary, one statement, the errata, the thresholds."""

import textwrap
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from rich.console import Console
from rich.text import Text

from verify.report import evidence, extracts, mistakes, overview, results
from verify.report.evidence import trusted, verdict_words
from verify.report.phrase import join, plain
from verify.report.text import count, printable, shortened
from verify.report.view import View
from verify.run.record import Record, StatementRecord, StepRecord, steps_of, versions_of
from verify.run.status import BAD_INPUT, ESTABLISHED, FAULTS, GRAVEST_FIRST

_STYLES = {
    **dict.fromkeys(ESTABLISHED, "green"),
    **dict.fromkeys(("checked", "undecided", "amended"), "yellow"),
    **dict.fromkeys((*FAULTS, "changed"), "red"),
}
_CLAIMS_SHOWN = 8
_WIDTH = 116
_PROBLEMS_SHOWN = 25


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit with status 1, which says that something was refuted."""
        raise BrokenPipeError


class _Screen:
    """Labelled lines with a hanging indent. Text is never read as markup."""

    def __init__(self, label_width: int) -> None:
        self.console = _Console(soft_wrap=True, highlight=False, emoji=False, markup=False)
        self.width = min(self.console.width, _WIDTH) if self.console.is_terminal else _WIDTH
        self.label_width = label_width

    def line(self, text: str = "", style: str = "") -> None:
        for part in self._wrap(text, self.width):
            self.console.print(Text(part, style))

    def row(self, label: str, text: str | None, style: str = "", whole: bool = False) -> None:
        """With `whole`, the text stays on one line, to be copied."""
        if not text:
            return
        parts = [self._safe(text)] if whole else self._wrap(text, self.width - self.label_width)
        for index, part in enumerate(parts):
            head = "" if index else self._safe(label) + " "
            self.console.print(Text.assemble((head.ljust(self.label_width), style), part))

    def _safe(self, text: str) -> str:
        """With whatever the terminal's encoding lacks spelt out, so that no title can crash a report."""
        return printable(text).encode(self.console.encoding, "backslashreplace").decode(self.console.encoding)

    def _wrap(self, text: str, width: int) -> list[str]:
        return textwrap.wrap(self._safe(text), max(width, 30), break_long_words=False, break_on_hyphens=False) or [""]


def print_summary(record: Record, folder: Path | str | None = None) -> None:
    """What went wrong comes first; then the index's three answers."""
    screen, view = _Screen(13), View(record)
    screen.line(overview.subject(record), "bold")
    _print_problems(record, _Screen(0))
    screen.line()
    for answer in overview.answers(view):
        # A sentence on one erratum starts its own line.
        texts = list(map(plain, answer.sentences))
        for index, text in enumerate(texts if answer.label == "must change" else [" ".join(filter(None, texts))]):
            screen.row("" if index else answer.label, text, "bold")
    for place, words in overview.authors_word(record):
        screen.row("", f"{place}: {words}")
    starts = [(one["name"], results.conditions(one["thresholds"], view)) for one in view.leading if one["thresholds"]]
    screen.row("thresholds", "; ".join(f"{plain(start)} ({name})" for name, start in starts), "bold")
    screen.row("steps", results.step_tally(record["statements"]) or "none", "bold")
    screen.row("sampled", overview.sampled(record) if record["totals"]["thinly_sampled"] else None, "bold")
    screen.row("digest", record["digest"], "bold")
    screen.row("reports", None if folder is None else str(Path(folder) / "index.html"), "bold", whole=True)
    if not record["problems"]:
        screen.line("Everything is as expected.", "bold green")


def _print_problems(record: Record, screen: _Screen) -> None:
    if not record["problems"]:
        return
    screen.line()
    steps = {step["id"]: step for step in steps_of(record["statements"])}
    problems = sorted(record["problems"], key=lambda problem: GRAVEST_FIRST.index(problem["status"]))
    shown = max(_PROBLEMS_SHOWN, sum(problem["status"] == BAD_INPUT for problem in problems))
    screen.line(f"{count(len(problems), 'problem')} (exit status {record['exit_status']}):", "bold red")
    screen.label_width = 4
    for problem in problems[:shown]:
        step = steps.get(problem["where"])
        place = f"{step['file']}:{step['line']}: " if step else ""
        screen.row("  -", f"{place}{problem['where']}: {problem['message']}")
        for line in _causes(step) if step else ():
            screen.row("", line)
    if len(problems) > shown:
        screen.line(f"  and {len(problems) - shown} more; --json and the HTML index list them all.")


def _causes(step: StepRecord) -> Iterator[str]:
    """Why a step is not as expected: a premise, a witness, or where the search stuck."""
    if step["caveats"] and step["final"] == "undecided":
        yield from step["caveats"]
        return
    yield step.get("source_text", "") if step["file"].lower().endswith(".tex") else ""
    for version in versions_of(step):
        if version["sides"]:
            yield from (version["sides"]["relation"]["text"], plain(evidence.failure(version["sides"])))
            yield f"One small edit is proved: {version['suggestion']['text']}" if "suggestion" in version else ""
        elif version["stuck"] and version["verdict"] != "assumed":
            yield from (version["formula"]["text"], plain(evidence.stuck_words(version["stuck"])))


def print_statement(statement: StatementRecord, record: Record, full: bool = False) -> None:
    """A screenful, or with `full` every step."""
    screen, view = _Screen(19), View(record)
    screen.line(_heading(statement), "bold")
    screen.line(plain(results.opening(statement, view)), _STYLES.get(results.standing(statement) or "", ""))
    screen.line()
    screen.row("Says", statement["says"])
    claims = [step for step in statement["steps"] if step["role"] == "claim"]
    for step in [] if full else claims[:_CLAIMS_SHOWN]:
        version = step["printed"]
        words = plain(join([version["formula"], evidence.domain(version)], " for ")) if version else step["words"]
        verdict = verdict_words(step["as_printed"] if version else step["verdict"], ["..."])
        verdict += f" for {version['threshold']['condition']['text']}" if version and version["threshold"] else ""
        verdict += ", as amended" if step["added"] and not version else ""
        screen.row(step["id"].partition(".")[2], f"{words}  [{verdict}]")
    screen.row("Setting", "; ".join(map(plain, results.setting(claims))))
    for label, phrase in results.details(statement, view):
        screen.row(label, plain(phrase))
    for erratum in (one for one in view.errata if one["text"]):
        label = "Typo" if erratum["severity"] == "typo" else "Erratum"
        screen.row(label, f"{erratum['step']}: {erratum['text']}", "red")
    for label, trust in (("Cites", statement["cites"]), ("Assumes", statement["assumes"])):
        screen.row(label, ", ".join(shortened(trust, None if full else 6)))
    tally = results.step_tally([statement])
    screen.row("Steps", tally if full else tally and f"{tally} (--full shows each)")
    if full:
        _print_everything(statement, screen)
    _print_problems(record, screen)


def _print_everything(statement: StatementRecord, screen: _Screen) -> None:
    screen.row("Place", statement["place"])
    screen.row("Uses", ", ".join(statement["uses"]))
    screen.row("Counts", results.counts(statement))
    for note in statement["notes"]:
        screen.row("Note", note)
    for symbol in statement.get("symbols", ()):
        screen.row("Symbol", f"{symbol['symbol']['text']}: {symbol['meaning']}")
    for definition in statement["definitions"]:
        screen.row("Let", f"{definition['head']['text']} = {definition['body']['text']}")
    screen.label_width = 15
    for step in statement["steps"]:
        screen.line()
        _print_step(step, statement, screen)


def _heading(statement: StatementRecord) -> str:
    return ": ".join(filter(None, dict.fromkeys((statement["name"], statement["title"]))))


def _print_step(step: StepRecord, statement: StatementRecord, screen: _Screen) -> None:
    ours = evidence.is_ours(step, statement)
    role = ("ours, unrefereed" if step["words"] else "ours") if ours else step["role"]
    screen.line(f"{step['id']}  ({'; '.join(filter(None, (role, step['place'])))})", "bold")
    screen.row("  in words", step["words"])
    for label, version, amended in evidence.readings(step, statement):
        screen.row(f"  {'amended' if amended else label}", version["formula"]["text"])
        screen.row("  for", plain(evidence.domain(version)))
        screen.row("  adding", plain(evidence.additions(step)) if amended else None)
        style = _STYLES.get(version["verdict"], "")
        screen.row("  verdict", verdict_words(version["verdict"], trusted(version), None), style)
        for finding in (*evidence.findings(version), evidence.below(version)):
            screen.row("", plain(finding))
        for index, line in enumerate(version["explanation"]):
            screen.row("" if index else "  proof", evidence.abridged(line))
        screen.row("  sampled", evidence.sampling(version))
    if not step["printed"]:
        screen.row("  adding", plain(evidence.additions(step)))
        screen.row("  verdict", verdict_words(step["verdict"], trusted(step), None), _STYLES.get(step["verdict"], ""))
    screen.row("  setting", "; ".join(map(plain, results.setting([step]))))
    screen.row("  rests on", ", ".join(step["rests_on"]))
    screen.row("  caveat", " ".join(step["caveats"]), "yellow")
    if erratum := step["erratum"]:
        screen.row("  erratum", erratum["text"], "red")
        screen.row("  effect", erratum["effect"])
    for label, text in (("reason", step["assumed"]), ("source", step["source"]), ("made explicit", step["explicit"])):
        screen.row(f"  {label}", text)
    for note in step["notes"]:
        screen.row("  note", note)
    screen.row("  unexpected", None if step["as_expected"] else "this is not the verdict that was expected", "red")


def print_errata(record: Record) -> None:
    screen, view = _Screen(21), View(record)
    screen.line(f"{mistakes.tally(view) or 'No errata'}.")
    for severity, errata in groupby(view.errata, lambda erratum: erratum["severity"]):
        screen.line()
        screen.line(mistakes.heading(severity, view).upper(), "bold underline")
        for erratum in errata:
            screen.line()
            for one, rows in mistakes.all_rows(erratum, view):
                again = "" if one is erratum else "Same cause: "
                screen.line(f"{again}{mistakes.place(one, view)}  ({one['step']})", "bold")
                screen.row("  Mistake", one["text"])
                for label, words, code in rows:
                    by_hand = label == "Correction" and not one["replacement_verdict"]
                    screen.row(f"  {label}", plain(mistakes.status(one, view) if by_hand else words))
                    screen.row("  LaTeX" if words else f"  {label}", code, whole=True)
    _print_problems(record, screen)


def print_thresholds(record: Record) -> None:
    screen, view, rows = _Screen(24), View(record), extracts.thresholds(record)
    title = "Each 'sufficiently large' as a number, rounded up." if rows else "No step is claimed for large values."
    screen.line(title)
    for name, its_rows in groupby(rows, itemgetter("statement")):
        statement = view.statements[name]
        screen.line()
        screen.line(_heading(statement), "bold")
        # The record holds only the steps with a threshold, so it can give no verdict on the whole.
        for label, forced in (("statement", statement["thresholds"]), ("printed proof", statement["proof_thresholds"])):
            for one in forced:
                screen.row(f"  {label}", f"{one['threshold']['condition']['text']}, forced by {one['step']}", "bold")
            screen.row("", plain(results.amendment(statement)) if forced and label == "statement" else None)
        for row in its_rows:
            screen.row(f"  step {row['step'].partition('.')[2]}", _threshold_row(row))
    _print_problems(record, screen)


def _threshold_row(row: extracts.ThresholdRow) -> str:
    reading = f"{row['reading']} ({'; '.join(row['added'])})" if row["added"] else row["reading"]
    verdict = verdict_words(row["verdict"], trusted(row), 1)
    if row["threshold"] is None:
        return f"{reading}: {verdict}, with no threshold in {row['variable']}"
    least = "least" if row["threshold"]["least"] else "not shown to be least"
    choice = f"; with our choice that {row['explicit']}" if row["explicit"] else ""
    return f"{row['threshold']['condition']['text']} ({least}); {reading}: {verdict}{choice}"
