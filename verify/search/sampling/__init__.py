"""Points of a domain, and quick values there. They steer the searches, and prove nothing."""
