"""Small levels that several tests use."""

import numpy as np

import dollygrip as dg
from dollygrip.geometry.primitives import box

GROUND = ((-20, -20, -0.2), (20, 20, 0))


def scene_of(*boxes, **named):
    """A scene of boxes, each given as its lowest and highest corner."""
    everything = {f"box {index}": corners for index, corners in enumerate(boxes)} | named
    return dg.Scene([dg.Mesh(name, *box(*corners)) for name, corners in everything.items()])


def world_of(*boxes, **named):
    return scene_of(*boxes, **named).world


def shell(low, high, thickness=0.2):
    """The six boxes that close in a room with these inner corners."""
    outer = np.array([np.subtract(low, thickness), np.add(high, thickness)])
    boxes = []
    for axis in range(3):
        for side, inner in ((1, low), (0, high)):
            boxes.append(outer.copy())
            boxes[-1][side, axis] = inner[axis]
    return boxes


def two_rooms(door_width=1.0, door_y=0.0):
    """A roofed hall from (-6, -4, 0) to (6, 4, 3), split at x = 0 by a wall with one door, 2.1 m high."""
    left, right = door_y - door_width / 2, door_y + door_width / 2
    wall = [((-0.1, -4, 0), (0.1, left, 3)), ((-0.1, right, 0), (0.1, 4, 3)), ((-0.1, left, 2.1), (0.1, right, 3))]
    return [*shell((-6, -4, 0), (6, 4, 3)), *wall]
