"""Parses atoms to syntax trees: `rows` splits a display into relations, and `expressions` reads their sides."""
