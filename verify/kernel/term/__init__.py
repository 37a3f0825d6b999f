"""Expressions and claims."""
