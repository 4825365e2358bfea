"""The demo: a small town with a square, a colonnade, a roofed hall and alleys, and a runner who laps it."""

from dataclasses import replace

import numpy as np

from dollygrip.geometry.scene import Material, Mesh, Scene
from dollygrip.model.arrays import Floats, interpolated, positive
from dollygrip.model.errors import BadInput
from dollygrip.model.motion import Motion
from dollygrip.model.track import frame_times
from dollygrip.planning.timing import arc_lengths, blurred, eased_progress, turn_per_metre
from dollygrip.stories import scenery
from dollygrip.stories.scenery import BLOSSOM, BRICK, LEAVES, STONE, WOOD, house, plaster, slab, tree, turned, wall

SECONDS, LONGEST_S = 20.0, 3600.0
FPS = 60.0

YELLOW, BLUE, PINK = plaster((0.92, 0.62, 0.12)), plaster((0.16, 0.45, 0.80)), plaster((0.90, 0.38, 0.34))
MINT, CREAM = plaster((0.26, 0.68, 0.50)), plaster((0.92, 0.78, 0.56))

DOOR_HEIGHT, HALL_HEIGHT, COLUMN_HEIGHT = 2.5, 3.8, 3.8

START = (-1.0, -7.75)
LEGS = (
    # The colonnade: in and out of its southern row, or of its northern one, or out and back.
    (
        [(5.6, -7.75), (5.6, -11.2), (9.0, -11.2), (9.0, -7.75), (12.3, -7.75), (12.3, -4.2), (14.5, -4.0)],
        [(2.3, -7.75), (2.3, -4.3), (9.0, -4.3), (9.0, -7.75), (15.8, -7.75), (15.8, -4.6), (14.5, -3.8)],
        [(9.0, -7.75), (9.0, -4.2), (14.5, -4.2)],
    ),
    # The hall: through both rooms.
    (
        [(14.5, -0.2), (12.0, 0.6), (11.8, 6.5), (9.2, 6.5), (9.0, 1.0)],
        [(14.5, 0.7), (15.7, 2.5), (15.7, 6.5), (5.6, 6.5), (5.6, 3.6), (6.6, 1.0)],
    ),
    # The alleys: round the yellow house, or straight out to the square.
    (
        [(2.6, 1.0), (2.6, 6.4), (-4.4, 6.4), (-4.4, -2.4)],
        [(2.6, 1.0), (2.6, -3.2), (-4.4, -3.2)],
    ),
    # The square: round the fountain, or short of it.
    (
        [(-11.5, -3.0), (-12.5, -6.0), (-11.0, -9.0), (-6.0, -8.6), START],
        [(-6.2, -4.6), (-5.4, -7.75), START],
    ),
)
"""A lap takes one of the ways through each part of the town."""

RUN_SPEED, TURN_ACCELERATION, PACE_ACCELERATION = 3.8, 10.0, 3.5
"""m/s, and m/s² across and along the path."""

STEP, CORNER = 0.05, 2.8
"""Metres: between samples of the path, and the length over which a corner is rounded."""


def demo_level() -> Scene:
    """The town. It is the same every time."""
    return Scene([*_land(), *_square(), *_colonnade(), *_hall(), *_alleys()])


def demo_run(seconds: float = SECONDS, seed: int = 0) -> Motion:
    """A run through the town, whose turnings the `seed` chooses. With seed 0, the first lap goes everywhere."""
    if positive("seconds", seconds) > LONGEST_S:
        raise BadInput(f"seconds must be at most {LONGEST_S:g}, not {seconds:g}")
    if seed < 0:
        raise BadInput(f"seed must be 0 or more, not {seed}")
    chance, corners = np.random.default_rng(seed), [START]
    for lap in range(2 + int(seconds / 15)):  # No lap is as quick as 15 s.
        for ways in LEGS:
            corners += ways[0 if seed == lap == 0 else chance.integers(len(ways))]
    path = _rounded(np.array(corners))
    alongs, times = arc_lengths(path), frame_times(0.0, seconds, FPS)
    bends = turn_per_metre(np.gradient(path, axis=0), alongs)
    ticks, gone = eased_progress(alongs, (RUN_SPEED**-2 + bends / TURN_ACCELERATION) ** -0.5, PACE_ACCELERATION)
    return Motion(times, np.pad(interpolated(np.interp(times, ticks, gone), alongs, path), ((0, 0), (0, 1))))


def _rounded(corners: Floats) -> Floats:
    alongs = arc_lengths(corners)
    points = interpolated(np.arange(0.0, alongs[-1], STEP), alongs, corners)
    return np.column_stack([blurred(axis, CORNER / STEP) for axis in points.T])


