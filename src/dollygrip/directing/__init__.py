"""Which camera is on screen."""
