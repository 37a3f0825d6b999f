"""Reads one formula: from its tokens to chains of relations, and from each side to a term with opaque pieces."""
