"""Traces and shades pixels: all of them once, then those on edges four times more."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import DIRECTION, FACE, FAR, GEOMETRY, NEAR, ORIGIN
from dollygrip.geometry.vectors import ZERO, dot, lerp, norm, scaled, unit
from dollygrip.model.arrays import Bools, Floats, Ints, Vec
from dollygrip.render.ambient import openness
from dollygrip.render.figures import LIMB_COLOUR, MARK_COLOUR, MARK_OPACITY
from dollygrip.render.light import Lighting, lit, sheen, sky
from dollygrip.render.packets import (
    INSTANCE,
    LANES,
    NOTHING,
    PACKET_WORDS,
    Eye,
    Surface,
    aim_lane,
    number,
    set_lane,
    surface_of,
    trace,
    vector,
    whole,
)
from dollygrip.render.paints import Paints, albedo, mesh_of
from dollygrip.render.stage import Stage

EDGE_SAMPLES = 4
_OFFSETS = np.array([[0.375, 0.125], [0.875, 0.375], [0.625, 0.875], [0.125, 0.625], [0.5, 0.5]])
"""Places in a pixel: a turned grid for edges, then the middle."""

EDGE_CONTRAST = 0.07
"""Neighbours whose colours differ by less than this share need no more samples."""

GLASS, GLASS_OPACITY = (0.55, 0.8, 0.95), 0.16

OVERHEAD = (0.2, 0.14, 0.97)
"""Where the key light does not reach, figures cast a faint shadow from here, which keeps them on the ground."""

OVERHEAD_SHADE = 0.8

_SURFACE_WORDS = 7 * LANES


class Film(NamedTuple):
    """What the middle of each pixel shows."""

    colours: NDArray[np.float32]
    depths: NDArray[np.float32]
    parts: NDArray[np.int32]
    """-1 for the sky; a mesh; or, after the meshes, a solid that has none; or, after the solids, a limb."""
    looks: NDArray[np.int32]
    """Differs across any edge: of a part, a crease, a shadow or a veil."""
    cells: Floats
    """The grid of ambient light."""


class Shot(NamedTuple):
    stage: Stage
    paints: Paints
    eye: Eye
    lighting: Lighting


@kernel(nogil=True)
def shade_pixels(first: int, stop: int, shot: Shot, pixels: Ints, refining: bool, film: Film) -> None:
    """Shades the rows `first` to `stop` of `pixels`, each an x and a y. Neighbouring rows should be near each other."""
    rays, suns = on_stack(PACKET_WORDS, np.float32), on_stack(PACKET_WORDS, np.float32)
    overheads, veils = on_stack(PACKET_WORDS, np.float32), on_stack(PACKET_WORDS, np.float32)
    surfaces = on_stack(_SURFACE_WORDS, np.float64)
    shift = 2 if refining else 0
    for head in range(first, stop, LANES >> shift):
        for lane in range(LANES):
            index, place = min(head + (lane >> shift), stop - 1), lane % EDGE_SAMPLES if refining else EDGE_SAMPLES
            aim_lane(rays, lane, shot.eye, pixels[index, 0] + _OFFSETS[place, 0], pixels[index, 1] + _OFFSETS[place, 1])
        trace(rays, shot.stage.opaque, True, True)
        _trace_shadows(shot, rays, surfaces, suns, overheads)
        if shot.stage.veils:
            _trace_veils(shot.stage, rays, veils)
        for lane in range(min(LANES, (stop - head) << shift)):
            x, y = pixels[head + (lane >> shift), 0], pixels[head + (lane >> shift), 1]
            surface = _kept(surfaces, lane)
            sunny = 1.0 if number(suns, FAR, lane) >= 0.0 else 0.0
            shade = OVERHEAD_SHADE if number(overheads, FAR, lane) < -1.0 else 1.0
            if whole(rays, INSTANCE, lane) != NOTHING:
                shade *= openness(film.cells, x + 0.5, y + 0.5, surface)
            part, colour = _seen(shot, rays, lane, surface, sunny, shade)
            look = 8 * part + 4 * int(sunny) + 2 * (number(overheads, FAR, lane) < -1.0)
            if shot.stage.veils and whole(veils, GEOMETRY, lane) != NOTHING:
                colour, look = _veiled(shot, veils, lane, colour, sunny), look + 1
            if not refining:
                film.depths[y, x], film.parts[y, x] = surface.depth, part
                film.looks[y, x] = look + (int(dot(surface.normal, (9.1, 14.3, 23.7)) + 64.3) << 24)
            share = 1.0 / (2 + lane % EDGE_SAMPLES)
            for channel in range(3):
                old = film.colours[y, x, channel]
                film.colours[y, x, channel] = old + share * (colour[channel] - old) if refining else colour[channel]


@kernel(nogil=True)
def find_edges(first: int, stop: int, film: Film, pixels: Ints, on_edge: Bools) -> None:
    height, width = film.looks.shape
    for index in range(first, stop):
        x, y, found = pixels[index, 0], pixels[index, 1], False
        for near_x, near_y in ((x - 1, y + 0), (x + 1, y + 0), (x + 0, y - 1), (x + 0, y + 1)):
            if 0 <= near_x < width and 0 <= near_y < height and film.looks[near_y, near_x] != film.looks[y, x]:
                step, level = 0.0, 0.03
                for channel in range(3):
                    step += abs(film.colours[y, x, channel] - film.colours[near_y, near_x, channel])
                    level += film.colours[y, x, channel]
                found |= step > EDGE_CONTRAST * level
        on_edge[index] = found


@kernel
def _trace_shadows(shot: Shot, rays: Any, surfaces: Floats, suns: Any, overheads: Any) -> None:
    """Keeps each lane's surface, and traces from it to the lights. The far end of a blocked ray becomes -inf."""
    for lane in range(LANES):
        met = whole(rays, GEOMETRY, lane) != NOTHING
        surface = surface_of(shot.stage, rays, lane) if met else Surface(np.inf, ZERO, ZERO)
        surfaces[7 * lane] = surface.depth
        for axis in range(3):
            surfaces[7 * lane + 1 + axis], surfaces[7 * lane + 4 + axis] = surface.point[axis], surface.normal[axis]
        far = np.inf if dot(surface.normal, shot.lighting.sun) > 0.0 else -1.0
        set_lane(suns, lane, surface.point, shot.lighting.sun, 0.0, far)
    if shot.lighting.shadows:
        trace(suns, shot.stage.opaque, False, True)
    wanted = False
    for lane in range(LANES):
        surface = _kept(surfaces, lane)
        shaded = number(suns, FAR, lane) < 0.0 and surface.normal[2] > 0.5 and whole(rays, INSTANCE, lane) != NOTHING
        set_lane(overheads, lane, surface.point, OVERHEAD, 0.0, 2.0 * shot.lighting.scale if shaded else -1.0)
        wanted |= shaded
    if wanted and shot.stage.figures:
        trace(overheads, shot.stage.figures, False, False)


