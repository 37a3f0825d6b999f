"""Parses the text language: `grammar` defines it, `parser` runs it, and `nodes` makes the syntax tree."""
