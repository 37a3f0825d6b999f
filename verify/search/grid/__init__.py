"""A claim at a few hundred exact points. Each evaluation is rigorous; nothing is said about other points."""
