"""Which paper `all` checks, and where its proof files are."""

from pathlib import Path

from verify.errors import InputError

TITLE = (
    "Near-Optimal Statistical Query Lower Bounds for Agnostically Learning Intersections of Halfspaces "
    "with Gaussian Marginals"
)
CITATION = "Proceedings of Thirty Fifth Conference on Learning Theory, PMLR 178:283-312, 2022"
TRANSCRIPTION = (
    "The transcription is model-labelled. It was made from a plain-text copy of the paper with its formulas in LaTeX "
    "(SHA-256 92d4a622b46c2248), which bears no page numbers or version mark and was not compared with the PMLR "
    "typesetting."
)


def paper_files() -> list[Path]:
    """The paper's proof files: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    folder = package / "proofs" if (package / "proofs").is_dir() else package.parent / "proofs"
    if not (files := sorted(folder.glob("*.proof"))):
        raise InputError("the paper's proof files are missing; install the package again", str(folder))
    return files
