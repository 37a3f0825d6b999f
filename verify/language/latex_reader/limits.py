"""Limits on LaTeX input, beside those of `verify.language.limits`."""

MAX_TOTAL_BYTES = 20_000_000
MAX_FIGURE_BYTES = 200_000
MAX_INPUT_DEPTH = 30
MAX_DISPLAY_TOKENS = 50_000
MAX_NESTING = 60
# Tokens that macros may produce: from one use in the file, and in the whole paper.
MAX_EXPANSION = 50_000
MAX_TOTAL_EXPANSION = 1_000_000

TOO_NESTED = f"this formula is nested more than {MAX_NESTING} deep"
