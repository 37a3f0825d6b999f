import io
import subprocess
import sys

from verify.language.parse import parse_claim
from verify.report import plain, terminal
from verify.report.progress import progress
from verify.run.answer import answer


def test_the_summary_is_short_and_plain_when_piped(record, capsys):
    terminal.print_summary(record, "out")
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) < 15
    assert lines[2] == "results      The results stand. Lemma 1 is proved."
    assert lines[-1] == "Everything is as expected."
    assert all(line.isprintable() and line == line.rstrip() for line in lines)


def test_a_problem_is_shown_with_its_file_line_and_witness(record, steps, capsys):
    record.update(problems=[{"where": "lemma1.slip", "status": 1, "message": "it is refuted"}], exit_status=1)
    terminal.print_summary(record)
    output = capsys.readouterr().out
    assert f"sample.proof:{steps['slip']['line']}: lemma1.slip: it is refuted" in output
    assert f"Fails at x = {steps['slip']['witness']['x']}" in output


def test_show_prints_markup_and_control_characters_as_text(record, capsys):
    statement = record["statements"][0]
    statement["notes"] = ["\x1b[2J\u202e :smile:"]
    terminal.print_statement(statement, record)
    assert len(capsys.readouterr().out.splitlines()) <= 24
    terminal.print_statement(statement, record, full=True)
    output = capsys.readouterr().out
    assert "[red]title[/red]" in output
    assert r"\x1b[2J\u202e :smile:" in output
    assert all(step["id"] in output for step in statement["steps"])


def test_an_ascii_terminal_does_not_crash_it(record, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    terminal.print_statement(record["statements"][0], record)
    assert rb"Erd\u0151s" in stream.buffer.getvalue()


def test_errata_and_thresholds(record, capsys):
    terminal.print_errata(record)
    terminal.print_thresholds(record)
    output = capsys.readouterr().out
    assert output.index("LINES THAT MUST CHANGE") < output.index(r"x^{2} \le x") < output.index("TYPOS")
    assert output.index("TYPOS") < output.index(r"$f(x) \le x$")
    assert "k >= 21, forced by lemma1.growth" in output


def test_an_answer_echoes_the_claim_and_gives_the_witness():
    found = answer(parse_claim("x^2 <= x", ["x > 0"]))
    rows = dict(line.split(maxsplit=1) for line in plain.table(plain.answer_rows(found)).splitlines())
    assert (rows["claim"], rows["for"], rows["verdict"]) == ("x^2 <= x", "x > 0", "refuted")
    assert rows["witness"] == f"x = {found['witness']['x']}"


def test_the_printer_for_prove_loads_no_heavy_library():
    code = "import sys, verify.report.plain; print({'rich', 'jinja2', 'matplotlib', 'latex2mathml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_progress_is_a_few_plain_lines_when_piped(capsys):
    with progress(100, "checking") as advance:
        for _ in range(100):
            advance()
    output = capsys.readouterr()
    assert not output.out
    assert output.err.splitlines() == [f"checking: {done}/100" for done in (25, 50, 75, 100)]


def test_progress_is_a_bar_on_a_terminal(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    with progress(2, "checking") as advance:
        advance()
    assert "1/2" in screen.getvalue()
    assert "\x1b[" in screen.getvalue()
