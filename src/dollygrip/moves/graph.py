"""The camera motion graph: where one move may give way to another, by a cut or by a glide (Sanokho, 5).

Its nodes are the moves, sampled on a standard stage: the first subject's chest is the origin, and the subject faces
along +X, where the second stands. An edge is worked out from its two nodes when it is asked for. That takes less time
than fetching it would, keeps memory in step with the library's size, and serves a camera that is on no node.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dollygrip.framing.rules import MIN_CUT_ANGLE_DEG, MIN_SHOT_S, is_jump_cut, side_of_line
from dollygrip.framing.toric import angle_between
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import quat
from dollygrip.geometry.vectors import ZERO, distance, norm, row, scaled, set_row, sub
from dollygrip.model.arrays import Floats, Ints, Quat, Vec
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.model.subject import HUMAN_HEIGHT
from dollygrip.moves.move import Move
from dollygrip.moves.setups import Picture, Reel, Stance, as_reel, rotation_of, set_up

SAMPLE_S = 0.2
SPACING = 1.5
"""Metres between the two subjects of the standard stage."""

GLIDE_METRES, GLIDE_TURN_DEG, GLIDE_SPEED, GLIDE_ZOOM = 1.0, 30.0, 1.5, 1.35
"""Two cameras that differ by less in place, aim, velocity (m/s) and focal length can be joined without a cut."""

END_S = 1.0
"""No edge lands this near the end of a move."""

LEAST_MOMENTS = math.ceil(MIN_SHOT_S / SAMPLE_S) + 1
SHORTEST_S = round(LEAST_MOMENTS * SAMPLE_S, 9)
"""A move is worth going to only if it will last until the next cut is allowed."""

PLAIN_SIZE_CHANGE = 0.2
"""In picture heights. It grades a jump cut; whether there is one is for the editing rules to say."""

_GLIDE_COSINE = math.cos(math.radians(GLIDE_TURN_DEG) / 2)
_STAGE = Stance(ZERO, (SPACING, 0.0, 0.0), 0.0, HUMAN_HEIGHT)


class Node(NamedTuple):
    """A camera on the standard stage."""

    eye: Vec
    velocity: Vec
    rotation_xyzw: Quat
    half_height: float
    side: float
    """Of the line of interest: 1, -1, or 0 if on it."""
    move: int
    """-1 for a camera that is on none."""
    time_s: float
    left_s: float


class Nodes(NamedTuple):
    firsts: Ints
    """Each move's first node, and then the count of all."""
    moves: Ints
    eyes: Floats
    velocities: Floats
    rotations_xyzw: Floats
    others: Floats
    """Half height, time, time left and side."""


class Edges(NamedTuple):
    """The cost of going to each node. An edge exists where it is 0."""

    cuts: Floats
    glides: Floats


class MoveGraph:
    """Moves, sampled every 0.2 s. Several rigs can share one."""

    def __init__(self, moves: Iterable[Move], *, aspect: float = Lens().aspect) -> None:
        self.moves = list(moves)
        if not self.moves or not all(isinstance(move, Move) for move in self.moves):
            raise BadInput("a graph needs a list of one or more moves")
        self.reel = as_reel(self.moves)
        counts = [math.floor(move.seconds / SAMPLE_S + 1e-9) + 1 for move in self.moves]
        tables = (np.empty((sum(counts), width)) for width in (3, 3, 4, 4))
        self.nodes = Nodes(np.cumsum([0, *counts]), np.repeat(np.arange(len(counts)), counts), *tables)
        seconds = np.array([move.seconds for move in self.moves])
        _sample(self.reel, seconds, Picture(float(aspect), 0.0, True), self.nodes)

    def __len__(self) -> int:
        return len(self.nodes.moves)

    def node(self, move: int, time_s: float) -> int:
        """The node of `moves[move]` that is nearest to that time."""
        first, stop = self.nodes.firsts[[move, move + 1]].tolist()
        return min(first + max(round(time_s / SAMPLE_S), 0), stop - 1)

    def edges(self, node: int) -> Edges:
        """What it costs to leave `node` for each node, by a cut and by a glide."""
        edges = Edges(np.empty(len(self)), np.empty(len(self)))
        _edges(self.nodes, range(len(self))[node], edges)
        return edges


@kernel
def node_at(nodes: Nodes, index: int) -> Node:
    half_height, time_s, left_s, side = quat(nodes.others[index])
    eye, velocity, rotation = row(nodes.eyes, index), row(nodes.velocities, index), quat(nodes.rotations_xyzw[index])
    return Node(eye, velocity, rotation, half_height, side, nodes.moves[index], time_s, left_s)


@kernel
def side_on_stage(eye: Vec) -> float:
    return float(side_of_line(eye, ZERO, _STAGE.second))


@kernel
def cut_cost(old: Node, new: Node) -> float:
    """A jump cut, a crossed line, going back within one move, and landing at a move's end all cost (5.1)."""
    cost = 0.0
    if is_jump_cut(old.eye, new.eye, ZERO, old.half_height / new.half_height):
        change = HUMAN_HEIGHT / 2 * abs(1 / (norm(old.eye) * old.half_height) - 1 / (norm(new.eye) * new.half_height))
        cost = math.radians(MIN_CUT_ANGLE_DEG) - angle_between(old.eye, new.eye) + max(PLAIN_SIZE_CHANGE - change, 0.0)
    backwards = old.move == new.move and new.time_s <= old.time_s
    return cost + (old.side * new.side < 0.0) + backwards + (new.left_s < END_S)


@kernel
def glide_cost(old: Node, new: Node) -> float:
    """Distance, and a change of aim, velocity or lens, cost; so do a move's end and a short cut within it (5.2)."""
    gap, a, b = distance(old.eye, new.eye), old.rotation_xyzw, new.rotation_xyzw
    cost = gap if gap >= GLIDE_METRES else 0.0
    cost += abs(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]) <= _GLIDE_COSINE
    cost += distance(old.velocity, new.velocity) >= GLIDE_SPEED
    cost += max(old.half_height, new.half_height) >= GLIDE_ZOOM * min(old.half_height, new.half_height)
    return cost + (new.left_s < END_S) + (old.move == new.move)


@kernel
def _edges(nodes: Nodes, index: int, edges: Edges) -> None:
    old = node_at(nodes, index)
    for other in range(len(nodes.moves)):
        new = node_at(nodes, other)
        edges.cuts[other], edges.glides[other] = cut_cost(old, new), glide_cost(old, new)


@kernel
def _sample(reel: Reel, seconds: Floats, picture: Picture, nodes: Nodes) -> None:
    for index in range(len(nodes.moves)):
        move = nodes.moves[index]
        time_s, turn = (index - nodes.firsts[move]) * SAMPLE_S, nodes.rotations_xyzw[index]
        setup = set_up(reel, move, time_s, _STAGE, _STAGE, picture)
        set_row(nodes.eyes, index, setup.eye)
        turn[0], turn[1], turn[2], turn[3] = rotation_of(setup)
        set_row(nodes.others, index, (setup.half_height, time_s, seconds[move] - time_s))
        nodes.others[index, 3] = side_on_stage(setup.eye)
    for index in range(len(nodes.moves)):  # From neighbours, so that a tremor does not count as a direction.
        move = nodes.moves[index]
        before, after = max(index - 1, nodes.firsts[move]), min(index + 1, nodes.firsts[move + 1] - 1)
        step = sub(row(nodes.eyes, after), row(nodes.eyes, before))
        set_row(nodes.velocities, index, scaled(step, 1.0 / (max(after - before, 1) * SAMPLE_S)))
