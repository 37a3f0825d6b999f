"""Exact algebra, and what a context shows of signs and domains."""
