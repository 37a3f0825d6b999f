"""Certificates of positivity: a convex solver proposes a sum of products of known sign, and exact algebra checks it."""
