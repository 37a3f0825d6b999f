"""Reads proof files. The marks in a LaTeX paper share their clauses, scopes, steps and references."""

from verify.language.proof_file.files import read_proof_files

__all__ = ["read_proof_files"]
