"""A whole scan: it reads the paper, has each link decided, and gives the record that the JSON and the reports show."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypedDict, get_args

from verify.language.latex_reader.tex.tokens import Token
from verify.run.pipeline import Progress, no_progress
from verify.run.pool import Pool
from verify.run.status import Stopped
from verify.run.store import Store
from verify.scanner.archives import opened
from verify.scanner.decision.outcome import decide
from verify.scanner.pieces import stated
from verify.scanner.question import LinkAnswer, LinkQuestion, Outcome
from verify.scanner.text.paper import ScannedDisplay, ScannedLink, ScannedPaper, read_paper

_BATCH, _SECONDS = 12, 60


class ScanRecord(TypedDict):
    """docs/scan.md describes each field."""

    paper: str
    links: list[dict[str, Any]]
    displays: list[dict[str, Any]]
    suspects: list[int]
    totals: dict[str, int]
    notes: list[str]
    exit_status: int


def scan(
    path: str, root: str | None, jobs: int | None, store: Store | None = None, progress: Progress = no_progress
) -> ScanRecord:
    with opened(Path(path), Path(root) if root else None) as (main, inside):
        paper = read_paper(main, inside)
    questions = (link.question for display in paper.displays for link in display.links if link.question)
    answers = _answers(list(dict.fromkeys(questions)), jobs, store, progress)
    links, displays, places = list[dict[str, Any]](), [], _Places(paper, main.parent)
    for display in paper.displays:
        numbers = list(range(len(links), len(links) + len(display.links)))
        displays.append(places.of(display.opening) | {"latex": display.latex, "links": numbers})
        for link in display.links:
            answer = link.answer if link.question is None else answers[link.question]
            assert answer is not None
            links.append(_link_record(link, answer, display, places))
    suspects = [number for number, link in enumerate(links) if link["outcome"] == "suspect"]
    counts = Counter(link["outcome"] for link in links)
    return ScanRecord(
        paper=os.path.basename(path),
        links=links,
        displays=displays,
        suspects=sorted(suspects, key=lambda number: -links[number]["likelihood"]),
        totals={outcome: counts[outcome] for outcome in get_args(Outcome)},
        notes=[note.replace(f"{main.parent.absolute()}{os.sep}", "") for note in dict.fromkeys(paper.notes)],
        exit_status=int(bool(suspects)),
    )


def _decide_all(questions: Iterable[LinkQuestion]) -> list[LinkAnswer]:
    return [decide(question) for question in questions]


def _answers(
    questions: list[LinkQuestion], jobs: int | None, store: Store | None, progress: Progress
) -> dict[LinkQuestion, LinkAnswer]:
    stored = {question: store and store.get(partial(decide, question)) for question in questions}
    answers = {question: LinkAnswer(*data) for question, data in stored.items() if data}
    left = [question for question in questions if question not in answers]

    def submit(batch: list[LinkQuestion], advance: Callable[[], None]) -> None:
        def keep(found: list[LinkAnswer] | Stopped) -> None:
            if isinstance(found, Stopped) and batch[1:]:
                for question in batch:
                    submit([question], advance)
                return
            if isinstance(found, Stopped):
                answers[batch[0]] = LinkAnswer("open", f"its check was stopped: {found}")
            else:
                answers.update(zip(batch, found))
                for question, answer in zip(batch, found) if store else ():
                    store.put(partial(decide, question), answer)  # type: ignore[union-attr]
            for _ in batch:
                advance()

        pool.submit(partial(_decide_all, batch), keep)

    with Pool(jobs, _SECONDS) as pool, progress(len(left)) as advance:
        for start in range(0, len(left), _BATCH):
            submit(left[start : start + _BATCH], advance)
        pool.drain()
    return answers


class _Places:
    def __init__(self, paper: ScannedPaper, folder: Path) -> None:
        self._lines = {file: text.split("\n") for file, text in paper.texts.items()}
        self._names = {file: Path(os.path.relpath(file or "", folder)).as_posix() for file in paper.texts}

    def of(self, token: Token) -> dict[str, Any]:
        return {"file": self._names[token.file], "line": token.line, "column": token.column}

    def source(self, token: Token) -> str:
        return self._lines[token.file][token.line - 1].rstrip()


def _with_stars(latex: str) -> str:
    """The reader spells every sign of a product as a dot, but `x^*` is no `x^{\\cdot}`."""
    return latex.replace(r"^{\cdot}", "^*").replace(r"_{\cdot}", "_*")


def _link_record(link: ScannedLink, answer: LinkAnswer, display: ScannedDisplay, places: _Places) -> dict[str, Any]:
    facts = [link.facts[number] for number in answer.used]
    others = [f'[{at}] assumed "not checked"' for at, each in enumerate(display.links, 1) if each is not link]
    return places.of(link.sign) | {
        "outcome": answer.outcome,
        "source": places.source(link.sign),
        "left": _with_stars(link.left),
        "sign": link.symbol,
        "right": _with_stars(link.right),
        "follows": link.follows,
        "reason": answer.reason,
        "facts": [places.of(fact.at) | {"text": stated(fact.relation)} for fact in facts],
        "conditions": list(map(_with_stars, answer.conditions)),
        "point": {each[0]: each[1] for each in answer.point},
        "sides": list(answer.sides),
        "edit": answer.edit,
        "likelihood": answer.likelihood,
        "assumed": answer.is_assumed,
        "mark": answer.mark and "% verify: " + "; ".join([answer.mark, *others]),
    }
