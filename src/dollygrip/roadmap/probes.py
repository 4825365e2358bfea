"""Turns seeds into candidate spheres, and notes those that sit in an opening."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.clearance import clearance
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import ZERO, cross, distance, dot, moved, scaled, set_row, sub, unit, vec
from dollygrip.model.arrays import Floats, Vec
from dollygrip.roadmap.balls import (
    BACKINGS,
    RADIUS,
    Ball,
    first_guess,
    is_cornered,
    is_pinched,
    out_of_corner,
    roughly,
    set_sphere,
    shrunk,
)
from dollygrip.roadmap.grid import Grid, holder
from dollygrip.roadmap.site import COMFORTABLE, Site, comfortable, is_in_slab, is_thrifty, is_within

_FILLS, _NEARLY, _CRAMPED = 0.95, 0.85, 0.7
"""Shares of half a gap's width, for the room at its middle."""


class Openings(NamedTuple):
    spheres: Floats
    """Each between facing walls."""
    ways: Floats
    """The way through."""


def probe(site: Site, grid: Grid, probes: NDArray[Any]) -> tuple[Floats, Openings]:
    """A candidate sphere for each probe whose gap has none in the grid, and those of them that are in an opening."""
    candidates, ways = np.zeros((len(probes), 4)), np.zeros((len(probes), 3))
    in_chunks(_probe, len(probes), site, grid, probes, candidates, ways, chunk=512)
    pinched = ways.any(axis=1) & (candidates[:, RADIUS] > 0.0)
    return candidates, Openings(candidates[pinched], ways[pinched])


@kernel
def settled(site: Site, grid: Grid, seed: Vec, wanted: float, most: float, is_hasty: bool) -> Ball:
    """A `roomy_ball`; or, in haste, one without room as soon as it drifts into the grid's spheres, as most do.

    Haste can miss an opening that lies aslant.
    """
    ball = nothing = Ball(seed, 0.0, ZERO, ZERO)
    for _ in range(1 + BACKINGS):
        guess = first_guess(site.level, seed, wanted, most)
        # Only a short drift is certain. A longer one may be through a door, which the ball would not fit.
        drift = distance(seed, guess.centre)
        certain = min(drift, max(guess.room - drift, COMFORTABLE * site.camera_radius - guess.room + drift))
        if is_hasty and holder(grid, moved(seed, guess.away, certain)) >= 0:
            return nothing
        further = shrunk(site.level, seed, guess, site.exact)
        if further.room <= ball.room:
            break
        ball, most = further, wanted
        if not is_cornered(ball):
            break
        seed = out_of_corner(ball, wanted)
        if is_hasty and (holder(grid, ball.centre) >= 0 or holder(grid, seed) >= 0):
            return nothing
    return ball


@kernel(nogil=True)
def _probe(
    first: int, stop: int, site: Site, grid: Grid, probes: NDArray[Any], candidates: Floats, ways: Floats
) -> None:
    for index in range(first, stop):
        ball = _ball_for(site, grid, probes[index])
        if ball.room <= site.camera_radius or not is_within(site, ball.centre, comfortable(site)):
            continue
        if is_pinched(ball):
            if is_in_slab(site, ball.centre, scaled(ball.away, -1.0), ball.room):
                continue
            through = cross(vec(probes[index].edge), ball.away)
            set_row(ways, index, unit(through) if dot(through, through) > 0.01 else ZERO)
        set_sphere(candidates, index, ball.centre, ball.room - site.camera_radius)


@kernel
def _ball_for(site: Site, grid: Grid, probe: Any) -> Ball:
    seed, middle, half = vec(probe.seed), vec(probe.middle), probe.width / 2.0
    if holder(grid, middle) >= 0:
        return Ball(seed, 0.0, ZERO, ZERO)
    if half < math.inf:
        most, away = roughly(half, site.exact), unit(sub(middle, seed))
        room = clearance(site.level, middle, most)
        if room >= min(most, _FILLS * half) and half < comfortable(site) and away != ZERO:
            return Ball(middle, room, away, scaled(away, -1.0))
        # A gap that is narrower some other way has probes that way too.
        is_wide = probe.width > COMFORTABLE * site.camera_radius and site.grain > 1.0
        if (is_wide and room < _CRAMPED * half) or (is_thrifty(site) and room < _NEARLY * most):
            return Ball(seed, 0.0, ZERO, ZERO)
    is_hasty = vec(probe.edge) == ZERO or is_thrifty(site)
    return settled(site, grid, seed, comfortable(site), comfortable(site), is_hasty)
