""".blend and FBX levels. `reading` and `program` run here; the other modules run inside Blender, on its NumPy."""
