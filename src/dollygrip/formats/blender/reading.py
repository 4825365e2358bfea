"""Levels that Blender has sampled: .blend and FBX files, and the scene that the add-on hands over."""

import functools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from dollygrip.formats.blender.program import sample_file
from dollygrip.formats.contents import MOST_NODES, Contents, Node, check_count, transformed
from dollygrip.formats.source import Source, check_size
from dollygrip.geometry.scene import Material, Mesh
from dollygrip.model import store
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.track import MOST_FRAMES

KIND, NEWEST_VERSION = "sampled-scene", 1
MOST_NOTES = 10


def read_through_blender(source: Source) -> Contents:
    check_size(source.path)
    with tempfile.TemporaryDirectory(prefix="dollygrip-") as folder:
        stored = store.load(sample_file(source, Path(folder)), KIND, NEWEST_VERSION)
    for linked in stored.header.get("files", ()):
        source.neighbour(linked)
    if stored.header["scripts_blocked"]:
        source.notes.append("its scripts and Python drivers were not run; if they move things, use the Blender add-on")
    return _contents(stored, source)


def read_sampled(source: Source) -> Contents:
    return _contents(store.load(source.path, KIND, NEWEST_VERSION), source)


def _contents(stored: store.Stored, source: Source) -> Contents:
    header = stored.header
    clips = {key: header.get(key, ()) for key in ("clips", "played_clips", "rival_clips")}
    if clips["clips"] and (unknown := [name for name in source.animations if name not in clips["clips"]]):
        raise BadInput(f'has no animation "{unknown[0]}"; {suggestion(unknown[0], clips["clips"])}')
    check_count("objects", len(header["parts"]), MOST_NODES)
    check_count("frames", len(range(*header["frames"])), MOST_FRAMES)
    source.notes += header["notes"][:MOST_NOTES]
    if more := len(header["notes"][MOST_NOTES:]):
        source.notes.append(f"and {more:,} more notes like these")
    times = np.arange(*header["frames"]) / header["fps"]
    nodes, size = _Record(stored, times).nodes(), header["size"] and tuple(header["size"])
    return Contents(nodes, "z", header["scale"], times, fps=header["fps"], size=size, **clips)


class _Record:
    def __init__(self, stored: store.Stored, times: Floats) -> None:
        self.parts, self.arrays, self.times = stored.header["parts"], stored.arrays, times
        self.surfaces = [self._split(number, *each) for number, each in enumerate(stored.header["surfaces"])]

    def nodes(self) -> list[Node]:
        """A skeleton's bones are one more node under it, which bends its skins and carries its other children."""
        nodes = [self._node(number, name, surface) for number, (name, _, _, surface) in enumerate(self.parts)]
        named = {node.name: node for node in reversed(nodes)}
        bones = {
            name: Node(f"{name}/bones", (), named[name].matrix, named[name], named[name].matrices_at)
            for name in dict.fromkeys(skeleton for _, _, skeleton, _ in self.parts if skeleton in named)
        }
        for node, (_, parent, skeleton, _) in zip(nodes, self.parts, strict=True):
            node.joints = [bones[skeleton]] if skeleton in bones else []
            above = named.get(parent) if node.joints else bones.get(parent) or named.get(parent)
            if above and node in above.lineage:
                raise BadInput(f'"{node.name}" is its own parent')
            node.parent = above
        return sorted([*nodes, *bones.values()], key=lambda node: sum(1 for _ in node.lineage))

    def _node(self, number: int, name: str, surface: int | None) -> Node:
        meshes, order = ([], np.zeros(0, int)) if surface is None else self.surfaces[surface]
        node = Node(name, meshes, self.arrays["matrices"][number].astype(float))
        if f"matrices {number}" in self.arrays:
            node.matrices_at = functools.partial(self._between_frames, f"matrices {number}", slice(None))
        if f"shapes {number}" in self.arrays and meshes:
            node.vertices_at = self._deformer(number, node, self.arrays[f"vertices {surface}"], order)
        return node

    def _split(self, number: int, name: str, materials: list[dict[str, Any]]) -> tuple[list[Mesh], Ints]:
        """A mesh for each material, and which of the surface's vertices theirs are."""
        vertices, faces, slots = (self.arrays[f"{each} {number}"] for each in ("vertices", "faces", "slots"))
        if not materials:  # A bare skeleton.
            return [Mesh(name, vertices, faces)], np.arange(len(vertices))
        meshes, order = [], [np.zeros(0, int)]
        for slot in np.flatnonzero(np.bincount(slots)):
            own, used, looks = faces[slots == slot], np.zeros(len(vertices), bool), materials[slot]
            used[own] = True
            material = Material(looks["name"], tuple(looks["colour"]))
            meshes.append(
                Mesh(name, vertices[used], (used.cumsum() - 1)[own], material, see_through=looks["see_through"])
            )
            order.append(np.flatnonzero(used))
        return meshes, np.concatenate(order)

    def _deformer(self, number: int, node: Node, rest: Floats, order: Ints) -> Callable[[Floats, Ints], Floats]:
        """A vertex that was not tracked moves as the nearest one that was."""
        tracked = self.arrays[f"tracked {number}"]

        def vertices_at(times: Floats, chosen: Ints) -> Floats:
            wanted = leaders = order[chosen]
            points = rest[wanted].astype(float)[None]
            if times.max() > self.times[0]:
                if len(tracked) < len(rest):
                    from scipy.spatial import KDTree

                    leaders = KDTree(rest[tracked]).query(rest[wanted])[1]
                points = points - rest[tracked[leaders]] + self._between_frames(f"shapes {number}", leaders, times)
            points = np.broadcast_to(points, (len(times), len(wanted), 3))
            return transformed(node.matrices_at(times) if node.matrices_at else node.matrix, points)

        return vertices_at

    def _between_frames(self, name: str, rows: Ints | slice, times: Floats) -> Floats:
        """Those rows of an array that was recorded on each frame that changed it."""
        values, steps = self.arrays[name], self.arrays[f"{name} steps"]
        whole, share = np.divmod(np.interp(times, self.times, np.arange(len(self.times))), 1.0)
        before, after = (
            values[(np.searchsorted(steps, at, "right") - 1).clip(0)][:, rows] for at in (whole, whole + 1)
        )
        return before + (after - before) * share[:, None, None]
