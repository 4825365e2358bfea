"""Generated walks: a person who goes from place to place in any level, walking, running or sprinting, with pauses.

`walks(world, start, count)` finds the floor that can be reached from `start` (one place or several). Each leg takes
a short route that keeps off the walls, slows for bends, and comes to a stop; the next may go straight back.
"""

import itertools

import numpy as np
from scipy import ndimage, sparse

import dollygrip as dg
from dollygrip.planning.floors import floor_round

SPEEDS, SPEEDING_UP, CORNERING = (1.5, 4.0, 4.0, 6.5), 8.0, 12.0
SPACING, FPS = 0.05, 60


def walks(world, start, count=2, seconds=45.0, seed=0):
    """Motions at 60 frames a second, each from a place of its own."""
    places, graph = floor_round(world, np.array(start, float, ndmin=2))
    return [_walk(places, graph, seconds, np.random.default_rng([seed, index])) for index in range(count)]


def through(points, speed=4.0, pause_s=1.0):
    """The motion of a person who goes along a polyline, from rest to rest, and then waits."""
    return _motion([_leg(np.asarray(points, float), speed, pause_s)])


def _walk(places, graph, seconds, random):
    here, legs = random.integers(len(places)), []
    while sum(map(len, legs)) <= seconds * FPS:
        costs, before = sparse.csgraph.dijkstra(graph, directed=False, indices=here, return_predecessors=True)
        route = [random.choice(np.flatnonzero((costs > min(4.0, costs.max() / 2)) & (costs < 50.0)))]
        while route[-1] != here:
            route.append(before[route[-1]])
        legs.append(_leg(places[route[::-1]], random.choice(SPEEDS), random.choice([0.0, random.uniform(0, 1.5)])))
        here = route[0]
    return _motion(legs, round(seconds * FPS) + 1)


def _motion(legs, frames=None):
    positions = ndimage.gaussian_filter1d(np.vstack(legs), 0.05 * FPS, axis=0, mode="nearest")[:frames]
    return dg.Motion(np.arange(len(positions)) / FPS, positions)


def _leg(corners, speed, pause_s):
    gone = _gone(corners)
    points = _at(np.linspace(0, gone[-1], int(gone[-1] / SPACING) + 2), gone, corners)
    points = ndimage.gaussian_filter1d(points, 0.3 / SPACING, axis=0, mode="nearest")
    points[0], points[-1] = corners[0], corners[-1]
    gone = _gone(points)
    bends = np.linalg.norm(np.gradient(np.gradient(points, gone, axis=0), gone, axis=0), axis=1)
    squared = np.minimum(speed**2, CORNERING / bends.clip(1e-6))
    squared[[0, -1]] = 0.0
    order = range(len(points))
    for last, index in itertools.chain(itertools.pairwise(order), itertools.pairwise(reversed(order))):
        squared[index] = min(squared[index], squared[last] + 2 * SPEEDING_UP * abs(gone[index] - gone[last]))
    speeds = np.sqrt(squared)
    times = np.r_[0, np.cumsum(2 * np.diff(gone) / (speeds[1:] + speeds[:-1]))]
    return _at(np.arange(0, times[-1] + pause_s, 1 / FPS), times, points)


def _gone(points):
    return np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]


def _at(marks, known, points):
    return np.column_stack([np.interp(marks, known, axis) for axis in points.T])
