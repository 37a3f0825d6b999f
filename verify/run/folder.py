"""Writing a folder of reports: all at once, and never over what someone else put there or edited."""

import json
import os
import signal
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import chain, count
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


def as_saved_anywhere(content: bytes) -> bytes:
    """Without what an editor or Git adds unasked."""
    return content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")


def written_files(folder: Path, if_damaged: Iterable[str] = ()) -> dict[str, str]:
    """The manifest. If it is damaged, the files `if_damaged` are on it, as edited."""
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())
        return {name: digest for name, digest in listed.items() if is_inside(name)}
    except OSError:
        return {}
    except (ValueError, AttributeError, RecursionError):
        return dict.fromkeys(if_damaged, "")


def is_as_written(path: Path, digest: str) -> bool:
    if not path.is_file():
        return False
    plain = as_saved_anywhere(content := path.read_bytes())
    return digest in (sha256(each).hexdigest() for each in (content, plain, plain.replace(b"\n", b"\r\n")))


def edited_files(folder: Path) -> list[str]:
    listed = written_files(folder).items()
    return [name for name, digest in listed if (folder / name).is_file() and not is_as_written(folder / name, digest)]


def check_writable(folder: Path, planned: Mapping[str, bytes | None]) -> None:
    """Raise now, before the work, what `write_folder` would raise after it. None stands for content not yet known."""
    with _complaining(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        TemporaryDirectory(prefix=".verify-", dir=nearest).cleanup()
        _ours_to_write(folder, planned, written_files(folder, planned))


def write_folder(folder: Path, reports: Mapping[str, bytes], archive: Mapping[str, bytes]) -> list[str]:
    """Returns a sentence on each file that had been edited.

    An edited report stays in its place. The archive must fit together, so an edited file of it moves aside.
    """
    files, remarks = {**reports, **archive}, []
    with _complaining(folder):
        earlier = written_files(folder, files)
        written = {name: sha256(files[name]).hexdigest() for name in _ours_to_write(folder, files, earlier)}
        contents: dict[str, bytes] = {}
        for name, digest in list(written.items()):
            path = folder / name
            if not path.exists() or is_as_written(path, earlier[name]) or is_as_written(path, digest):
                contents[name] = files[name]
            elif name in reports:
                beside = _free_name(folder, name, ".new", earlier)
                contents[beside], written[beside] = files[name], digest
                remarks.append(f"{path} was edited, so it is kept as it is; this run's version is {folder / beside}")
            else:
                beside = _free_name(folder, name, ".edited", {})
                contents |= {beside: path.read_bytes(), name: files[name]}
                remarks.append(f"{path} was edited; that version is kept as {folder / beside}")
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".verify-", dir=folder) as staging:
            # The first manifest claims the old files and the new, so that even a power cut leaves none disowned.
            moves = [
                (MANIFEST, json.dumps(written | earlier).encode()),
                *contents.items(),
                (MANIFEST, json.dumps(written, indent=1).encode()),
            ]
            for index, (name, content) in enumerate(moves):
                Path(staging, str(index)).write_bytes(content)
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with _uninterrupted():
                for index, (name, _) in enumerate(moves):
                    os.replace(Path(staging, str(index)), folder / name)
                for name in sorted(earlier.keys() - written.keys()):
                    remarks += _remove_stale(folder, name, earlier[name])
    return remarks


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


def _free_name(folder: Path, name: str, suffix: str, earlier: Mapping[str, str]) -> str:
    """A name beside `name` that holds nothing, or only what an earlier run wrote."""
    names = chain([name + suffix], (f"{name}{suffix}{number}" for number in count(2)))
    ours = [each for each in earlier if each.startswith(name) and is_as_written(folder / each, earlier[each])]
    return next(each for each in names if each in ours or not os.path.lexists(folder / each))


def _remove_stale(folder: Path, name: str, digest: str) -> list[str]:
    path = folder / name
    with suppress(OSError):
        if path.is_file() and not is_as_written(path, digest):
            return [f"{path} is not part of this run, but was edited, so it is kept"]
        if path.resolve() == folder.resolve() / name:
            path.unlink()
    return []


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
