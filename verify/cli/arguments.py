"""The commands and their options."""

from argparse import ArgumentParser, ArgumentTypeError, HelpFormatter, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

from verify.errors import InputError

# Put before a word such as `-x<=0`, which argparse would take for an option. No real argument can hold it.
_NOT_AN_OPTION = "\0"


class _Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # With no width, argparse loads three compression libraries to ask for the terminal's.
        super().__init__(allow_abbrev=False, formatter_class=partial(HelpFormatter, width=80), **options)

    def error(self, message: str) -> NoReturn:
        message = message.replace(_NOT_AN_OPTION, "").replace("\\x00", "")
        raise InputError(f"{message} (see `{self.prog} --help`)")


def _text(word: str) -> str:
    return word.removeprefix(_NOT_AN_OPTION)


def _number(convert: Callable[[str], float], most: int, what: str) -> Callable[[str], float]:
    def read(word: str) -> float:
        try:
            if 0 < (value := convert(_text(word))) <= most:
                return value
        except ValueError:
            pass
        raise ArgumentTypeError(f"expected {what} above 0 and at most {most}, not '{_text(word)}'")

    return read


_SECONDS, _DIGITS = _number(float, 86_400, "a number of seconds"), _number(int, 1_000_000, "a whole number")
_REPEATED = {"action": "append", "default": []}
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "claim": {"metavar": "CLAIM", "help": "a relation, as text or LaTeX"},
    "files": {"metavar": "FILE", "nargs": "+", "help": "a .proof file, or a .tex file with marked displays"},
    "paper": {"metavar": "PAPER", "help": "a main .tex file, or a .tar.gz or .zip that holds one"},
    "id": {"metavar": "ID", "help": "a statement, such as fact30"},
    "step": {"metavar": "STEP", "help": "a step, such as fact30.11"},
    "values": {"metavar": "NAME=VALUE", "nargs": "*", "help": "an exact value for each variable"},
    "folder": {"metavar": "DIR", "help": "a folder that `all` or `check` wrote"},
    "k": {"metavar": "K", "help": "an expression, such as 10^100 or exp(40000)"},
    "d": {"metavar": "D", "help": "the degree"},
    "j": {"metavar": "J", "help": "the index"},
    "--for": {
        **_REPEATED,
        "metavar": "DECL",
        "dest": "declarations",
        "help": "a range, such as 'integer n in [1, oo)'",
    },
    "--assume": {**_REPEATED, "metavar": "REL", "dest": "assumptions", "help": "a hypothesis"},
    "--in": {"metavar": "VAR", "dest": "variable", "required": True, "help": "the variable that grows"},
    "--timeout": {"metavar": "S", "type": _SECONDS, "default": 20, "help": "seconds in all (default 20)"},
    "--step-timeout": {"metavar": "S", "type": _SECONDS, "default": 120, "help": "seconds for one job (default 120)"},
    "--theta": {"metavar": "T", "help": "also give the value at this theta"},
    "--digits": {"metavar": "N", "type": _DIGITS, "default": 30, "help": "significant digits (default 30)"},
    "--out": {"metavar": "DIR", "help": "the folder for the reports"},
    "--root": {"metavar": "DIR", "help": "read no TeX file outside it (default: the paper's Git repository or folder)"},
    "--jobs": {"metavar": "N", "type": _number(int, 256, "a whole number"), "help": "processes (default: one a core)"},
    "--file": {**_REPEATED, "metavar": "FILE", "dest": "files", "help": "read this file, not the paper's proof files"},
}
_FLAGS = {
    "--strict": "also fail on known errata",
    "--fresh": "reuse nothing of an earlier run in the folder",
    "--full": "print every step, with its proof and samples",
    "--json": "print one JSON object and nothing else",
}
_POOL = "--jobs --step-timeout"
_CHECK, _CLAIM = f"--out --fresh --strict {_POOL}", "--for --assume --timeout"
# For each command: the function that runs it, its arguments, and what it does.
_COMMANDS = {
    "all": ("runs.run_all", _CHECK, "check the paper and write the reports (by default to reports/)"),
    "scan": ("scan.run_scan", "paper --root --out --jobs", "check a LaTeX paper as it stands, and list likely slips"),
    "check": ("runs.run_check", f"files --root {_CHECK}", "check your own proof files or LaTeX"),
    "show": ("runs.run_show", f"id --full --file --root {_POOL}", "show one statement"),
    "errata": ("runs.run_errata", f"--file --root {_POOL}", "list each mistake, with its witness and repair"),
    "thresholds": ("runs.run_thresholds", f"--file --root {_POOL}", "give a number for each 'sufficiently large'"),
    "replay": ("replay.run_replay", f"folder {_POOL}", "recheck a run's certificates, with no search"),
    "prove": ("questions.run_claim", f"claim {_CLAIM}", "prove or refute one claim"),
    "threshold": ("questions.run_claim", f"claim --in {_CLAIM}", "find from where on a claim always holds"),
    "eval": ("questions.run_eval", "step values --file --root --timeout", "give both sides of a step at a point"),
    "theta": ("questions.run_quantity", "k --digits --timeout", "compute theta_k"),
    "hermite": ("questions.run_quantity", "j --theta --digits --timeout", "give the J-th Hermite coefficient"),
    "weight": ("questions.run_quantity", "k d --digits --timeout", "compute the cube's Hermite weight up to degree D"),
    "resilience": ("questions.run_quantity", "k d --timeout", "compute a certified alpha for the cube"),
}


def parse_arguments(words: Sequence[str]) -> Namespace:
    parser = _Parser(prog="verify", description="Checks the mathematics in a paper's appendix.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    # Building only the command that was named saves milliseconds at every start.
    for name in words[:1] if words and words[0] in _COMMANDS else _COMMANDS:
        handler, arguments, summary = _COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(handler=handler)
        for argument in (*arguments.split(), "--json"):
            if argument in _FLAGS:
                command.add_argument(argument, action="store_true", help=_FLAGS[argument])
            else:
                command.add_argument(argument, **{"type": _text, **_ARGUMENTS[argument]})
    return parser.parse_args([word if _is_plain(word) else _NOT_AN_OPTION + word for word in words])


def _is_plain(word: str) -> bool:
    """Whether argparse can be left to read the word: it is an option, or has no leading minus sign."""
    name = word.partition("=")[0]
    looks_like_option = name.startswith("--") and len(name) != 3 and (name[2:].replace("-", "") or "x").isalpha()
    return not word.startswith("-") or word == "-h" or looks_like_option
