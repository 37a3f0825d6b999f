"""Reads claims from LaTeX. What has two readings, or none that is known, is refused with its place.

The stages: `tex` does TeX's part and finds the marks and the displays, `layout` gives a display its shape, `formula`
parses it to syntax trees, and `marks` and `displays` make the steps.
"""

from verify.language.latex_reader.claims import parse_latex_claim, parse_latex_expression
from verify.language.latex_reader.paper import read_paper

__all__ = ["parse_latex_claim", "parse_latex_expression", "read_paper"]