@kernel
def _trace_veils(stage: Stage, rays: Any, veils: Any) -> None:
    for lane in range(LANES):
        near, far = number(rays, NEAR, lane), 0.9999 * number(rays, FAR, lane)
        set_lane(veils, lane, vector(rays, ORIGIN, lane), vector(rays, DIRECTION, lane), near, far)
    trace(veils, stage.veils, True, True)


@kernel
def _kept(surfaces: Floats, lane: int) -> Surface:
    at = 7 * (lane % LANES)
    point = surfaces[at + 1], surfaces[at + 2], surfaces[at + 3]
    return Surface(surfaces[at], point, (surfaces[at + 4], surfaces[at + 5], surfaces[at + 6]))


@kernel
def _seen(shot: Shot, rays: Any, lane: int, surface: Surface, sunny: float, open_: float) -> tuple[int, Vec]:
    """The part that a lane shows, and its colour."""
    paints, stage, view = shot.paints, shot.stage, unit(vector(rays, DIRECTION, lane))
    pixel, solid = norm(shot.eye.right), whole(rays, INSTANCE, lane)
    if whole(rays, GEOMETRY, lane) == NOTHING:
        return -1, sky(shot.lighting, paints.atlas, view, pixel)
    if solid == NOTHING:
        limb = whole(rays, FACE, lane)
        part = len(paints.meshes) + len(stage.solids) + limb
        colour = _colour_in(stage.limbs, limb, LIMB_COLOUR)
    else:
        # Seen at a slant, a pixel covers a long patch. Filtering over its full length would blur floors to nothing.
        slant = math.sqrt(max(-dot(view, surface.normal), 1e-4))
        footprint = (pixel if shot.eye.parallel else pixel * surface.depth) / (slant * math.sqrt(slant))
        mesh = mesh_of(paints, rays, lane)[0]
        part = mesh if mesh >= 0 else len(paints.meshes) + solid
        colour = albedo(paints, stage, rays, lane, surface, footprint)
    colour = lit(shot.lighting, colour, surface.normal, view, surface.depth, sunny, open_)
    return part, sheen(shot.lighting, colour, surface.normal, view, sunny) if solid == NOTHING else colour


@kernel
def _veiled(shot: Shot, veils: Any, lane: int, behind: Vec, sunny: float) -> Vec:
    if whole(veils, INSTANCE, lane) == NOTHING:
        marks, mark = shot.stage.marks, whole(veils, FACE, lane)
        return lerp(behind, scaled(_colour_in(marks, mark, MARK_COLOUR), 0.7 + 0.6 * sunny), marks[mark, MARK_OPACITY])
    mesh = mesh_of(shot.paints, veils, lane)[0]
    return lerp(behind, GLASS, GLASS_OPACITY) if mesh < 0 or shot.paints.meshes[mesh].see_through else behind


@kernel
def _colour_in(rows: Floats, index: int, column: int) -> Vec:
    return rows[index, column], rows[index, column + 1], rows[index, column + 2]
