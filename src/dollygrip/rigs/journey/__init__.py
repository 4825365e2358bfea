"""The parts of `Travel`: where to go, by which way, and how to move along it."""
