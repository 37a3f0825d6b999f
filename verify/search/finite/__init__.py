"""Points, counterexamples, curves and constants for claims about functions, vectors, chance and orders of growth."""
