"""Which edge of the graph to take, when the camera has to move on (Sanokho, 6).

The graph's costs sift the edges. What is left is checked where the subjects really stand, and then played ahead, so
that the camera does not go to a move that is about to fail.
"""

import math
from typing import NamedTuple

from dollygrip.framing.body import CHEST, body_point
from dollygrip.framing.rules import crosses_line, is_jump_cut
from dollygrip.geometry.chance import uniform
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import angles_of, compose, from_rotvec, rotate
from dollygrip.geometry.vectors import TINY, ZERO, distance, lerp, row, scaled, sub, vec
from dollygrip.model.arrays import Floats, Ints, Quat, Vec
from dollygrip.model.subject import HUMAN_HEIGHT
from dollygrip.moves.cues import Cue, camera_at, joined
from dollygrip.moves.graph import (
    LEAST_MOMENTS,
    SPACING,
    Node,
    Nodes,
    cut_cost,
    glide_cost,
    node_at,
    side_on_stage,
)
from dollygrip.moves.outlook import SURPRISE_MOMENTS
from dollygrip.moves.setups import as_stance
from dollygrip.moves.thick_path import Tolerance, Trial, has_room, play_ahead, risk_of, shows_subjects

NOTHING, GLIDE, CUT = range(3)

ENTRY_GAP = 8
"""Nodes between the places at which one move is tried: nearer ones would fail for the same reason."""

CUTS_PER_MOVE = 2

_WHOLE_NODES = 50
"""A move of up to 10 s is played from its beginning."""

BUDGET = 100
"""A search tries no further move once it has played this many moments ahead."""

_UNHIDDEN, _A_GLIMPSE = Tolerance(0, 0, 0), Tolerance(1, 1, 0)
"""What is asked of a new move in the likeliest future, and in the others."""

_RULE_MARGIN = 0.1
"""A cut must keep the rules even if it were this share smaller, or the line this many radians off."""


class Leaving(NamedTuple):
    """The camera that is to be left."""

    eye: Vec
    velocity: Vec
    rotation_xyzw: Quat
    half_height: float
    move: int
    time_s: float
    may_cut: bool
    under_rules: bool
    """False before the first frame, when there is no picture for the next to clash with."""


class Search(NamedTuple):
    nodes: Nodes
    order: Ints
    """The moves that fit, the most wanted first."""
    lines: Floats
    """A point and a direction for each line of interest."""
    now: Floats
    """The outlook's present stance."""
    closer: float
    """How far in from a move a cut may start, if the move itself has no room."""
    least_moments: int
    most_risk: float
    seed: int


class Choice(NamedTuple):
    edge: int
    cue: Cue
    lasts: int


@kernel
def choose(trial: Trial, search: Search, leaving: Leaving) -> Choice:
    """The first edge whose move lasts as far as can be seen; or else the longest lasting, if that is long enough."""
    nodes, stance = search.nodes, as_stance(search.now[0])
    old, spent = _on_stage(leaving, search.now, trial.ahead.filmed), 0
    furthest = trial.ahead.stances.shape[1] - 1
    best = Choice(NOTHING, Cue(-1, 0.0, stance, ZERO, ZERO, ZERO, ZERO), search.least_moments - 1)
    for move in search.order:
        index = _nearest_glide(nodes, move, old) if leaving.under_rules else -1
        if index >= 0:
            cue = Cue(move, node_at(nodes, index).time_s, stance, ZERO, ZERO, ZERO, ZERO)
            cue = joined(trial.reel, trial.picture, cue, search.now, leaving.eye, leaving.velocity)
            best, work = _better(trial, search, best, Choice(GLIDE, cue, _moments_left(nodes, index)))
            spent += work
        index = _entry(nodes, move, search.seed) - ENTRY_GAP
        for _ in range(CUTS_PER_MOVE * leaving.may_cut):
            index = _next_cut(nodes, move, index + ENTRY_GAP, old, leaving.under_rules)
            if index == nodes.firsts[move + 1]:
                break
            for steps_in in range(1 + (search.closer > 0.0)):
                bend = 0.0, 0.0, steps_in * search.closer
                cue = Cue(move, node_at(nodes, index).time_s, stance, bend, ZERO, bend, bend)
                spent += 1
                if best.lasts < furthest and _may_start(trial, search, leaving, cue):
                    best, work = _better(trial, search, best, Choice(CUT, cue, _moments_left(nodes, index)))
                    spent += work
        if best.lasts == furthest or spent > BUDGET:
            break
    return best


