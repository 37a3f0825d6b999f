"""Unpacks the TeX files of an archive, as arXiv and Overleaf make them, and finds the main one."""

from __future__ import annotations

import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from verify.errors import InputError
from verify.run.folder import is_inside

MAX_MEMBERS, MAX_UNPACKED_BYTES, MAX_SOURCE_BYTES = 10_000, 1_000_000_000, 50_000_000
_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
_SOURCES = ("", ".tex", ".ltx", ".sty", ".cls", ".def", ".clo", ".cfg", ".inc", ".tikz", ".txt")
_CLASS = re.compile(rb"(?m)^[^%\n]*\\document(class|style)(?!.*\{(subfiles|standalone)\})")


@contextmanager
def opened(path: Path, root: Path | None) -> Iterator[tuple[Path, Path | None]]:
    """The main file and the root. Those of an archive last until the block ends."""
    if not path.name.lower().endswith(_ARCHIVES):
        yield path, root
        return
    with TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        try:
            _unpack(path, folder)
        except (OSError, EOFError, RuntimeError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"the archive cannot be unpacked: {error}", str(path)) from None
        mains = [each for each in sorted(folder.rglob("*.tex")) if each.is_file() and _CLASS.search(each.read_bytes())]
        if not mains:
            raise InputError("the archive holds no .tex file with a \\documentclass", str(path))
        yield min(mains, key=lambda each: (len(each.parts), each.stem != "main", -each.stat().st_size)), folder


def _members(path: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Only a regular file has content, so no link is ever made or followed."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                yield entry.filename, entry.file_size, None if entry.is_dir() else zipped.open(entry)
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                yield member.name, member.size, tar.extractfile(member) if member.isreg() else None


def _unpack(path: Path, folder: Path) -> None:
    total = kept = 0
    for count, (name, size, content) in enumerate(_members(path), 1):
        is_source = PurePosixPath(name).suffix.lower() in _SOURCES
        total, kept = total + size, kept + size * is_source
        if count > MAX_MEMBERS or total > MAX_UNPACKED_BYTES or kept > MAX_SOURCE_BYTES:
            limits = f"{MAX_MEMBERS:,} files, {MAX_UNPACKED_BYTES:,} bytes, and {MAX_SOURCE_BYTES:,} bytes of TeX"
            raise InputError(f"an archive may hold at most {limits}", str(path))
        if content is not None and is_source:
            if not is_inside(name):
                raise InputError(f"the archive's file `{name}` would lie outside it", str(path))
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.read(size))
