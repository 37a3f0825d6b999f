"""Bounds for an expression over a box."""
