"""Values at one exact point."""
