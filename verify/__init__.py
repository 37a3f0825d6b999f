"""Checks the mathematics in a paper's appendix."""
