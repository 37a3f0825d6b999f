"""Expressions and claims as text and as LaTeX, in forms that read back."""
