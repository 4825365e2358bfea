"""The colour of each point of a scene's surfaces."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import FACE, NORMAL, U, V
from dollygrip.geometry.scene import Mesh, Scene, joined
from dollygrip.geometry.solids import Solids, local_point
from dollygrip.geometry.vectors import TINY, ZERO, add, clamp, lerp, moved, norm, row, scaled, vec
from dollygrip.model.arrays import Ints, Vec, as_vec
from dollygrip.render.packets import INSTANCE, NOTHING, Surface, number, vector, whole
from dollygrip.render.textures import Atlas, Pixels, as_atlas, greys, mottle

CLOUDS, SQUARES = 0, 1
"""The textures that every atlas starts with."""

BOX_METRES = 2.0
"""A texture on a mesh without texture coordinates is laid along the axes, and repeats at this distance."""

FLOOR, RAMP, CEILING = (0.26, 0.37, 0.45), (0.42, 0.42, 0.56), (0.74, 0.72, 0.70)
WALL_X, WALL_Y = (0.80, 0.62, 0.42), (0.76, 0.69, 0.58)
"""A level that is all one grey is painted by the way that each face is turned, in squares of a metre."""

PAINT = np.dtype(
    [
        ("colour", "f8", (3,)),
        ("texture", "i8"),  # -1 for none.
        ("has_uvs", "?"),
        ("has_colours", "?"),
        ("by_slope", "?"),
        ("seamless", "?"),  # Nothing shows where two of its triangles meet in a plane.
    ],
    align=True,
)


class Paints(NamedTuple):
    """The meshes of the level, then those of each mover."""

    meshes: NDArray[Any]
    first_faces: Ints
    """For each row of the solids table."""
    mesh_of_face: Ints
    faces: Ints
    uvs: NDArray[np.float32]
    colours: NDArray[Any]
    atlas: Atlas
    box_origin: Vec
    """Where the stage's origin is within one repeat of a texture that is laid along the axes."""


class Paint(NamedTuple):
    """A point's colour is `colour` times the `texture`, if it has one, at `place`: u, v and the footprint."""

    part: int
    colour: Vec
    texture: int
    place: Vec


def as_paints(scene: Scene) -> Paints:
    groups = mesh_groups(scene)
    meshes = [mesh for group in groups for mesh in group]
    textures = {id(mesh.material.texture): mesh.material.texture for mesh in meshes}
    images: dict[int, Pixels] = {key: texture for key, texture in textures.items() if texture is not None}
    slots = {key: slot for slot, key in enumerate(images, SQUARES + 1)}
    table = np.zeros(len(meshes), PAINT)
    for paint, mesh in zip(table, meshes, strict=True):
        paint["colour"], paint["texture"] = mesh.material.colour, slots.get(id(mesh.material.texture), -1)
        paint["has_uvs"], paint["has_colours"] = mesh.uvs is not None, mesh.colours is not None
    if _colourless(groups[0]):
        level = table[: len(groups[0])]
        level["by_slope"], level["texture"], level["has_uvs"], level["has_colours"] = True, SQUARES, False, False
    table["seamless"] = ~(table["has_colours"] | (table["has_uvs"] & (table["texture"] >= 0)))
    return Paints(
        table,
        np.cumsum([0, *(sum(len(mesh.faces) for mesh in group) for group in groups)]),
        np.repeat(np.arange(len(meshes), dtype=np.int32), [len(mesh.faces) for mesh in meshes]),
        joined(meshes)[1].astype(np.int32),
        _per_vertex(meshes, [mesh.uvs for mesh in meshes], 2),
        _per_vertex(meshes, [mesh.colours for mesh in meshes], 3),
        as_atlas([greys(0.25 + 0.36 * mottle(256, 0.12, seed=4)), _squares(), *images.values()]),
        as_vec("the level's pivot", scene.world.solids[0]["centre"] % BOX_METRES),
    )


def mesh_groups(scene: Scene) -> list[Sequence[Mesh]]:
    """The meshes of each row of the world's solids. A mover that was added to the world alone has none."""
    movers = (scene.movers[name].meshes if name in scene.movers else [] for name in scene.world.movers)
    return [scene.meshes, *movers]


