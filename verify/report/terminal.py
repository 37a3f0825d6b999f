"""The record on a terminal: a summary, one statement, the errata, the thresholds."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from itertools import filterfalse, groupby
from pathlib import Path

from rich.console import Console
from rich.text import Text

from verify.report import evidence, extracts, overview, results
from verify.report.evidence import trusted, verdict_words
from verify.report.phrase import join, plain
from verify.report.plain import encodable
from verify.report.text import capital, count, listed, printable
from verify.run.record import Record, StatementRecord, StepRecord
from verify.run.status import BAD_INPUT, GRAVEST_FIRST

_STYLES = {
    **dict.fromkeys(("proved", "mended", "conditional"), "green"),
    **dict.fromkeys(("checked", "undecided", "amended"), "yellow"),
    **dict.fromkeys((*evidence.FAILED, "false"), "red"),
}
_GROUPS = {
    "proved": "proved as printed",
    "mended": "proved once amended",
    "conditional": "proved, given ...",
    "false": "fails as printed",
    "amended": "needs amending",
    "checked": "only checked",
    **{verdict: verdict for verdict in ("undecided", *evidence.FAILED, "assumed")},
}
_WIDTH = 110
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
        parts = [encodable(printable(text))] if whole else self._wrap(text, self.width - self.label_width)
        for index, part in enumerate(parts):
            head = "" if index else encodable(printable(label)) + " "
            self.console.print(Text.assemble((head.ljust(self.label_width), style), part))

    @staticmethod
    def _wrap(text: str, width: int) -> list[str]:
        safe = encodable(printable(text))
        return textwrap.wrap(safe, max(width, 30), break_long_words=False, break_on_hyphens=False) or [""]


def print_summary(record: Record, folder: Path | str | None = None) -> None:
    screen = _Screen(21)
    screen.line(overview.subject(record), "bold")
    screen.line()
    groups = [group for group in _groups(record) if any(group[2])]
    for label, style, lines in groups:
        for index, text in enumerate(lines):
            screen.row("" if index else label, text, style)
    if groups:
        screen.line()
    screen.row("steps", results.step_tally(record["statements"]) or "none")
    screen.row("errata", overview.errata_tally(record) or "none")
    screen.row("sampled", overview.sampled(record))
    unmarked = sum(statement["counts"]["unchecked_displays"] for statement in record["statements"])
    screen.row("not checked", count(unmarked, "unmarked display") if unmarked else None)
    for index, (place, words) in enumerate(overview.authors_word(record)):
        screen.row("" if index else "on the author's word", f"{place}: {words}", "yellow")
    screen.row("digest", record["digest"])
    screen.row("reports", None if folder is None else str(Path(folder) / "index.html"), whole=True)
    _print_problems(record, screen)
    if not record["problems"]:
        screen.line()
        screen.line("Everything is as expected.", "bold green")


def _groups(record: Record) -> Iterator[tuple[str, str, list[str]]]:
    """The summary's lines on statements. Only a line that has the additions gives the verdict that they lead to."""
    groups: dict[str | None, list[StatementRecord]] = {}
    for statement in filterfalse(results.is_latex, overview.main_statements(record)):
        groups.setdefault(results.standing(statement), []).append(statement)
    amended = groups.pop("amended", [])
    groups["mended"] = [one for one in amended if one["verdict"] == "proved"]
    groups["false"] = [one for one in amended if one["verdict"] != "proved" and one["as_printed"] in evidence.FAILED]
    groups["amended"] = [one for one in amended if one not in groups["mended"] + groups["false"]]
    for key, label in _GROUPS.items():
        members = groups.get(key, [])
        told = {one["id"]: _detail(one, record) for one in members if key in ("proved", "mended", "conditional")}
        bare = [one for one in members if not told.get(one["id"])]
        lines = [results.names(bare)] if bare else []
        yield label, _STYLES.get(key, ""), lines + [detail for detail in told.values() if detail]
    ours = [one for one in record["statements"] if record["paper"] and one["ours"] and one["verdict"]]
    yield "ours", "", [f"{one['name']}: {plain(results.result(one, record, 1))}" for one in ours]
    late = [one for one in overview.main_statements(record) if one["proof_thresholds"]]
    starts = "; ".join(f"{plain(results.conditions(one['proof_thresholds']))} ({one['name']})" for one in late)
    yield "printed proofs need", "", [starts]


def _detail(statement: StatementRecord, record: Record) -> str:
    given = f"given {listed(results.given(statement, record))}" if statement["verdict"] == "conditional" else ""
    words = plain(join([results.start(statement), results.amendment(statement), given]))
    return words and f"{statement['name']} {words}"


def _print_problems(record: Record, screen: _Screen) -> None:
    if not record["problems"]:
        return
    screen.line()
    steps = {step["id"]: step for statement in record["statements"] for step in statement["steps"]}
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
    for version in filter(None, (step["printed"], step["amended"])):
        if version["sides"]:
            yield from (version["sides"]["relation"]["text"], plain(evidence.failure(version["sides"])))
        elif version["stuck"] and version["verdict"] != "assumed":
            yield from (version["formula"]["text"], plain(evidence.stuck_words(version["stuck"])))


