"""The live viewer, in a browser."""