@kernel
def _better(trial: Trial, search: Search, best: Choice, offer: Choice) -> tuple[Choice, int]:
    """Plays `offer` ahead, for at most as long as it claims to last. Gives the better choice, and the work done."""
    lasts = play_ahead(trial, offer.cue, 0, min(offer.lasts, trial.ahead.stances.shape[1] - 1), _UNHIDDEN).lasts
    if lasts <= best.lasts:
        return best, lasts + 1
    safe = risk_of(trial, offer.cue, SURPRISE_MOMENTS, _A_GLIMPSE) <= search.most_risk
    return Choice(offer.edge, offer.cue, lasts) if safe else best, lasts + 3 * len(trial.ahead.odds)


@kernel
def _moments_left(nodes: Nodes, index: int) -> int:
    return nodes.firsts[nodes.moves[index] + 1] - 1 - index


@kernel
def _on_stage(leaving: Leaving, now: Floats, filmed: int) -> Node:
    """The camera as the graph would have it."""
    stance = as_stance(now[0])
    heading, scale = stance.heading, HUMAN_HEIGHT / stance.height
    if filmed == 2:
        heading = angles_of(sub(stance.second, stance.first))[0]
        scale = SPACING / max(distance(stance.first, stance.second), TINY)
    turn = from_rotvec((0.0, 0.0, -heading))
    eye = scaled(rotate(turn, sub(leaving.eye, stance.first)), scale)
    velocity = scaled(rotate(turn, sub(leaving.velocity, vec(now[1]))), scale)
    rotation = compose(turn, leaving.rotation_xyzw)
    return Node(eye, velocity, rotation, leaving.half_height, side_on_stage(eye), leaving.move, leaving.time_s, 0.0)


@kernel
def _nearest_glide(nodes: Nodes, move: int, old: Node) -> int:
    best, least = -1, math.inf
    for index in range(nodes.firsts[move], nodes.firsts[move + 1] - LEAST_MOMENTS):
        gap = distance(old.eye, row(nodes.eyes, index))
        if gap < least and glide_cost(old, node_at(nodes, index)) == 0.0:
            best, least = index, gap
    return best


@kernel
def _entry(nodes: Nodes, move: int, seed: int) -> int:
    """Where to start trying a move: at its beginning, or anywhere in one that is too long to be played whole."""
    spare = nodes.firsts[move + 1] - nodes.firsts[move] - _WHOLE_NODES
    return nodes.firsts[move] + int(uniform(seed, move) * max(spare, 0))


@kernel
def _next_cut(nodes: Nodes, move: int, first: int, old: Node, under_rules: bool) -> int:
    """The first node from `first` on that a cut leads to, or else the one after the move's last."""
    for index in range(first, nodes.firsts[move + 1] - LEAST_MOMENTS):
        if not under_rules or cut_cost(old, node_at(nodes, index)) == 0.0:
            return index
    return nodes.firsts[move + 1]


@kernel
def _may_start(trial: Trial, search: Search, leaving: Leaving, cue: Cue) -> bool:
    """Whether a cut to the cue keeps the rules, and lands in the clear with the subjects in view."""
    setup = camera_at(trial.reel, trial.picture, cue, search.now[0])
    if leaving.under_rules:
        eye, zoom = lerp(setup.eye, leaving.eye, _RULE_MARGIN), leaving.half_height / setup.half_height
        for index in range(trial.ahead.filmed):
            chest = body_point(trial.ahead.bodies[0, 0], index, CHEST)
            nearly_jumps = is_jump_cut(leaving.eye, eye, chest, zoom ** (1.0 - _RULE_MARGIN))
            if nearly_jumps or is_jump_cut(leaving.eye, setup.eye, chest, zoom):
                return False
        for line in range(0, len(search.lines), 2):
            for turn in (-_RULE_MARGIN, 0.0, _RULE_MARGIN):
                direction = rotate(from_rotvec((0.0, 0.0, turn)), row(search.lines, line + 1))
                if crosses_line(leaving.eye, setup.eye, row(search.lines, line), direction):
                    return False
    return shows_subjects(trial, setup, 0, 0) and has_room(trial, setup.eye, setup.eye, 0, 0)
