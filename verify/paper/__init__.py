"""The paper's objects: Hermite coefficients, theta_k, the cube's weight, TruncHigh."""
