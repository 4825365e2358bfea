"""Adapters for game engines and simulators that run in this process: Panda3D and MuJoCo."""
