"""A world with its looks and motions."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.model.axes import Axes
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.motion import Motion
from dollygrip.model.poses import Poses

if TYPE_CHECKING:
    from dollygrip.geometry.world import World

type Texture = NDArray[np.uint8]


class Material:
    """`colour` is linear red, green and blue, from 0 to 1. It multiplies the texture and the vertex colours.

    `texture` may be a function that gives it, so that a picture is decoded only if something is drawn.
    """

    def __init__(
        self,
        name: str = "",
        colour: Vec = (0.6, 0.6, 0.6),
        texture: Texture | Callable[[], Texture | None] | None = None,
    ) -> None:
        self.name, self.colour, self._texture = name, colour, texture

    @functools.cached_property
    def texture(self) -> Texture | None:
        """(height, width, 3) in sRGB, top row first. It repeats."""
        return self._texture() if callable(self._texture) else self._texture


PLAIN = Material()


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one material, in Z-up metres."""

    name: str
    vertices: Floats
    faces: Ints
    material: Material = PLAIN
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
    motions: Mapping[str, Motion] = field(default_factory=dict)
    """The file's objects that were loaded as subjects. Their meshes are no part of the world."""
    axes: Axes = field(default_factory=Axes)
    """The coordinates of the file that it came from."""
    stated_axes: Axes = field(default_factory=Axes)
    """Those that the file or its format states, and that other programs will open it with."""
    animations: tuple[str, ...] = ()
    """The file's clips that play."""
    files: tuple[Path, ...] = ()
    """That file, then those that it refers to."""
    notes: tuple[str, ...] = ()
    """What in the file was left out, or looks wrong."""
    fps: float | None = None
    size: tuple[int, int] | None = None
    """The frame rate, and the picture in pixels, of a file that states them."""

    @functools.cached_property
    def world(self) -> "World":
        from dollygrip.geometry.world import World  # Importing Numba takes longer than reading most levels.

        vertices, faces, see_through = joined(self.meshes)
        objects = [((mesh.name, *mesh.names), len(mesh.faces)) for mesh in self.meshes]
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
        dropped, glazed = matching(ignore, known), matching(see_through, known)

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


def matching(patterns: Iterable[str], known: set[str]) -> set[str]:
    """The known names that the names or globs match, in any letter case. One that matches none is an error."""
    matched: set[str] = set()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        names = {name for name in known if name == pattern or fnmatchcase(name.lower(), pattern.lower())}
        if not names:
            raise BadInput(f'no object or material is called "{pattern}"; {suggestion(pattern, known)}')
        matched |= names
    return matched
