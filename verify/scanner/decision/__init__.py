"""Gives one link its outcome. `outcome.py` is the way in."""
