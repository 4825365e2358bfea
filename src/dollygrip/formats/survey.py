"""What is in a level file, for someone deciding how to film it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dollygrip.formats.casting import body_of
from dollygrip.formats.contents import Contents, Node
from dollygrip.formats.levels import read_contents, scene_from
from dollygrip.formats.placing import placed
from dollygrip.formats.plausibility import TALLEST_LIKELY_SUBJECT_M, sampled_corners, size_doubt, up_doubt
from dollygrip.formats.source import Source, reading
from dollygrip.geometry.scene import Mesh, Scene
from dollygrip.model.arrays import Floats

VERSION = 1
SHELL_MARGIN, LOWEST_SHELL_M = 1.5, 12.0
"""A sky is at least this much wider than all that it holds, and this tall. A room's own walls are not both."""


def survey(
    path: Path,
    *,
    up: str | None = None,
    scale: float | None = None,
    ignore: Sequence[str] = (),
    see_through: Sequence[str] = (),
    animation: Sequence[str] = (),
    assets: Path | None = None,
) -> dict[str, Any]:
    """Plain data. Bounds are in the file's coordinates, at the start of its animation, and include what moves."""
    source = Source(path, animation, [assets] if assets else [], scale)
    contents = read_contents(source)
    scene = scene_from(source, contents, up, scale, {})
    with reading(path):
        by_node = {node: placed(node, scene.axes, contents.times[0]) for node in contents.nodes if node.meshes}
    whole = Scene([mesh for meshes in by_node.values() for mesh in meshes], axes=scene.axes)
    whole = whole.marked(ignore=ignore, see_through=see_through)
    groups: dict[str, list[Mesh]] = {}
    for mesh in whole.meshes:
        groups.setdefault(mesh.name, []).append(mesh)
    points = {name: np.concatenate([*map(_used_points, meshes)]) for name, meshes in groups.items()}
    boxes = {name: _box(each) for name, each in points.items()}
    file_boxes = {name: _box(scene.axes.to_file(each)) for name, each in points.items()}
    objects = [
        {
            "name": name,
            "triangles": sum(len(mesh.faces) for mesh in meshes),
            "bounds": file_boxes[name].tolist(),
            "materials": sorted({mesh.material.name for mesh in meshes} - {""}),
            "see_through": any(mesh.see_through for mesh in meshes),
        }
        for name, meshes in groups.items()
    ]
    subjects = _subjects(contents, by_node)
    corners = sampled_corners(whole)
    doubts = []
    if len(objects) > len(subjects):  # A lone character is no level.
        doubts = [size_doubt(corners) if scale is None else None, up_doubt(corners, whole) if up is None else None]
    giants = (each for each in subjects if (each["height_m"] or 0) > TALLEST_LIKELY_SUBJECT_M and scale is None)
    doubts += [f'"{each["name"]}" is {each["height_m"]:.3g} m tall; if it is not, give --scale' for each in giants]
    return {
        "format": "dollygrip-info",
        "version": VERSION,
        "up": scene.axes.up_name,
        "scale": scene.axes.scale,
        "triangles": sum(len(mesh.faces) for mesh in whole.meshes),
        "bounds": _box(np.concatenate([*file_boxes.values()] or [np.zeros((1, 3))])).tolist(),
        "size_m": np.ptp(np.concatenate([*boxes.values()] or [np.zeros((1, 3))]), axis=0).tolist(),
        "objects": objects,
        "animations": list(contents.clips),
        "seconds": float(np.ptp(contents.times)),
        "movers": list(scene.movers),
        "subjects": subjects,
        "shells": _shells(boxes, groups),
        "notes": [*scene.notes, *filter(None, doubts)],
    }


def _used_points(mesh: Mesh) -> Floats:
    used = np.zeros(len(mesh.vertices), bool)
    used[mesh.faces] = True
    return mesh.vertices if used.all() else mesh.vertices[used]


def _box(points: Floats) -> Floats:
    columns = np.ascontiguousarray(points.T)
    return np.array([columns.min(axis=1), columns.max(axis=1)])


def _subjects(contents: Contents, meshes: dict[Node, list[Mesh]]) -> list[dict[str, Any]]:
    """Skinned meshes, and the outermost nodes that move and are no bones."""
    bones = {joint for node in contents.nodes for joint in node.joints}
    uses = Counter(node.name for node in contents.nodes)
    found = []
    for node in contents.nodes:
        starts_moving = node.moves and not (node.parent and node.parent.moves) and node not in bones
        if (node.joints or starts_moving) and uses[node.name] == 1:
            heights = [mesh.vertices[:, 2] for each in body_of(node, contents.nodes) for mesh in meshes[each]]
            height = float(np.ptp(np.concatenate(heights))) if heights else None
            found.append({"name": node.name, "height_m": height, "skinned": bool(node.joints)})
    return found


def _shells(boxes: dict[str, Floats], groups: dict[str, list[Mesh]]) -> list[str]:
    """Objects that stand well clear round and over all the narrower ones, as a sky does."""
    widths = {name: (box[1] - box[0])[:2].min() for name, box in boxes.items()}
    shells = []
    for name in sorted(boxes, key=widths.__getitem__, reverse=True)[:4]:
        inner = [box for other, box in boxes.items() if widths[other] * SHELL_MARGIN < widths[name]]
        if len(inner) < max(len(boxes) - 4, 1):
            continue
        (low, high), held = boxes[name], _box(np.concatenate(inner))
        wide = widths[name] > SHELL_MARGIN * (held[1] - held[0])[:2].max()
        if (
            wide
            and high[2] - low[2] > LOWEST_SHELL_M
            and (low[:2] < held[0, :2]).all()
            and (high > held[1]).all()
            and _roofs(groups[name], held)
        ):
            shells.append(name)
    return shells


def _roofs(meshes: list[Mesh], held: Floats) -> bool:
    """Whether some triangle is above the middle of the box. Hills round a valley have none."""
    corners = np.concatenate([mesh.vertices[mesh.faces] for mesh in meshes]) - (*held.mean(axis=0)[:2], held[1, 2])
    spanning = (corners[:, :, :2].min(axis=1) <= 0).all(axis=1) & (corners[:, :, :2].max(axis=1) >= 0).all(axis=1)
    return bool((spanning & (corners[:, :, 2].min(axis=1) > 0)).any())
