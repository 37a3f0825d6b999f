"""Points of a domain and values there: to steer the search, and to try a claim on a grid."""
