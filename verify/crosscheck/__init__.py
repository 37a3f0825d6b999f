"""The float path and mpmath's second opinion. They can raise an alarm, never a verdict."""
