"""What every command prints in the same way."""

import sys
from typing import Any, TextIO

from verify.report.text import printable


def print_json(data: Any) -> None:
    import json

    print(json.dumps(data, indent=2))


def remark(message: str, stream: TextIO) -> None:
    print("verify: " + "\n".join(map(printable, message.split("\n"))), file=stream)


def complain(message: str, as_json: bool) -> None:
    remark(message, sys.stderr)
    if as_json:
        print_json({"error": message})