def print_statement(statement: StatementRecord, record: Record) -> None:
    screen = _Screen(19)
    screen.line(_heading(statement), "bold")
    screen.line(plain(results.opening(statement, record)))
    screen.line()
    screen.row("Place", statement["place"])
    screen.row("Says", statement["says"])
    for label, phrase in results.three_results(statement, record):
        screen.row(label, plain(phrase))
    screen.row("Uses", ", ".join(statement["uses"]))
    screen.row("Cites", ", ".join(statement["cites"]))
    screen.row("Counts", results.counts(statement))
    for note in statement["notes"]:
        screen.row("Note", note)
    for definition in statement["definitions"]:
        screen.row("Let", f"{definition['head']['text']} = {definition['body']['text']}")
    screen.label_width = 15
    for step in statement["steps"]:
        screen.line()
        _print_step(step, statement, screen)
    _print_problems(record, screen)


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
        for finding in evidence.findings(version):
            screen.row("", plain(finding))
        for index, line in enumerate(version["explanation"]):
            screen.row("" if index else "  proof", evidence.abridged(line))
        screen.row("  sampled", evidence.sampling(version))
    if not step["printed"]:
        screen.row("  adding", plain(evidence.additions(step)))
        screen.row("  verdict", verdict_words(step["verdict"], trusted(step), None), _STYLES.get(step["verdict"], ""))
    screen.row("  rests on", ", ".join(step["rests_on"]))
    screen.row("  caveat", " ".join(step["caveats"]), "yellow")
    if erratum := step["erratum"]:
        screen.row("  erratum", f"{evidence.ERRATA[erratum['kind']]}: {erratum['text']}", "red")
        screen.row("  effect", erratum["effect"])
    for label, text in (("reason", step["assumed"]), ("source", step["source"]), ("made explicit", step["explicit"])):
        screen.row(f"  {label}", text)
    for note in step["notes"]:
        screen.row("  note", note)
    screen.row("  unexpected", None if step["as_expected"] else "this is not the verdict that was expected", "red")


def print_errata(record: Record) -> None:
    screen = _Screen(15)
    screen.line(f"{capital(overview.errata_tally(record) or 'no errata')}.")
    for kind, errata in groupby(extracts.errata(record), lambda erratum: erratum["kind"]):
        screen.line()
        screen.line(evidence.ERRATA_HEADINGS[kind].upper(), "bold underline")
        for erratum in errata:
            screen.line()
            _print_erratum(erratum, screen)
    _print_problems(record, screen)


def _print_erratum(erratum: extracts.Erratum, screen: _Screen) -> None:
    screen.line(f"{overview.erratum_place(erratum)}  ({erratum['step']})", "bold")
    screen.row("  as printed", erratum["printed"]["text"] if erratum["printed"] else erratum["words"])
    screen.row("  mistake", erratum["text"])
    if erratum["sides"]:
        screen.row("  witness", plain(evidence.failure(erratum["sides"])), "red")
    elif erratum["printed"]:
        screen.row(
            "  witness", f"none; as printed the line is {verdict_words(erratum['as_printed'], trusted(erratum))}"
        )
    else:
        screen.row("  witness", "none; the mistake is in words, and no machine checked it")
    screen.row("  effect", erratum["effect"])
    screen.row("  repair", erratum["repair"]["text"] if erratum["repair"] else None)
    screen.row("  add", "; ".join(erratum["added"]))
    if erratum["verdict"]:
        start = f" for {erratum['threshold']['condition']['text']}" if erratum["threshold"] else ""
        words = verdict_words(erratum["verdict"], trusted(erratum)) + start
        screen.row("  then", words, _STYLES.get(erratum["verdict"], ""))
    screen.row("  LaTeX", erratum["replacement"], whole=True)


def print_thresholds(record: Record) -> None:
    screen = _Screen(24)
    rows = extracts.thresholds(record)
    screen.line(
        "Each 'sufficiently large' as a number, rounded up." if rows else "No step is claimed for large values."
    )
    for statement in record["statements"]:
        mine = [row for row in rows if row["statement"] == statement["id"]]
        if not mine:
            continue
        screen.line()
        screen.line(_heading(statement), "bold")
        # The record holds only the steps with a threshold, so it can give no verdict on the whole.
        for label, forced in (("statement", statement["thresholds"]), ("printed proof", statement["proof_thresholds"])):
            for one in forced:
                screen.row(f"  {label}", f"{one['threshold']['condition']['text']}, forced by {one['step']}", "bold")
            screen.row("", plain(results.amendment(statement)) if forced and label == "statement" else None)
        for row in mine:
            screen.row(f"  step {evidence.short_id(row['step'], statement)}", _threshold_row(row))
    _print_problems(record, screen)


def _threshold_row(row: extracts.Threshold) -> str:
    reading = f"{row['reading']} ({'; '.join(row['added'])})" if row["added"] else row["reading"]
    verdict = verdict_words(row["verdict"], trusted(row), 1)
    if row["threshold"] is None:
        return f"{reading}: {verdict}; no threshold in {row['variable']} was proved"
    least = "least" if row["threshold"]["least"] else "not shown to be least"
    return f"{row['threshold']['condition']['text']} ({least}); {reading}: {verdict}"