def _land() -> list[Mesh]:
    meshes = [
        slab("meadow", (-150, -150, 150, 150), -0.4, -0.04, scenery.GRASS),
        slab("paving", (-16, -12.6, 19, 12), -0.3, 0, scenery.PAVING),
    ]
    chance = np.random.default_rng(3)
    for index, angle in enumerate(np.linspace(0, 2 * np.pi, 30, endpoint=False)):
        way = np.array([np.cos(angle), np.sin(angle)])
        x, y = way * (27, 19.5) * chance.uniform(1.0, 1.25)
        meshes += tree(x, y, chance.uniform(5, 8), LEAVES if index % 4 else BLOSSOM)
        if index % 2:
            x, y = way * chance.uniform(48, 58)
            meshes.append(scenery.hill(x, y, chance.uniform(12, 16), chance.uniform(4, 9)))
    return meshes


def _square() -> list[Mesh]:
    basin = [(1.6, 0), (1.6, 0.55), (1.35, 0.55), (1.35, 0.3)]
    bowl = [(0.3, 0.3), (0.16, 1.1), (0.75, 1.45), (0.12, 1.45), (0.08, 2.0), (0.18, 2.15), (0, 2.4)]
    return [
        *(turned("fountain", (-9, -6, 0), outline, STONE) for outline in (basin, bowl)),
        turned("fountain", (-9, -6, 0), [(1.4, 0.42), (0, 0.42)], scenery.WATER),
        *house("inn", (-21, -11, -15.5, -4.5), 5.6, BLUE),
        *house("bakery", (-20, -3.6, -14.5, 3), 3.6, CREAM),
        slab("hedge", (-16, -13.4, 19.8, -12.6), -0.1, 1.0, LEAVES),
        slab("hedge", (19, -12.6, 19.8, 12), -0.1, 1.0, LEAVES),
        *tree(-12.6, -0.6, 5.5, BLOSSOM),
    ]


def _colonnade() -> list[Mesh]:
    meshes = [slab("pergola", (-0.4, y - 0.25, 15, y + 0.25), COLUMN_HEIGHT, 4.15, STONE) for y in (-9.5, -6)]
    for x in np.linspace(0.6, 14, 5):
        meshes += [*scenery.column(x, -9.5, COLUMN_HEIGHT, 0.4), *scenery.column(x, -6, COLUMN_HEIGHT, 0.4)]
    return meshes + [slab("pergola", (x, -10.2, x + 0.2, -5.3), 4.15, 4.33, WOOD) for x in np.linspace(0, 14.4, 13)]


def _hall() -> list[Mesh]:
    def door(middle: float) -> tuple[float, ...]:
        return middle - 0.75, middle + 0.75, 0.0, DOOR_HEIGHT

    windows = [(x, x + 1.8, 1.0, 2.9) for x in (5.2, 7.9)]
    meshes = [
        slab("hall floor", (4.2, -1.8, 17.2, 8.8), -0.1, 0.004, scenery.TILES),
        *wall("hall", (4, -2, 17.4, -1.6), HALL_HEIGHT, BRICK, [*windows, door(14.5)]),
        *wall("hall", (4, 8.6, 17.4, 9), HALL_HEIGHT, BRICK, [(6.2, 8.4, 1.0, 2.9), (13, 15.2, 1.0, 2.9)]),
        *wall("hall", (4, -1.6, 4.4, 8.6), HALL_HEIGHT, BRICK, [door(1.0)]),
        *wall("hall", (17, -1.6, 17.4, 8.6), HALL_HEIGHT, BRICK, [(2.4, 4.6, 1.0, 2.9)]),
        *wall("partition", (10.3, -1.6, 10.7, 8.6), HALL_HEIGHT, YELLOW, [door(6.5)]),
        *scenery.column(14, 3.8, HALL_HEIGHT, 0.36),
        *scenery.column(7.1, 4.2, HALL_HEIGHT, 0.36),
        slab("crate", (15.8, -1.5, 16.9, -0.4), 0, 1.1, YELLOW),
        slab("crate", (16, 7.6, 16.9, 8.5), 0, 0.9, BLUE),
    ]
    for area in ((5.2, -1.82, 9.7, -1.78), (6.2, 8.78, 15.2, 8.82), (17.18, 2.4, 17.22, 4.6)):
        meshes.append(replace(slab("window", area, 1.0, 2.9, Material("glass")), see_through=True))
    # The roof is in strips, with slits between them that let the sun in.
    strips = ((-2.3, 1.2), (1.7, 4.4), (4.9, 6.9), (7.4, 9.3))
    return meshes + [slab("hall roof", (3.7, south, 17.7, north), HALL_HEIGHT, 4.0, STONE) for south, north in strips]


def _alleys() -> list[Mesh]:
    return [
        *house("yellow house", (-3, -1, 1.2, 5), 5.6, YELLOW),
        *house("mint house", (-5.4, 7.8, 3.9, 12), 5.8, MINT),
        *house("pink house", (-11, 1, -5.8, 10), 6.2, PINK),
        *wall("gate", (-8.5, -0.6, -3, -0.2), 3.5, CREAM, [(-5.3, -3.5, 0.0, DOOR_HEIGHT)]),
    ]
