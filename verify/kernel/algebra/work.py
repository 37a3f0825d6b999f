"""A count of the terms that exact algebra has handled. No rule reads it; the search's budget does."""


class Work:
    done = 0
