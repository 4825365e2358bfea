"""Threads chains of small spheres through doors and gaps, but only where they join or shorten routes."""

import math

import numpy as np

from dollygrip.geometry.heap import pop, push
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import in_rows, on_stack
from dollygrip.geometry.threads import Progress, in_chunks
from dollygrip.geometry.vectors import distance, dot, lerp, moved, row, scaled, sub, unit
from dollygrip.model.arrays import Bools, Floats, Ints, Vec
from dollygrip.roadmap.balls import RADIUS, set_sphere, tangent_ball
from dollygrip.roadmap.grid import MOST_NEAR, Grid, holder, insert, near, spare, with_room
from dollygrip.roadmap.growth import Site, is_within

TIGHTEST = 0.01
"""In camera radii: the least room to spare, on each side, in a passage that is found."""

_MOST_LINKS = 4096
_CHAIN_FLOATS = 4 * _MOST_LINKS
_WORTHWHILE = 1.6
"""A passage is kept if the way round is this many times as long."""
_MOST_VISITS = 512
_STRIDE, _GROWTH = 1.3, 1.3


def thread_passages(site: Site, grid: Grid, candidates: Floats, ways: Floats, progress: Progress) -> Grid:
    """Tries each candidate that sits in an opening, the widest first."""
    openings = np.flatnonzero(ways.any(axis=1) & (candidates[:, RADIUS] > TIGHTEST * site.camera_radius))
    openings = openings[np.argsort(-candidates[openings, RADIUS], kind="stable")]
    candidates, ways, pending = candidates[openings], ways[openings], np.ones(len(openings), bool)
    # All cores drop the many that add nothing. The rest go in turn, since each can make the next needless.
    in_chunks(_thread, len(pending), site, grid, candidates, ways, pending, False, chunk=256, progress=progress)
    while pending.any():
        grid, first = with_room(grid, 2 * _MOST_LINKS), int(pending.argmax())
        _thread(first, min(first + 4096, len(pending)), site, grid, candidates, ways, pending, True)
    return grid


@kernel(nogil=True)
def _thread(
    first: int, stop: int, site: Site, grid: Grid, candidates: Floats, ways: Floats, pending: Bools, keep: bool
) -> None:
    chain = in_rows(on_stack(_CHAIN_FLOATS, np.float64), 4)
    for index in range(first, stop):
        if keep and spare(grid) < _MOST_LINKS:
            return
        if pending[index]:
            set_sphere(chain, 0, row(candidates, index), candidates[index, RADIUS])
            count = _useful_chain(site, grid, chain, row(ways, index))
            pending[index] = count > 0 and not keep
            for link in range(count if keep else 0):
                insert(grid, row(chain, link), chain[link, RADIUS])


@kernel
def _useful_chain(site: Site, grid: Grid, chain: Floats, way: Vec) -> int:
    """Extends the chain's first sphere both ways, and gives the number of its spheres; 0 if it is not needed."""
    middle, one, length = _march(site, grid, chain, 1, way)
    if one < 0:
        return 0
    count, other, more = _march(site, grid, chain, middle, scaled(way, -1.0))
    if other < 0 or _is_joined(grid, one, other, _WORTHWHILE * (length + more)):
        return 0
    return count


@kernel
def _march(site: Site, grid: Grid, chain: Floats, count: int, heading: Vec) -> tuple[int, int, float]:
    """Adds spheres along the middle of a passage, until one's centre is in the grid's spheres.

    Gives the new count, that sphere of the grid (-1 at a dead end), and the way to its centre in metres.
    """
    centre, radius, length, stride = row(chain, 0), chain[0, RADIUS], 0.0, _STRIDE
    while count < _MOST_LINKS and stride > 0.3:
        wanted = site.camera_radius + _GROWTH * radius + 0.1 * site.camera_radius
        ball = tangent_ball(site.level, moved(centre, heading, stride * radius), wanted, wanted)
        step, fits = sub(ball.centre, centre), ball.room - site.camera_radius
        apart = distance(ball.centre, centre)
        if fits < TIGHTEST * site.camera_radius or apart > 0.95 * (radius + fits):
            stride /= 2.0
            continue
        if dot(step, heading) < 0.2 * stride * radius or not is_within(site, ball.centre, 0.0):
            break
        set_sphere(chain, count, ball.centre, fits)
        centre, radius, heading = ball.centre, fits, unit(lerp(heading, unit(step), 0.5))
        count, length, stride = count + 1, length + apart, _STRIDE
        reached = holder(grid, centre)
        if reached >= 0:
            return count, reached, length + distance(centre, row(grid.spheres, reached))
    return count, -1, math.inf


@kernel
def _is_joined(grid: Grid, start: int, goal: int, within: float) -> bool:
    """Whether a greedy search finds a way no longer than `within` from one sphere's centre to another's."""
    keys, queue = on_stack(_MOST_VISITS, np.float64), on_stack(_MOST_VISITS, np.int64)
    visited, lengths = on_stack(_MOST_VISITS, np.int64), on_stack(_MOST_VISITS, np.float64)
    found, target = on_stack(MOST_NEAR, np.int64), row(grid.spheres, goal)
    visited[0], lengths[0], count, size = start, 0.0, 1, push(keys, queue, 0, 0.0, 0)
    while size:
        here, gone = visited[queue[0]], lengths[queue[0]]
        if here == goal:
            return True
        size, centre = pop(keys, queue, size), row(grid.spheres, here)
        for slot in range(near(grid, centre, grid.spheres[here, RADIUS], found)):
            there = row(grid.spheres, found[slot])
            length, left = gone + distance(centre, there), distance(there, target)
            if length + left <= within and count < _MOST_VISITS and not _lists(visited, count, found[slot]):
                visited[count], lengths[count] = found[slot], length
                size, count = push(keys, queue, size, length + 2.0 * left, count), count + 1
    return False


@kernel
def _lists(items: Ints, count: int, item: int) -> bool:
    slot = 0
    while slot < count and items[slot] != item:
        slot += 1
    return slot < count
