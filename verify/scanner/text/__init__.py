"""Walks through the paper: which facts hold at each display, and what its letters are."""
