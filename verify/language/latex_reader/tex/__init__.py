"""TeX's part of the reading: tokens, files, macros, and the walk that finds the marks and the displays."""
