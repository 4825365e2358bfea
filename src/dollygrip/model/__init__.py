"""Plain values, errors and the container for what we store."""
