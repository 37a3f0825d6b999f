"""Turns statements into jobs, and their results into the record."""
