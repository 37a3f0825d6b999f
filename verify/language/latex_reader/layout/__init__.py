"""Gives a formula its shape: `cleaning` drops what only affects its looks, and `grouping` builds its `atoms`."""
