"""Generated levels that are hard on a following camera. Each function gives the world and a motion through it."""

import numpy as np
from scipy import sparse
from walks import through, walks

import dollygrip as dg
from dollygrip.geometry.primitives import box, cylinder

GROUND = ((-40, -40, -0.2), (40, 40, 0))


def world_of(*shapes):
    return dg.Scene([dg.Mesh(f"part {index}", *shape) for index, shape in enumerate(shapes)]).world


def ledge_jump():
    """A run off a 4 m ledge, and then along its foot."""
    times = np.arange(0, 7, 1 / 60)
    falling = (times - 2.5).clip(0, np.sqrt(8 / 9.81))
    turning = (times - 3.4).clip(0, 0.6) / 0.6
    velocities = 4.0 * np.column_stack([np.cos(turning * 2.2), np.sin(turning * 2.2)])
    ground = np.cumsum(velocities, axis=0) / 60 + (-10, 0)
    ground[:, 0] = np.where(times > 3.4, np.logaddexp(4 * ground[:, 0], 4.0) / 4, ground[:, 0])
    motion = dg.Motion(times, np.column_stack([ground, 4 - 9.81 * falling**2 / 2]))
    return world_of(box(*GROUND), box((-20, -20, 0), (0, 20, 4))), motion


def sharp_corner():
    """A sprint along a building and round its corner."""
    path = [(-14, -0.7, 0), (0.7, -0.7, 0), (0.7, 12, 0)]
    return world_of(box(*GROUND), box((-20, 0, 0), (0, 20, 8))), through(path, 6.5)


def colonnade():
    """A run that weaves between two rows of columns."""
    columns = [cylinder((x, y, 0), 0.5, 5.0) for x in range(0, 25, 3) for y in (0, 3)]
    path = [(-6, -2), (4.5, -2), (4.5, 5), (10.5, 5), (10.5, 1.5), (16.5, 1.5), (16.5, -2), (28, -2)]
    return world_of(box(*GROUND), *columns), through(np.pad(path, ((0, 0), (0, 1))))


def stone_circle():
    """A run in and out of a ring of twelve standing stones."""
    angles = np.arange(12) * np.pi / 6
    stones = [cylinder((8 * np.cos(angle), 8 * np.sin(angle), 0), 1.1, 4.5, sides=5) for angle in angles]
    gates = [(angle + np.pi / 12, radius) for index, angle in enumerate(angles) for radius in (6, 10)[:: (-1) ** index]]
    path = [(radius * np.cos(angle), radius * np.sin(angle), 0) for angle, radius in gates]
    return world_of(box(*GROUND), *stones), through(path)


def dead_end():
    """A walk to the end of a narrow, roofed passage. A camera that leads the walker in has no way out but a cut."""
    walls = [((0, -1, 0), (12, -0.55, 2.2)), ((0, 0.55, 0), (12, 1, 2.2)), ((12, -1, 0), (12.4, 1, 2.2))]
    shapes = [box(*corners) for corners in (GROUND, *walls, ((0, -1, 2.2), (12.4, 1, 2.4)))]
    return world_of(*shapes), through([(-6, 0, 0), (11.4, 0, 0)], 1.5, pause_s=2.0)


def maze(cells=7, width=2.4, seed=0, seconds=45.0):
    """Walks, runs and sprints in a roofed maze."""
    index = np.arange(cells * cells).reshape(cells, cells)
    pairs = [(index[:-1], index[1:]), (index[:, :-1], index[:, 1:])]
    a, b = np.hstack([[one.ravel(), other.ravel()] for one, other in pairs])
    weights = 1 + np.random.default_rng(seed).random(len(a))
    tree = sparse.csgraph.minimum_spanning_tree(sparse.csr_array((weights, (a, b)), shape=(cells**2,) * 2)).toarray()
    side = cells * width
    walls = [((0, 0), (side, 0)), ((0, side), (side, side)), ((0, 0), (0, side)), ((side, 0), (side, side))]
    for one, other in zip(a, b, strict=True):
        if not tree[one, other]:
            walls.append((np.multiply(divmod(other, cells), width), np.add(divmod(one, cells), 1) * width))
    shapes = [box((*np.subtract(low, 0.1), 0), (*np.add(high, 0.1), 3)) for low, high in walls]
    world = world_of(box((0, 0, -0.2), (side, side, 0)), box((0, 0, 3), (side, side, 3.2)), *shapes)
    return world, walks(world, (width / 2, width / 2, 0), 1, seconds, seed)[0]
