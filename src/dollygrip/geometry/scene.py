"""A world with its looks and motions."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.poses import Poses


@dataclass(frozen=True, eq=False)
class Material:
    name: str = ""
    colour: Vec = (0.6, 0.6, 0.6)
    """Linear red, green and blue, from 0 to 1. It multiplies the texture and the vertex colours."""
    texture: NDArray[np.uint8] | None = None
    """(height, width, 3) in sRGB, top row first. It repeats."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one material, in Z-up metres."""

    name: str
    vertices: Floats
    faces: Ints
    material: Material = Material()
    colours: NDArray[np.floating] | None = None
    """Linear red, green and blue of each vertex."""
    uvs: NDArray[np.floating] | None = None
    """Texture coordinates of each vertex; (0, 0) is the texture's top left corner."""
    see_through: bool = False
    """Like glass, it stops the camera but not the view."""
    other_names: tuple[str, ...] = ()
    """More names that it answers to when marked: those of its parents and of its mesh data."""

    @property
    def names(self) -> list[str]:
        return [name for name in (self.name, *self.other_names, self.material.name) if name]


@dataclass(frozen=True, eq=False)
class Mover:
    """A rigid object that moves. Its meshes are in its own coordinates."""

    meshes: Sequence[Mesh]
    poses: Poses | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    """A level's meshes and the objects that move in it. The world's faces are those of the meshes, in order."""

    meshes: Sequence[Mesh]
    movers: Mapping[str, Mover] = field(default_factory=dict)

    @functools.cached_property
    def world(self) -> World:
        vertices, faces, see_through = joined(self.meshes)
        objects = [(mesh.name, len(mesh.faces)) for mesh in self.meshes]
        world = World(vertices, faces, see_through=see_through, objects=objects)
        for name, mover in self.movers.items():
            vertices, faces, see_through = joined(mover.meshes)
            world.add_mover(name, vertices, faces, see_through=see_through, poses=mover.poses)
        return world

    def marked(self, *, ignore: Iterable[str] = (), see_through: Iterable[str] = ()) -> "Scene":
        """This scene without the objects to `ignore`, and with others made see-through.

        Each is a name or a glob, in any letter case, for a node, a mesh or a material.
        """
        meshes = [*self.meshes, *(mesh for mover in self.movers.values() for mesh in mover.meshes)]
        known = {name for mesh in meshes for name in mesh.names}
        dropped, glazed = _matching(ignore, known), _matching(see_through, known)

        def mark(group: Sequence[Mesh]) -> list[Mesh]:
            kept = (mesh for mesh in group if dropped.isdisjoint(mesh.names))
            return [mesh if glazed.isdisjoint(mesh.names) else replace(mesh, see_through=True) for mesh in kept]

        movers = {name: replace(mover, meshes=mark(mover.meshes)) for name, mover in self.movers.items()}
        return replace(self, meshes=mark(self.meshes), movers={name: m for name, m in movers.items() if m.meshes})


def joined(meshes: Sequence[Mesh]) -> tuple[Floats, Ints, NDArray[np.bool_]]:
    """The vertices, faces and see-through flags of several meshes as one."""
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)]).tolist()
    vertices = np.concatenate([np.empty((0, 3)), *(mesh.vertices for mesh in meshes)])
    shifted = (np.asarray(mesh.faces, np.int64) + first for mesh, first in zip(meshes, firsts, strict=False))
    flags = np.repeat(np.array([mesh.see_through for mesh in meshes], bool), [len(mesh.faces) for mesh in meshes])
    return vertices, np.concatenate([np.empty((0, 3), np.int64), *shifted]), flags


def _matching(patterns: Iterable[str], known: set[str]) -> set[str]:
    matched: set[str] = set()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        names = {name for name in known if name == pattern or fnmatchcase(name.lower(), pattern.lower())}
        if not names:
            raise BadInput(f'no object or material is called "{pattern}"; {suggestion(pattern, known)}')
        matched |= names
    return matched
