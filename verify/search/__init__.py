"""Untrusted: grids, counterexamples, proof strategies and thresholds."""
