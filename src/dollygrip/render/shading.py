"""Traces pixels, and works out the light on what they show."""

import math
from typing import Any, NamedTuple

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import DIRECTION, FACE, FAR, GEOMETRY, LANES, NEAR, ORIGIN
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import ZERO, dot, lerp, moved, norm, scaled, unit
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.render.ambient import openness
from dollygrip.render.figures import LIMB_COLOUR, MARK_COLOUR, MARK_OPACITY
from dollygrip.render.film import SUNNY, Samples, known_sun, sample_at
from dollygrip.render.light import HORIZON, Lighting, haze, light_on, sheen, sky
from dollygrip.render.packets import (
    INSTANCE,
    LIFT,
    NOTHING,
    PACKET_WORDS,
    Eye,
    Surface,
    aim_lane,
    met_solid,
    number,
    set_lane,
    surface_of,
    trace,
    vector,
    whole,
)
from dollygrip.render.paints import Paint, Paints, paint_at, tinted
from dollygrip.render.stage import Stage

GLASS, GLASS_OPACITY = (0.55, 0.8, 0.95), 0.16

OVERHEAD, OVERHEAD_SHADE = (0.2, 0.14, 0.97), 0.8
"""Where the key light does not reach, figures cast a faint shadow from overhead, which keeps them on the ground."""

_CREASES = (4.1, 6.3, 9.7)
"""Normals whose products with this fall in different whole numbers meet at an edge that may show."""

PLANES_APART, _TILTS = 0.004, (411.0, 647.0, 1003.0)
"""Planes are told apart from this many metres, and from about a tenth of a degree."""

_SURFACE_WORDS = 7 * LANES


class Shot(NamedTuple):
    stage: Stage
    paints: Paints
    eye: Eye
    lighting: Lighting


@kernel(nogil=True)
def shade_pixels(first: int, stop: int, shot: Shot, cells: Floats, pixels: Ints, samples: Samples) -> None:
    """Samples the rows `first` to `stop` of `pixels`, each an x and a y. Neighbours should be near each other."""
    rays, suns = on_stack(PACKET_WORDS, np.float32), on_stack(PACKET_WORDS, np.float32)
    overheads, veils = on_stack(PACKET_WORDS, np.float32), on_stack(PACKET_WORDS, np.float32)
    surfaces, known = on_stack(_SURFACE_WORDS, np.float64), on_stack(LANES, np.int64)
    stage, paints, eye, lighting = shot
    for head in range(first, stop, LANES):
        for lane in range(LANES):
            index = min(head + lane, stop - 1)
            aim_lane(rays, lane, eye, pixels[index, 0] + 0.5, pixels[index, 1] + 0.5)
            known[lane] = known_sun(samples, pixels[index, 0], pixels[index, 1])
        trace(rays, stage.opaque, True)
        _keep_surfaces(stage.solids, rays, surfaces)
        _trace_sun(stage.opaque, lighting, surfaces, known, suns)
        _trace_overhead(stage, lighting, rays, surfaces, suns, overheads)
        if stage.veils:
            _trace_veils(stage.veils, rays, veils)
        for lane in range(min(LANES, stop - head)):
            x, y = pixels[head + lane, 0], pixels[head + lane, 1]
            surface, view = _kept(surfaces, lane), unit(vector(rays, DIRECTION, lane))
            sunny, under_figure = number(suns, FAR, lane) >= 0.0, number(overheads, FAR, lane) < -1.0
            paint, open_, glow = Paint(NOTHING, ZERO, NOTHING, ZERO), 1.0, ZERO
            if met_solid(stage.solids, rays, lane):
                paint = paint_at(paints, stage.solids, rays, lane, surface, _footprint(eye, surface, view))
                open_ = openness(cells, x + 0.5, y + 0.5, surface) * (OVERHEAD_SHADE if under_figure else 1.0)
            elif surface.depth < np.inf:
                limb = whole(rays, FACE, lane)
                part = len(paints.meshes) + len(stage.solids) + limb
                paint = Paint(part, _colour_in(stage.limbs, limb, LIMB_COLOUR), NOTHING, ZERO)
                glow = sheen(lighting, surface.normal, view, sunny)
            if surface.depth < np.inf:
                hazy = haze(lighting, surface.depth)
                light = scaled(tinted(paint.colour, light_on(lighting, surface, view, sunny, open_)), 1.0 - hazy)
                glow = moved(glow, HORIZON, hazy)
            else:
                light, glow = ZERO, sky(lighting, paints.atlas, view, norm(eye.right))
            look = (paint.part * 64 + int(dot(surface.normal, _CREASES) + 32.3)) * 4 + 2 * under_figure + SUNNY * sunny
            if stage.veils and whole(veils, GEOMETRY, lane) != NOTHING:
                veil, opacity, which = _veil(stage.marks, veils, lane, sunny)
                light, glow, look = scaled(light, 1.0 - opacity), lerp(glow, veil, opacity), look + which * 4_000_012
            face = whole(rays, FACE, lane) if surface.depth < np.inf else NOTHING
            if 0 <= paint.part < len(paints.meshes) and paints.meshes[paint.part].seamless:
                face = _plane_of(surface, lighting.scale)
            _record(sample_at(samples, x, y), paint, light, glow, (1.0 / surface.depth, face, look))


