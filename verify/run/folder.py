"""Writing a folder of reports: all at once, and never over a file that someone else put there."""

from __future__ import annotations

import json
import os
import signal
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from verify.errors import InputError

# What earlier runs wrote here: each file's path and SHA-256.
MANIFEST = ".verify-files.json"


def is_inside(name: object) -> bool:
    """Whether a path that was read from a file stays inside the folder that it is relative to."""
    if not isinstance(name, str) or "\\" in name or "\0" in name:
        return False
    path = PurePosixPath(name)
    return bool(path.parts) and not path.is_absolute() and ".." not in path.parts


def check_writable(folder: Path, planned: Mapping[str, bytes | None]) -> None:
    """Raise now, before the work, what `write_folder` would raise after it. None stands for content not yet known."""
    with _complaining(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        TemporaryDirectory(prefix=".verify-", dir=nearest).cleanup()
        _ours_to_write(folder, planned, _manifest(folder))


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    with _complaining(folder):
        earlier = _manifest(folder)
        written = {name: sha256(files[name]).hexdigest() for name in _ours_to_write(folder, files, earlier)}
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".verify-", dir=folder) as staging:
            # The first manifest claims the old files and the new, so that even a power cut leaves none disowned.
            moves = [
                (MANIFEST, json.dumps(earlier | written).encode()),
                *((name, files[name]) for name in written),
                (MANIFEST, json.dumps(written, indent=1).encode()),
            ]
            for index, (name, content) in enumerate(moves):
                Path(staging, str(index)).write_bytes(content)
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with _uninterrupted():
                for index, (name, _) in enumerate(moves):
                    os.replace(Path(staging, str(index)), folder / name)
                _remove_stale(folder, {name: earlier[name] for name in earlier if name not in files})


def _ours_to_write(folder: Path, files: Mapping[str, bytes | None], earlier: Iterable[str]) -> list[str]:
    """Someone else's file with the very content that is wanted is left alone, and stays theirs."""
    names = []
    for name, content in files.items():
        path = folder / name
        blocked = any(os.path.lexists(folder / up) and not (folder / up).is_dir() for up in Path(name).parents)
        if not blocked and (not os.path.lexists(path) or (name in earlier and not path.is_dir())):
            names.append(name)
        elif not path.is_file() or path.read_bytes() != content:
            raise InputError("something that verify did not write is in the way; choose another --out", str(path))
    return names


def _remove_stale(folder: Path, stale: Mapping[str, str]) -> None:
    for name, digest in stale.items():
        path = folder / name
        with suppress(OSError):
            if path.resolve() == folder.resolve() / name and sha256(path.read_bytes()).hexdigest() == digest:
                path.unlink()


def _manifest(folder: Path) -> dict[str, str]:
    if not (path := folder / MANIFEST).exists():
        return {}
    try:
        return {name: digest for name, digest in json.loads(path.read_bytes()).items() if is_inside(name)}
    except (ValueError, AttributeError):
        raise InputError("the list of earlier reports is damaged; choose another --out", str(path)) from None


@contextmanager
def _complaining(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write reports here: {error.strerror}", str(folder)) from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and the like until the block has ended."""
    held: list[int] = []
    stops = (signal.SIGINT, signal.SIGTERM)
    before = {each: signal.signal(each, lambda number, _: held.append(number)) for each in stops}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
    if held:
        signal.raise_signal(held[0])
