import os
import subprocess
import sys
from pathlib import Path

import pytest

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


def run(folder, *options, files=FILES):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    root = str(Path(verify.__file__).parent.parent)
    environment = {**os.environ, "PYTHONPATH": root, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "pytest_verify_appendix", "-rA", *options]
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


FALSE = "% verify: x > 0\n\\[ x < 0 \\]\n"
MAIN = "\\documentclass{article}\\begin{document}\\input{parts/one}\\end{document}"


def test_nothing_is_left_out(tmp_path):
    files = {
        "BAD.TEX": FALSE,
        "WORSE.PROOF": 'lemma 1 "A"\nstep a: 2 < 1',
        "misspelt.tex": FALSE.replace("verify", "verfiy"),
        "lost.tex": "\\begin{document}\\input{nowhere}\\end{document}",
        "first.tex": FALSE + "\\input{second}",
        "second.tex": "\\input{first}",
        "report.json": "{}",
        "certificates/a.json": "{}",
    }
    lines = run(tmp_path, "--verify", "--continue-on-collection-errors", files=files).splitlines()
    failed = {line.split()[1].partition("::")[0] for line in lines if line.startswith(("FAILED", "ERROR"))}
    assert failed == {"BAD.TEX", "WORSE.PROOF", "misspelt.tex", "lost.tex", "first.tex"}


@pytest.mark.parametrize("place", ["parts", "parts/one.tex", "."])
def test_a_part_is_checked_once_and_with_its_main_file(tmp_path, place):
    files = {"main.tex": "\\def\\two{2}" + MAIN, "parts/one.tex": FILES["part.tex"], "pytest.ini": ""}
    assert " 1 passed in " in run(tmp_path, "--verify", place, files=files)


def test_the_copies_in_a_folder_of_reports_are_passed_over(tmp_path, cli):
    (tmp_path / "base.proof").write_text(FILES["base.proof"])
    assert cli("check", tmp_path / "base.proof", "--out", tmp_path, "--jobs", 1).status == 0
    assert " 1 passed in " in run(tmp_path, "--verify", files={})


@pytest.mark.parametrize("option", ["action='store_true'", "type=int, nargs='?', const=1"])
def test_a_project_keeps_its_own_verify_module_and_option(tmp_path, option):
    files = {
        "verify.py": "MINE = True",
        "conftest.py": f"def pytest_addoption(parser):\n    parser.addoption('--verify', {option})",
        "test_it.py": "import verify\ndef test_it(request):\n    assert verify.MINE and request.config.option.verify",
    }
    assert " 1 passed in " in run(tmp_path, "--verify", files=files)


def test_a_display_that_cannot_be_read_fails_beside_the_others(tmp_path):
    files = {"a.tex": "% verify: x > 0\n\\[ x < 2x \\]\n% verify: x > 0\n\\[ x < \\unknown \\]\n"}
    assert " 1 failed, 1 passed in " in run(tmp_path, "--verify", files=files)
