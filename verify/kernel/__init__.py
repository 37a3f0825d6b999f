"""The only code that issues verdicts. It imports the standard library and flint, nothing else."""
