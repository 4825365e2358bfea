"""USD stages in."""