def _colourless(meshes: Sequence[Mesh]) -> bool:
    opaque = [mesh for mesh in meshes if not mesh.see_through]
    if any(mesh.material.texture is not None for mesh in opaque):
        return False
    if any(mesh.colours is not None and len(mesh.colours) and np.ptp(mesh.colours) > 0.05 for mesh in opaque):
        return False
    return bool(opaque) and np.ptp([mesh.material.colour for mesh in opaque]) < 0.05


def _per_vertex(meshes: Sequence[Mesh], values: Sequence[Any], columns: int) -> NDArray[np.float32]:
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    rows = np.zeros((firsts[-1], columns), np.float32)
    for first, given in zip(firsts, values, strict=False):
        if given is not None:
            rows[first : first + len(given)] = np.nan_to_num(given[:, :columns], posinf=0, neginf=0)
    return rows


def _squares() -> Pixels:
    x, y = np.indices((256, 256))
    lines = (np.minimum((x + 1) % 128, (y + 1) % 128) < 2) * 0.13
    return greys(1.0 - 0.05 * ((x // 128 + y // 128) % 2) - lines)


@kernel
def paint_at(paints: Paints, solids: Solids, rays: Any, lane: int, surface: Surface, footprint: float) -> Paint:
    """For the triangle that a lane met, where a pixel covers `footprint` metres."""
    solid = whole(rays, INSTANCE, lane)
    face = paints.first_faces[solid] + whole(rays, FACE, lane)
    if face >= paints.first_faces[solid + 1]:
        return Paint(len(paints.meshes) + solid, WALL_X, NOTHING, ZERO)
    mesh = int(np.int64(paints.mesh_of_face[face]))
    paint, normal = paints.meshes[mesh], vector(rays, NORMAL, lane)
    colour = _by_slope(surface.normal) if paint.by_slope else vec(paint.colour)
    a, b, c = paints.faces[face, 0], paints.faces[face, 1], paints.faces[face, 2]
    to_b, to_c = number(rays, U, lane), number(rays, V, lane)
    if paint.has_colours:
        blend = scaled(row(paints.colours, a), 1.0 - to_b - to_c)
        colour = tinted(colour, moved(moved(blend, row(paints.colours, b), to_b), row(paints.colours, c), to_c))
    if paint.texture < 0:
        return Paint(mesh, colour, NOTHING, ZERO)
    if paint.has_uvs:
        uvs = paints.uvs
        bu, bv, cu, cv = uvs[b, 0] - uvs[a, 0], uvs[b, 1] - uvs[a, 1], uvs[c, 0] - uvs[a, 0], uvs[c, 1] - uvs[a, 1]
        u, v = uvs[a, 0] + to_b * bu + to_c * cu, uvs[a, 1] + to_b * bv + to_c * cv
        # Embree's normal is as long as twice the triangle's area.
        per_metre = math.sqrt(abs(bu * cv - bv * cu) / max(norm(normal), TINY))
    else:
        point = add(surface.point, vec(solids[0].centre))
        point = local_point(solids[solid], point) if solid else add(surface.point, paints.box_origin)
        x, y, z = scaled(point, 1 / BOX_METRES)
        across, along, up = abs(normal[0]), abs(normal[1]), abs(normal[2])
        # The odd factors keep faces at exactly 45 degrees from wavering between two axes.
        u, v = (x, -y) if 1.03 * up > max(across, along) else (y, -z) if across > 1.03 * along else (x, -z)
        per_metre = 1 / BOX_METRES
    return Paint(mesh, colour, paint.texture, (u, v, footprint * per_metre))


@kernel
def tinted(colour: Vec, tint: Vec) -> Vec:
    return colour[0] * tint[0], colour[1] * tint[1], colour[2] * tint[2]


@kernel
def _by_slope(normal: Vec) -> Vec:
    wall = lerp(WALL_Y, WALL_X, normal[0] * normal[0])
    floor = lerp(FLOOR, RAMP, min(5.0 * math.hypot(normal[0], normal[1]), 1.0))
    return lerp(wall, floor if normal[2] > 0.0 else CEILING, clamp(4.0 * abs(normal[2]) - 2.0, 0.0, 1.0))
