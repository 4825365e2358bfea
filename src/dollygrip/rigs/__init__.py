"""Cameras that move frame by frame."""
