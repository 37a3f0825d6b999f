"""The tutorial's commands run as written, and print what it shows."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TUTORIAL = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
needs_tex = pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("bibtex")), reason="needs TeX")


def commands():
    """Each command of the console blocks, with the lines shown after it."""
    found = []
    for line in "".join(re.findall(r"```console\n(.*?)```", TUTORIAL, re.DOTALL)).splitlines():
        if line.startswith("$ "):
            found.append([line[2:], []])
        elif line.startswith("> "):
            found[-1][0] += "\n" + line[2:]
        else:
            found[-1][1].append(line)
    return found


@needs_tex
def test_from_first_run_to_cited_report(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = f'exec 2>&1; verify() {{ {shlex.quote(sys.executable)} -m verify "$@"; }}\n'
    script += "".join(f"{command}\necho @@@\n" for command, _ in commands())
    environment = os.environ | {"PYTHONPATH": str(ROOT), "NO_COLOR": "1"}
    ran = subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    outputs = ran.stdout.split("@@@")[:-1]
    for (command, shown), output in zip(commands(), outputs, strict=True):
        assert bool(shown) == bool(output.strip()), f"{command}\n{output}"
        for line in shown:
            assert " ".join(line.split()) in " ".join(output.split()), f"{command}\n{output}"
    folder = tmp_path / "tutorial"
    assert "undefined" not in (folder / "note.log").read_text(errors="replace")
    assert "digest" in (folder / "note.bbl").read_text()
    assert r"eq_draws.threshold}{\ensuremath{n \ge 90}}" in (folder / "macros.tex").read_text()


@needs_tex
def test_the_example_compiles_unchanged(tmp_path):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", ROOT / "examples/appendix.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "appendix.pdf").is_file()


def test_the_excerpts_are_the_examples():
    excerpts = re.findall(r"```latex\n(.*?)```", TUTORIAL, re.DOTALL)
    assert excerpts
    for excerpt in excerpts:
        assert excerpt in (ROOT / "examples/appendix.tex").read_text()
