"""Recorded camera moves, replayed on new subjects (Sanokho et al.)."""