@kernel
def _keep_surfaces(solids: Solids, rays: Any, surfaces: Floats) -> None:
    for lane in range(LANES):
        met = whole(rays, GEOMETRY, lane) != NOTHING
        surface = surface_of(solids, rays, lane) if met else Surface(np.inf, ZERO, ZERO)
        surfaces[7 * lane] = surface.depth
        for axis in range(3):
            surfaces[7 * lane + 1 + axis], surfaces[7 * lane + 4 + axis] = surface.point[axis], surface.normal[axis]


@kernel
def _trace_sun(tree: int, lighting: Lighting, surfaces: Floats, known: Ints, suns: Any) -> None:
    """The far end of a lane in the shade becomes negative. One that is `known` already is not traced."""
    for lane in range(LANES):
        surface = _kept(surfaces, lane)
        shaded = known[lane] == 0 or dot(surface.normal, lighting.sun) <= 0.0
        set_lane(suns, lane, surface.point, lighting.sun, 0.0, -1.0 if shaded else 0.0 if known[lane] > 0 else np.inf)
    if lighting.shadows:
        trace(suns, tree, False)


@kernel
def _trace_overhead(stage: Stage, lighting: Lighting, rays: Any, surfaces: Floats, suns: Any, overheads: Any) -> None:
    """The far end of a lane under a figure becomes -inf."""
    wanted = False
    for lane in range(LANES):
        surface = _kept(surfaces, lane)
        shaded = number(suns, FAR, lane) < 0.0 and surface.normal[2] > 0.5 and met_solid(stage.solids, rays, lane)
        set_lane(overheads, lane, surface.point, OVERHEAD, 0.0, 2.0 * lighting.scale if shaded else -1.0)
        wanted |= shaded
    if wanted and stage.figures:
        trace(overheads, stage.figures, False)


@kernel
def _trace_veils(tree: int, rays: Any, veils: Any) -> None:
    for lane in range(LANES):
        near, far = number(rays, NEAR, lane), number(rays, FAR, lane)
        set_lane(veils, lane, vector(rays, ORIGIN, lane), vector(rays, DIRECTION, lane), near, far)
    trace(veils, tree, True)


@kernel
def _kept(surfaces: Floats, lane: int) -> Surface:
    at = 7 * (lane % LANES)
    point = surfaces[at + 1], surfaces[at + 2], surfaces[at + 3]
    return Surface(surfaces[at], point, (surfaces[at + 4], surfaces[at + 5], surfaces[at + 6]))


@kernel
def _plane_of(surface: Surface, scale: float) -> int:
    """A number that the triangles of one plane share. The offsets keep the commonest planes off a rounding edge."""
    offset = dot(surface.point, surface.normal) - LIFT * surface.depth
    return math.floor(offset / (PLANES_APART * scale) + 0.37) * 4099 + int(dot(surface.normal, _TILTS) + 2000.37)


@kernel
def _footprint(eye: Eye, surface: Surface, view: Vec) -> float:
    """The metres that a pixel covers. At a slant it is a long patch, whose full length would blur floors to nothing."""
    slant = math.sqrt(max(-dot(view, surface.normal), 1e-4))
    return norm(eye.right) * (1.0 if eye.parallel else surface.depth) / (slant * math.sqrt(slant))


@kernel
def _veil(marks: Floats, veils: Any, lane: int, sunny: bool) -> tuple[Vec, float, int]:
    """The colour and opacity of the glass or mark that a lane met, and a number for it."""
    if whole(veils, INSTANCE, lane) != NOTHING:
        return GLASS, GLASS_OPACITY, 1
    mark = whole(veils, FACE, lane)
    return scaled(_colour_in(marks, mark, MARK_COLOUR), 1.2 if sunny else 0.6), marks[mark, MARK_OPACITY], 2 + mark


@kernel
def _colour_in(rows: Floats, index: int, column: int) -> Vec:
    return rows[index, column], rows[index, column + 1], rows[index, column + 2]


@kernel
def _record(sample: Any, paint: Paint, light: Vec, glow: Vec, others: tuple[float, int, int]) -> None:
    for axis in range(3):
        sample.light[axis], sample.glow[axis], sample.place[axis] = light[axis], glow[axis], paint.place[axis]
    sample.part, sample.texture = paint.part, paint.texture
    sample.nearness, sample.face, sample.look = others
