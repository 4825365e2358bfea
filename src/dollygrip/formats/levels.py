"""Reads a level file of any format."""

import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dollygrip.formats.casting import Subjects, cast
from dollygrip.formats.contents import MOST_TRIANGLES, Contents, check_count
from dollygrip.formats.plausibility import scan_doubts
from dollygrip.formats.source import Source, reading
from dollygrip.geometry.scene import Scene
from dollygrip.model.axes import Axes
from dollygrip.model.errors import BadInput
from dollygrip.model.store import PathLike

READERS = {
    ".obj": "dollygrip.formats.obj:read_obj",
    ".stl": "dollygrip.formats.stl:read_stl",
    ".ply": "dollygrip.formats.ply:read_ply",
    ".dae": "dollygrip.formats.collada:read_collada",
    ".gltf": "dollygrip.formats.gltf.reading:read_gltf",
    ".glb": "dollygrip.formats.gltf.reading:read_gltf",
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), "dollygrip.formats.usd.reading:read_usd"),
    **dict.fromkeys((".blend", ".fbx"), "dollygrip.formats.blender.reading:read_through_blender"),
    ".sampled": "dollygrip.formats.blender.reading:read_sampled",
}
"""Functions from a `Source` to `Contents`, each imported when a file needs it."""


def load(
    path: PathLike,
    *,
    up: str | Sequence[float] | None = None,
    scale: float | None = None,
    ignore: Iterable[str] = (),
    see_through: Iterable[str] = (),
    subjects: str | Sequence[str] = (),
    forwards: Mapping[str, str | Sequence[float]] | None = None,
    animation: str | Sequence[str] = (),
    assets: PathLike | None = None,
) -> Scene:
    """A level in Z-up metres. A point cloud or Gaussian splat is made solid.

    `up` and `scale` (metres per unit) override what the file states. `ignore` and `see_through` are globs on node,
    mesh and material names. The nodes named in `subjects` become `scene.motions`; others that move become movers.
    A subject faces the way it moves, or along that axis of its node which `forwards` gives.
    `animation` chooses among clips that move the same nodes. `assets` is a folder, besides the level's own, that it
    may refer to files in.
    """
    source = Source(Path(path), _several(animation), [assets] if assets else [], scale)
    facing = {name: (forwards or {}).get(name) for name in _several(subjects)}
    return scene_from(source, read_contents(source), up, scale, facing).marked(ignore=ignore, see_through=see_through)


def read_contents(source: Source) -> Contents:
    suffix = source.path.suffix.lower()
    with reading(source.path):
        source.path.stat()
        if suffix not in READERS:
            known = ", ".join(READERS)
            raise BadInput(f'"{suffix}" levels are not read; use {known}')
        contents: Contents = pkgutil.resolve_name(READERS[suffix])(source)
        if source.animations and not contents.clips:
            raise BadInput(f'has no animations to choose "{source.animations[0]}" from')
        meshes = [mesh for node in contents.nodes for mesh in node.meshes]
        check_count("triangles", sum(len(mesh.faces) for mesh in meshes), MOST_TRIANGLES)
        check_count("vertices", sum(len(mesh.vertices) for mesh in meshes), 3 * MOST_TRIANGLES)
        if not any(len(mesh.faces) for mesh in meshes):
            raise BadInput("has no triangles")
        return contents


def scene_from(
    source: Source, contents: Contents, up: str | Sequence[float] | None, scale: float | None, subjects: Subjects
) -> Scene:
    with reading(source.path):
        axes = Axes((contents.true_up or contents.up) if up is None else up, contents.scale if scale is None else scale)
        scene = cast(contents, axes, subjects)
        stated = Axes(contents.up, contents.scale)
    return replace(
        scene,
        stated_axes=stated,
        fps=contents.fps,
        size=contents.size,
        animations=tuple(contents.played_clips),
        files=tuple(dict.fromkeys(source.files)),
        notes=(*source.all_notes(), *scene.notes, *scan_doubts(scene)),
    )


def _several(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
