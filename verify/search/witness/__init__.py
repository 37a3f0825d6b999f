"""The hunt for an exact point that meets the hypotheses, or at which a claim fails or has no value."""
