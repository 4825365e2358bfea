"""A stage's prims as nodes: instances, point instancers, animation and skins included."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom, UsdSkel

from dollygrip.formats.contents import (
    MOST_DEPTH,
    MOST_NODES,
    Contents,
    Node,
    check_count,
    repeated,
    sample_times,
    transformed,
)
from dollygrip.formats.source import Source
from dollygrip.formats.usd.surfaces import SHAPES, Surfaces
from dollygrip.geometry.scene import Mesh
from dollygrip.model.arrays import Floats, Ints

WITHOUT_AREA = ("Points", "BasisCurves", "NurbsCurves", "HermiteCurves")


class StageReader:
    def __init__(self, stage: Any, source: Source) -> None:
        self._stage, self._source, self._rate = stage, source, stage.GetTimeCodesPerSecond()
        self._start, self._end = _time_range(stage)
        self._surfaces = Surfaces(source, self._start)
        self._skeletons = UsdSkel.Cache()
        self._left_out: Counter[str] = Counter()
        self._count = 0

    def contents(self) -> Contents:
        nodes = [node for prim in _children(self._stage.GetPseudoRoot()) for node in self._nodes(prim, None, 0)]
        self._source.notes += [f"{what} ({count:,} of them)" for what, count in self._left_out.items()]
        moves = any(node.moves for node in nodes)
        times = sample_times([np.array([self._start, self._end if moves else self._start]) / self._rate])
        return Contents(nodes, UsdGeom.GetStageUpAxis(self._stage), UsdGeom.GetStageMetersPerUnit(self._stage), times)

    def _nodes(self, prim: Any, parent: Node | None, depth: int) -> Iterator[Node]:
        """The prim's node, then all below it."""
        self._count += 1
        check_count("levels of nested prims", depth, MOST_DEPTH)
        check_count("prims", self._count, MOST_NODES)
        kind = prim.GetTypeName()
        if kind in ("Material", "Shader", "GeomSubset", "SkelAnimation") or not self._shown(prim):
            return
        node = self._placed(prim, parent)
        if kind == "SkelRoot":
            self._skeletons.Populate(UsdSkel.Root(prim), Usd.TraverseInstanceProxies())
        elif kind in SHAPES:
            surfaces = list(self._surfaces.of(prim))
            node.meshes = [each.mesh for each in surfaces]
            if surfaces and (points_at := self._deformation(prim)):
                used = np.concatenate([each.points for each in surfaces])
                node.vertices_at = functools.partial(self._vertices_at, points_at, used)
                node.still = self._start == self._end
        elif kind == "PointInstancer":
            node.meshes = list(self._scattered(UsdGeom.PointInstancer(prim), depth))
        elif prim.IsA(UsdGeom.Gprim) and kind not in WITHOUT_AREA:
            self._left_out[f"{kind} prims are left out; convert them to meshes"] += 1
        yield node
        for child in _children(prim) if kind != "PointInstancer" else ():
            yield from self._nodes(child, node, depth + 1)

    def _shown(self, prim: Any) -> bool:
        if not (image := UsdGeom.Imageable(prim)):
            return True
        if image.GetVisibilityAttr().ValueMightBeTimeVarying():
            self._left_out["prims that come and go are taken to be there throughout"] += 1
        elif image.GetVisibilityAttr().Get(self._start) == "invisible":
            return False
        return image.GetPurposeAttr().Get() not in ("guide", "proxy")

    def _placed(self, prim: Any, parent: Node | None) -> Node:
        frame = UsdGeom.Xformable(prim)
        above = None if frame and frame.GetResetXformStack() else parent

        def local(code: float) -> Floats:
            return np.array(frame.GetLocalTransformation(code)).T if frame else np.eye(4)

        keyed, start = bool(frame and frame.TransformMightBeTimeVarying()), local(self._start)

        def matrices_at(times: Floats) -> Floats:
            own = np.array([*map(local, (times * self._rate).tolist())]) if keyed else start
            return own if above is None else (above.matrices_at(times) if above.matrices_at else above.matrix) @ own

        moves = keyed or (above and above.matrices_at)
        return Node(
            prim.GetName(), (), above.matrix @ start if above else start, parent, matrices_at if moves else None
        )

    def _deformation(self, prim: Any) -> Callable[[float], Floats] | None:
        """For a skinned or cached mesh: its points in the stage's coordinates at a time code."""
        if not (mesh := UsdGeom.Mesh(prim)):
            return None
        points, skin = mesh.GetPointsAttr(), self._skeletons.GetSkinningQuery(prim)
        skeleton = UsdSkel.BindingAPI(prim).GetInheritedSkeleton() if skin and skin.HasJointInfluences() else None
        if not skeleton and not points.ValueMightBeTimeVarying():
            return None
        bones = self._skeletons.GetSkelQuery(skeleton) if skeleton else None

        def points_at(code: float) -> Floats:
            posed = points.Get(code)
            if bones:
                skin.ComputeSkinnedPoints(bones.ComputeSkinningTransforms(code), posed, code)
            return transformed(
                np.array((skeleton or mesh).ComputeLocalToWorldTransform(code)).T, np.array(posed, float)
            )

        return points_at

    def _vertices_at(self, points_at: Callable[[float], Floats], used: Ints, times: Floats, chosen: Ints) -> Floats:
        return np.array([points_at(code)[used[chosen]] for code in (times * self._rate).tolist()])

    def _scattered(self, instancer: Any, depth: int) -> Iterator[Mesh]:
        """A point instancer's copies, in its own coordinates."""
        if instancer.GetPositionsAttr().ValueMightBeTimeVarying():
            self._left_out["point instancers that move are taken as they start"] += 1
        kinds = np.array(instancer.GetProtoIndicesAttr().Get(self._start) or (), int)
        places = instancer.ComputeInstanceTransformsAtTime(self._start, self._start, instancer.ExcludeProtoXform)
        matrices = np.array(places).reshape(-1, 4, 4).transpose(0, 2, 1)
        if mask := instancer.ComputeMaskAtTime(self._start):
            kinds = kinds[np.array(mask)]
        for kind, path in enumerate(instancer.GetPrototypesRel().GetTargets()):
            for node in self._nodes(self._stage.GetPrimAtPath(path), None, depth + 1):
                for mesh in node.meshes:
                    named = replace(mesh, other_names=tuple(each.name for each in node.lineage))
                    yield repeated(named, matrices[kinds == kind] @ node.matrix)


def _children(prim: Any) -> list[Any]:
    return prim.GetFilteredChildren(Usd.TraverseInstanceProxies())


def _time_range(stage: Any) -> tuple[float, float]:
    """As the stage states it, or else from the first key to the last."""
    if stage.HasAuthoredTimeCodeRange():
        return stage.GetStartTimeCode(), max(stage.GetEndTimeCode(), stage.GetStartTimeCode())
    if not any(layer.ListAllTimeSamples() for layer in stage.GetUsedLayers()):
        return 0.0, 0.0
    prims = stage.Traverse(Usd.TraverseInstanceProxies())
    keys = [code for prim in prims for each in prim.GetAuthoredAttributes() for code in each.GetTimeSamples()]
    return min(keys, default=0.0), max(keys, default=0.0)
