"""A MuJoCo model's geoms as triangles, sorted into the level, the movers and the subjects."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from dollygrip.geometry.primitives import box, cylinder
from dollygrip.geometry.scene import Material, Mesh
from dollygrip.hosts.engines.adapter import Part, Survey, unique
from dollygrip.hosts.engines.surfaces import SIDES, capsule, grid_faces, height_field
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import BadInput, suggestion

ENDLESS = 1000.0
"""Metres: how far a plane of no stated size reaches from its origin."""

_PLANE, _HEIGHT_FIELD, _SPHERE, _CAPSULE, _ELLIPSOID, _CYLINDER, _BOX = range(7)  # mjtGeom. The rest have meshes.
_UNSET_RGBA = (0.5, 0.5, 0.5, 1.0)


def survey(model: Any, data: Any, subjects: Mapping[str, str], groups: Collection[int]) -> Survey:
    """What MuJoCo draws of the geom `groups`. `subjects` gives each one's body, which owns all that hangs from it."""
    cast = {name: named(model, "body", body) for name, body in subjects.items()}
    carriers = [0]  # For each body, the nearest at or above it that can move.
    lineages: list[tuple[int, ...]] = [(0,)]  # Each body, and those above it.
    for body in range(1, model.nbody):
        parent, is_loose = model.body_parentid[body], model.body_jntnum[body] or model.body_mocapid[body] >= 0
        carriers.append(body if is_loose else carriers[parent])
        lineages.append((body, *lineages[parent]))
    carried: dict[int, list[Mesh]] = defaultdict(list)
    worn: dict[int, list[Mesh]] = {body: [] for body in cast.values()}
    for geom in np.flatnonzero(np.isin(model.geom_group, list(groups))).tolist():
        lineage = lineages[model.geom_bodyid[geom]]
        if mesh := _mesh(model, data, geom, lineage):
            for meshes in [worn[body] for body in lineage if body in worn] or [carried[carriers[lineage[0]]]]:
                meshes.append(mesh)
    level = carried.pop(0, [])
    movers: dict[str, Part] = {}
    for body, meshes in carried.items():
        movers[unique(model.body(body).name or f"body {body}", movers)] = Part(body, meshes)
    return Survey(level, movers, {name: Part(body, worn[body]) for name, body in cast.items()})


def named(model: Any, kind: str, name: str) -> int:
    """The number of the "body" or "cam" of that name."""
    names = [getattr(model, kind)(index).name for index in range(getattr(model, f"n{kind}"))]
    if not name or name not in names:
        what = "camera" if kind == "cam" else kind
        raise BadInput(f'the model has no {what} "{name}"; {suggestion(str(name), filter(None, names))}')
    return names.index(name)


def _mesh(model: Any, data: Any, geom: int, lineage: tuple[int, ...]) -> Mesh | None:
    rgba, material = model.geom_rgba[geom], model.geom_matid[geom]
    if material >= 0 and tuple(rgba) == _UNSET_RGBA:
        rgba = model.mat_rgba[material]
    if rgba[3] == 0:
        return None
    vertices, faces = _triangles(model, geom)
    return Mesh(
        model.geom(geom).name or model.body(lineage[0]).name,
        vertices @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom],
        faces,
        Material(model.mat(material).name if material >= 0 else "", tuple(rgba[:3].tolist())),
        see_through=bool(rgba[3] < 1),
        other_names=tuple(model.body(body).name for body in lineage[:-1]),
    )


def _triangles(model: Any, geom: int) -> tuple[Floats, Ints]:
    kind, size, asset = model.geom_type[geom], model.geom_size[geom], model.geom_dataid[geom]
    if kind == _PLANE:
        x, y = np.where(size[:2] > 0, size[:2], ENDLESS)
        return height_field(np.zeros((2, 2)), (-x, -y), (x, y))
    if kind == _HEIGHT_FIELD:
        return _terrain(model.hfield(asset))
    if kind in (_SPHERE, _CAPSULE):
        return capsule(size[0], size[1] if kind == _CAPSULE else 0.0)
    if kind == _ELLIPSOID:
        vertices, faces = capsule(1.0, 0.0)
        return vertices * size, faces
    if kind == _CYLINDER:
        return cylinder((0, 0, -size[1]), size[0], 2 * size[1], SIDES)
    if kind == _BOX:
        return box(-size, size)
    vertices = model.mesh_vert[model.mesh_vertadr[asset] :][: model.mesh_vertnum[asset]]
    return vertices.astype(float), model.mesh_face[model.mesh_faceadr[asset] :][: model.mesh_facenum[asset]].copy()


def _terrain(field: Any) -> tuple[Floats, Ints]:
    """The surface, and the sides and bottom of the block under it."""
    x, y, top, base = field.size
    surface, _ = height_field(field.data * top, (-x, -y), (x, y))
    # A border of repeated vertices, let down to the base, makes the sides.
    block = np.pad(surface.reshape(*field.data.shape, 3), ((1, 1), (1, 1), (0, 0)), mode="edge")
    block[[0, -1], :, 2] = block[:, [0, -1], 2] = -base
    rows, columns = block.shape[:2]
    corners = np.array([0, columns - 1, (rows - 1) * columns, rows * columns - 1])
    return block.reshape(-1, 3), np.vstack([grid_faces(rows, columns), corners[grid_faces(2, 2)]])
