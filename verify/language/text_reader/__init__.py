"""Parses the text language: `parser` reads its tokens and operators, and `calls` what is written as a call."""
