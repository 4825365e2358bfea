"""Kernels, vector maths, and the world that blocks a camera."""
