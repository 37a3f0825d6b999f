"""The least value of one variable from which a claim holds."""
