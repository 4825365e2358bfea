"""The stages of `plan`: search, refinement, smoothing and flight."""
