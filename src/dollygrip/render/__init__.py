"""Draws what a camera sees."""
