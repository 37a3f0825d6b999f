"""From certificates to verdicts."""
