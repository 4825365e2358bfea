"""The demo level and what happens in it."""
