"""What jobs gave in an earlier run, kept in its folder so that they need not be done again.

The kernel judges a stored certificate again, but that cannot show that it is the one which the search would find, and
nothing at all backs a sample, a study, a page or a failed search. So each entry is sealed with a key that stays in the
user's cache. The seal covers the job with all its arguments, its result, our source and the libraries' versions.
"""

import hmac
import json
import os
import pickle
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import metadata
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from verify.kernel.term.expr import Expr
from verify.run.provenance import fingerprint, library_versions

STORE = ".verify-store.json"
_KEY_BYTES = 32
_OTHER_LIBRARIES = ("clarabel", "matplotlib", "jinja2", "latex2mathml")


class Store:
    """It reads the store of `folder`, if there is one to read. A job is a `partial` of a pure function."""

    def __init__(self, folder: Path | None) -> None:
        self._key = _user_key() + _program()
        self._entries: dict[str, tuple[str, str]] = {}  # by the job's name: a seal, and the result as JSON
        self._earlier: Any = {}
        if folder is not None:
            with suppress(OSError, ValueError, RecursionError):
                self._earlier = json.loads((folder / STORE).read_bytes())

    def get(self, job: Callable[[], Any]) -> Any:
        """What the job gave, or None."""
        name = _name(job)
        with suppress(LookupError, TypeError, ValueError):
            seal, text = self._earlier[name]
            if hmac.compare_digest(seal, self._seal(name, text)):
                self._entries[name] = seal, text
                return json.loads(text)
        return None

    def put(self, job: Callable[[], Any], data: Any) -> None:
        name, text = _name(job), json.dumps(data, separators=(",", ":"))
        self._entries[name] = self._seal(name, text), text

    def call(self, job: Callable[[], Any]) -> Any:
        """What the job gave, or failing that what it gives now."""
        if (data := self.get(job)) is None:
            self.put(job, data := job())
        return data

    def content(self) -> bytes:
        """The store for the next run: just what this one used."""
        return json.dumps(self._entries, sort_keys=True).encode()

    def _seal(self, name: str, text: str) -> str:
        return hmac.digest(self._key, (name + text).encode(), "sha256").hex()


class _Namer(pickle.Pickler):
    def persistent_id(self, data: Any) -> str | None:
        if isinstance(data, dict):  # the variables of a point come in any order
            return _name(sorted(data.items()))
        return _expression_name(data) if isinstance(data, Expr) else None


def _name(data: Any) -> str:
    namer = _Namer(stream := BytesIO())
    namer.fast = True  # equal data then gives equal bytes, whichever of its parts are shared
    namer.dump(data)
    return sha256(stream.getvalue()).hexdigest()


@cache
def _expression_name(expr: Expr) -> str:
    return _name(expr.__reduce__())


def _program() -> bytes:
    package = Path(__file__).parent.parent
    paths = [path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    source = {path.relative_to(package).as_posix(): sha256(path.read_bytes()).hexdigest() for path in paths}
    return fingerprint([source, library_versions(), *map(metadata.version, _OTHER_LIBRARIES)]).encode()


def _user_key() -> bytes:
    """Where no key can be kept, each run has its own, and so reuses nothing."""
    key = secrets.token_bytes(_KEY_BYTES)
    with suppress(OSError):
        path = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "verify", "key")
        if path.is_file() and len(kept := path.read_bytes()) == _KEY_BYTES:
            return kept
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as private:
            private.write(key)
        os.replace(private.name, path)
    return key
