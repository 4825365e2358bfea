"""The triangles and looks of one USD prim."""

import functools
import zipfile
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from pxr import Ar, UsdGeom, UsdShade

from dollygrip.formats.polygons import triangulated
from dollygrip.formats.source import MOST_FILE_BYTES, Source, lazy_texture
from dollygrip.geometry.primitives import box, lathed
from dollygrip.geometry.scene import PLAIN, Material, Mesh, Texture
from dollygrip.model.arrays import Floats, Ints, as_vec
from dollygrip.model.errors import BadInput

SIDES = 32
"""Round a sphere, a cylinder, a cone or a capsule."""
ROUND_SHAPES = ("Sphere", "Cylinder", "Cylinder_1", "Cone", "Capsule", "Capsule_1")
SHAPES = ("Mesh", "Cube", "Plane", *ROUND_SHAPES)


class Surface(NamedTuple):
    mesh: Mesh
    points: Ints
    """Which of the prim's points each vertex is."""


class Surfaces:
    def __init__(self, source: Source, time_code: Any) -> None:
        self._source, self._time = source, time_code
        self._look = functools.cache(self._read_look)
        self._shape = functools.cache(self._read_shape)

    def of(self, prim: Any) -> Iterator[Surface]:
        """One for each material."""
        points, indices, triangles, polygons = self._shape(prim.GetPrimInPrototype() or prim)
        parts, rest = [], np.ones(len(triangles), bool)
        for subset in UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets():
            parts.append((subset.GetPrim(), rest & np.isin(polygons, subset.GetIndicesAttr().Get(self._time) or ())))
            rest = rest & ~parts[-1][1]
        for owner, rows in [*parts, (prim, rest)]:
            if not rows.any():
                continue
            bound = UsdShade.MaterialBindingAPI(owner).ComputeBoundMaterial()[0]
            material, clear, textured = self._look(bound.GetPrim()) if bound else self._display_look(prim)
            uvs = self._uvs(prim, indices) if textured else None
            if uvs is None:
                used, faces = np.arange(len(points)), indices[triangles[rows]]
            else:
                corners = triangles[rows].ravel()
                used, faces, uvs = indices[corners], np.arange(len(corners)).reshape(-1, 3), uvs[corners]
            yield Surface(Mesh(prim.GetName(), points[used], faces, material, None, uvs, clear), used)

    def _read_shape(self, prim: Any) -> tuple[Floats, Ints, Ints, Ints]:
        """Its points, the point of each corner, three corners for each triangle, and each triangle's polygon."""

        def value(name: str, default: Any = ()) -> Any:
            found = prim.GetAttribute(name).Get(self._time) if prim.HasAttribute(name) else None
            return default if found is None else found

        if prim.GetTypeName() != "Mesh":
            points, faces = _implicit(prim.GetTypeName(), value)
            return points, faces.ravel(), np.arange(faces.size).reshape(-1, 3), np.arange(len(faces))
        points = np.array(value("points"), float).reshape(-1, 3)
        indices, sizes = np.array(value("faceVertexIndices"), int), np.array(value("faceVertexCounts"), int)
        if sizes.sum() != len(indices) or (len(indices) and not 0 <= indices.min() <= indices.max() < len(points)):
            raise BadInput(f"the faces of {prim.GetPath()} do not fit its points")
        triangles, polygons = triangulated(points[indices], sizes)
        solid = ~np.isin(polygons, value("holeIndices"))
        return points, indices, triangles[solid], polygons[solid]

    def _uvs(self, prim: Any, indices: Ints) -> Floats | None:
        """For each corner."""
        for primvar in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithValues():
            if primvar.GetTypeName().role == "TextureCoordinate" or primvar.GetPrimvarName() == "st":
                uvs = np.array(primvar.ComputeFlattened(self._time), float).reshape(-1, 2) * (1, -1) + (0, 1)
                if primvar.GetInterpolation() == "faceVarying":
                    return uvs if len(uvs) == len(indices) else None
                return uvs[indices] if len(uvs) > indices.max() else None
        return None

    def _display_look(self, prim: Any) -> tuple[Material, bool, bool]:
        shape = UsdGeom.Gprim(prim)
        colours, opacities = shape.GetDisplayColorAttr().Get(self._time), shape.GetDisplayOpacityAttr().Get(self._time)
        material = Material("", as_vec("displayColor", np.mean(colours, axis=0))) if colours else PLAIN
        return material, bool(opacities and max(opacities) < 1), False

    def _read_look(self, prim: Any) -> tuple[Material, bool, bool]:
        """A preview surface's material, whether it is see-through, and whether it has a texture."""
        shader = UsdShade.Material(prim).ComputeSurfaceSource()[0]

        def feed(node: Any, name: str) -> Any:
            """The attribute that gives an input its value."""
            port = node.GetInput(name) if node else None
            return next(iter(port.GetValueProducingAttributes()), None) if port else None

        def constant(name: str, default: Any) -> Any:
            value = attribute.Get(self._time) if (attribute := feed(shader, name)) else None
            return default if value is None else value

        texture = None
        diffuse = feed(shader, "diffuseColor")
        if diffuse and (file := feed(UsdShade.Shader(diffuse.GetPrim()), "file")) and (asset := file.Get(self._time)):
            texture = self._texture(asset.resolvedPath or asset.path)
        colour = (1.0, 1.0, 1.0) if texture else as_vec("diffuseColor", constant("diffuseColor", PLAIN.colour))
        clear = constant("opacity", 1) < 1 and not constant("opacityThreshold", 0)
        return Material(prim.GetName(), colour, texture), clear, bool(texture)

    def _texture(self, path: str) -> Callable[[], Texture | None] | None:
        file, member = Ar.SplitPackageRelativePathOuter(path)
        if not member:
            return self._source.texture(file)
        try:
            with zipfile.ZipFile(self._source.neighbour(file)) as package, package.open(member) as picture:
                data = picture.read(MOST_FILE_BYTES >> 4)
        except (BadInput, KeyError, zipfile.BadZipFile):
            return None
        return lazy_texture(lambda: data)


def _implicit(kind: str, value: Callable[..., Any]) -> tuple[Floats, Ints]:
    if kind == "Cube":
        return box(np.full(3, -value("size") / 2), np.full(3, value("size") / 2))
    axis = "XYZ".index(value("axis", "Z"))
    if kind == "Plane":
        sides = (value("width"), value("length")) if axis == 2 else (value("length"), value("width"))
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * sides / 2
        return np.roll(np.pad(corners, ((0, 0), (0, 1))), axis + 1, axis=1), np.array([(0, 1, 2), (0, 2, 3)])
    bottom, top = (value(name, value("radius", 0.0)) for name in ("radiusBottom", "radiusTop"))
    half = value("height", 0.0) / 2
    if kind.startswith(("Cylinder", "Cone")):
        profile = np.array([(0, -half), (bottom, -half), (0 if kind == "Cone" else top, half), (0, half)])
    else:
        angles = np.linspace(0, np.pi / 2, SIDES // 4 + 1)
        arc = np.column_stack([np.cos(angles), np.sin(angles)])
        profile = np.vstack([(arc * bottom + (0, half))[::-1] * (1, -1), arc * top + (0, half)])
    points, faces = lathed(profile, SIDES)
    return np.roll(points, axis + 1, axis=1), faces
