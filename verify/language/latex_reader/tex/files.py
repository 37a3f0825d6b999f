"""Finds and reads a paper's files. Nothing outside the root is looked at."""

from __future__ import annotations

import os
import re
import unicodedata
from contextlib import suppress
from itertools import product
from pathlib import Path

from verify.errors import InputError
from verify.language.latex_reader.tex.tokens import Token
from verify.language.limits import MAX_FIGURE_BYTES, MAX_FILE_BYTES, MAX_FILES, MAX_TOTAL_BYTES
from verify.language.proof_file.clauses import read_text
from verify.language.syntax import Source


class Files:
    r"""`paths` were read, and are spelt as TeX reached them. `imports` gives the folders that a file searches first."""

    def __init__(self, main: Path, root: Path | None, is_copy: bool = False):
        self.folder, real = main.parent, Path(os.path.realpath(main.parent))
        repository = next((each for each in (real, *real.parents) if os.path.exists(each / ".git")), real)
        self.root = Path(os.path.realpath(root or repository))
        if root and not Path(os.path.realpath(main)).is_relative_to(self.root):
            raise InputError(f"the file lies outside the root, {root}", str(main))
        self._copy = root if is_copy else None
        self.paths: list[Path] = []
        self.texts: dict[str | None, str] = {}
        self.imports: dict[str | None, tuple[str, ...]] = {}

    def find(self, name: str, folders: tuple[str, ...]) -> Path | None:
        for folder, stem, suffix in product((*folders, ""), (name, unicodedata.normalize("NFD", name)), (".tex", "")):
            path = self._place(written := Path(folder, stem + suffix))
            real = Path(os.path.realpath(path))
            allowed = real.is_relative_to(self.root) and ".git" not in real.relative_to(self.root).parts
            # A stored copy has no links, so `link/..` would lead elsewhere in it.
            if allowed and str(real) == os.path.realpath(os.path.abspath(path)) and os.path.isfile(real):
                return Path(os.path.normpath(path)) if written.is_absolute() else path
        return None

    def _place(self, path: Path) -> Path:
        """A run's copy of a paper keeps only the last parts of an absolute path."""
        if self._copy is None or not path.is_absolute():
            return self.folder / path
        parts = Path(os.path.normpath(path)).parts
        tails = (self._copy.joinpath(*parts[start:]) for start in range(1, len(parts)))
        return next(filter(os.path.isfile, tails), path)

    def need(self, name: str, at: Token, folders: tuple[str, ...] | None = None) -> Source:
        if path := self.find(name, folders or self.imports.get(at.file, ())):
            return self.read(path)
        raise at.error(f"there is no file `{name}` in the paper's folder or Git repository, or under `--root DIR`")

    def read(self, path: Path) -> Source:
        """Bytes that are not UTF-8 do no harm in prose or comments, and are refused where a formula holds them."""
        name = os.path.normpath(path)
        if len(self.paths) >= MAX_FILES or sum(map(len, self.texts.values())) > MAX_TOTAL_BYTES:
            raise InputError(f"a paper may input {MAX_FILES:,} files, with {MAX_TOTAL_BYTES:,} bytes in all", name)
        if os.access(name, os.R_OK):  # A file that is refused is still stored, so that a replay refuses it too.
            self.paths.append(path)
        text = read_text(Path(name), errors="replace")
        # TeX reads `^^5c` as the character with that code.
        self.texts[name] = re.sub(r"\^\^([2-7][0-9a-f])", lambda code: chr(int(code[1], 16)), text)
        return Source(self.texts[name], name)

    def read_aside(self, path: Path | None) -> Source | None:
        """A figure, or a file that TeX skips, is not worth a fault, or much time unless it may hold marks."""
        with suppress(InputError, OSError):
            if path and (size := os.path.getsize(path.resolve())) <= MAX_FILE_BYTES:
                return self.read(path) if size <= MAX_FIGURE_BYTES or b"verify" in path.resolve().read_bytes() else None
        return None
