"""Skins and morph targets."""

import functools
import itertools

import numpy as np

from dollygrip.formats.contents import transformed
from dollygrip.formats.gltf.document import Document
from dollygrip.formats.gltf.meshes import Primitive
from dollygrip.formats.gltf.tree import Tree
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import BadInput


class Deformation:
    """The vertices of one node's primitives, end to end, in the file's coordinates."""

    def __init__(self, document: Document, tree: Tree, index: int, primitives: list[Primitive]) -> None:
        self._document, self._tree, self._index, self._primitives = document, tree, index, primitives
        node = document.item("nodes", index)
        self._morph = tree.channels.get(f"/nodes/{index}/weights")
        self._weights = node.get("weights") or document.item("meshes", node["mesh"]).get("weights", [])
        skinned = "skin" in node and all(each.attribute("JOINTS_0") is not None for each in primitives)
        self._skin = document.item("skins", node["skin"]) if skinned else {}
        self.joints: list[int] = self._skin.get("joints", [])
        self.needed = bool(self.joints or self._morph or any(self._weights))
        self.moves = bool(self._morph) or not tree.moving.isdisjoint(self.joints or [index])

    def vertices_at(self, times: Floats, chosen: Ints) -> Floats:
        points = self._rest[None, chosen]
        weights = self._morph.at(times) if self._morph else np.array([self._weights], float)
        for target in np.flatnonzero(weights.any(axis=0)).tolist():
            points = points + weights[:, target, None, None] * self._displacement(target)[chosen]
        if not self.joints:
            return transformed(self._tree.matrices_at(self._index, times), points)
        known: dict[int, Floats] = {}
        bones = np.stack([self._tree.matrices_at(joint, times, known) for joint in self.joints], axis=1)
        if "inverseBindMatrices" in self._skin:
            binds = self._document.accessor(self._skin["inverseBindMatrices"])[: len(self.joints)]
            bones = bones @ binds.reshape(-1, 4, 4).transpose(0, 2, 1)
        joints, shares = self._influences[0][chosen], self._influences[1][chosen]
        if len(points) == 1 and len(times) > len(self.joints):
            # With the same points throughout, all frames are one matrix product.
            pulls = np.zeros((len(chosen), len(self.joints)))
            np.add.at(pulls, (np.arange(len(chosen))[:, None], joints), shares)
            spread = pulls[:, :, None] * np.column_stack([points[0], np.ones(len(chosen))])[:, None]
            return np.tensordot(bones[:, :, :3], spread, axes=((1, 3), (1, 2))).transpose(0, 2, 1)
        blended = sum(
            share[:, None, None] * bones[:, joint, :3] for joint, share in zip(joints.T, shares.T, strict=True)
        )
        return np.einsum("tvij,tvj->tvi", np.asarray(blended)[..., :3], points) + np.asarray(blended)[..., 3]

    @functools.cached_property
    def _rest(self) -> Floats:
        return np.concatenate([each.mesh.vertices for each in self._primitives], dtype=float)

    def _displacement(self, target: int) -> Floats:
        def of(primitive: Primitive) -> Floats:
            accessor = primitive.targets[target].get("POSITION") if primitive.targets else None
            return np.zeros(primitive.mesh.vertices.shape) if accessor is None else self._document.accessor(accessor)

        return np.concatenate([*map(of, self._primitives)])

    @functools.cached_property
    def _influences(self) -> tuple[Ints, Floats]:
        """Each vertex's joints, and their shares, which add up to one."""

        def of(kind: str, slot: int) -> Floats:
            tables = [(each.attribute(f"{kind}_{slot}"), len(each.mesh.vertices)) for each in self._primitives]
            return np.concatenate([np.zeros((count, 4)) if table is None else table for table, count in tables])

        def in_use(slot: int) -> bool:
            return any(each.attribute(f"JOINTS_{slot}") is not None for each in self._primitives)

        slots = list(itertools.takewhile(in_use, itertools.count()))
        joints, shares = (np.hstack([of(kind, slot) for slot in slots]) for kind in ("JOINTS", "WEIGHTS"))
        joints = np.where(shares > 0, joints, 0)
        if joints.max() >= len(self.joints):
            raise BadInput(f"nodes[{self._index}] uses joint {joints.max()} of a skin that has {len(self.joints)}")
        return joints.astype(np.int64), shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-12)
