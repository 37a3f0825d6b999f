"""Checks a paper that nobody marked: from its displays and its text to claims, and from those to outcomes."""
