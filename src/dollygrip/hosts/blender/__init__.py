"""The Blender add-on. All but `packing` runs inside Blender, from the zip that `packing` builds."""
