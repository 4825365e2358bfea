"""Free space as overlapping spheres, and visibility between them (Oskam, ch. 4)."""
