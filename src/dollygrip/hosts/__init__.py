"""Blender, Panda3D, MuJoCo and the browser viewer."""
