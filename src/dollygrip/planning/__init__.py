"""Routes, prediction, the guard and whole-take optimisation."""
