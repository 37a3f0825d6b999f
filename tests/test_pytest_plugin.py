import os
import subprocess
import sys
from pathlib import Path

import verify

FILES = {
    "base.proof": 'section base "Base"\nlet c = 2\nstep positive: c > 0',
    "mine.proof": """result mine "Mine"
        uses base
        step right: c < 3
        step wrong: c < 1
        step known: c = 5
          erratum false "A slip."
          repair c = 2
        step words: "By symmetry."
          assumed "No numeric content."
        """,
    "broken.proof": 'result broken "Broken"\nstep a: 2x > 0',
    "paper.tex": "\\documentclass{article}\\newcommand{\\two}{2}\\begin{document}\\input{part}\\end{document}",
    "part.tex": "% verify: x in [0, 1]\n\\[ x < \\two \\]\n",
    "unmarked.tex": "\\[ 1 < 0 \\]\n",
}


def run(folder, *options):
    for name, text in FILES.items():
        (folder / name).write_text(text)
    root = str(Path(verify.__file__).parent.parent)
    environment = {**os.environ, "PYTHONPATH": root, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "verify.pytest_plugin", "-rA", *options]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False).stdout


def test_each_step_is_one_test(tmp_path):
    output = run(tmp_path, "--verify", "--continue-on-collection-errors")
    assert "1 failed, 4 passed, 1 skipped, 1 error" in output
    assert "FAILED mine.proof::mine.wrong" in output
    assert "PASSED paper.tex::" in output
    assert "broken.proof:2:10: an operator is missing" in output


def test_strict_fails_on_a_known_erratum(tmp_path):
    assert "1 failed, 3 deselected" in run(tmp_path, "--verify-strict", "mine.proof", "-k", "known")


def test_nothing_is_collected_unasked(tmp_path):
    assert "no tests ran" in run(tmp_path)
