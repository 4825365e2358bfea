"""What every level reader hands back: the file's objects, in the file's own coordinates."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dollygrip.geometry.scene import Mesh
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.model.errors import BadInput
from dollygrip.model.track import frame_times

MOST_TRIANGLES = 50_000_000
MOST_NODES = 1_000_000
MOST_DEPTH = 256
"""Of nodes within nodes."""
SAMPLES_PER_S = 60
LONGEST_TAKE_S = 4 * 3600


@dataclass(eq=False)
class Node:
    """A named object, which may be only a parent to others."""

    name: str
    meshes: Sequence[Mesh] = ()
    """In the node's own coordinates."""
    matrix: Floats = field(default_factory=lambda: np.eye(4))
    """File from node, parents included, at the start of the take."""
    parent: "Node | None" = None
    matrices_at: Callable[[Floats], Floats] | None = None
    """For a node that moves, or whose parent does: `matrix` at each of the given times."""
    vertices_at: Callable[[Floats, Ints], Floats] | None = None
    """For a node that deforms: (times, vertices, 3) in the file's coordinates, for the given times and vertices.

    The vertices of its meshes are numbered on from one mesh to the next.
    """
    still: bool = False
    """It is deformed, but in one pose throughout."""
    joints: Sequence["Node"] = ()
    """The nodes that bend its skin."""

    @property
    def lineage(self) -> Iterator["Node"]:
        """This node, then each parent."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    @property
    def moves(self) -> bool:
        return not self.still if self.vertices_at else bool(self.matrices_at)


@dataclass
class Contents:
    nodes: list[Node]
    """Parents come before their children."""
    up: str
    """As the file states it, or else the format's habit."""
    scale: float = 1.0
    times: Floats = field(default_factory=lambda: np.zeros(1))
    """Seconds, close enough together to follow whatever moves."""
    clips: Sequence[str] = ()
    """The names of its animations."""
    played_clips: Sequence[str] = ()
    rival_clips: Sequence[str] = ()
    """Animations that were not played, because they move the same nodes and none of them was chosen."""
    fps: float | None = None
    size: tuple[int, int] | None = None
    true_up: Vec | None = None
    """A scan's, where it is known. Other programs still open the file with `up`."""


def check_count(what: str, count: int, most: int) -> None:
    if not 0 <= count <= most:
        raise BadInput(f"{count:,} {what} are outside the limit of {most:,}")


def sample_times(keys: Sequence[Floats]) -> Floats:
    """Even times from the first key to the last, both included."""
    start, end = min((each[0] for each in keys), default=0.0), max((each[-1] for each in keys), default=0.0)
    if not end - start <= LONGEST_TAKE_S:
        raise BadInput(f"its animation lasts {end - start:g} s, over the limit of {LONGEST_TAKE_S:,} s")
    return np.minimum(frame_times(start, end, SAMPLES_PER_S), end)


def transformed(matrices: Floats, points: Floats) -> Floats:
    """Points moved by one 4 x 4 matrix, or by each of several."""
    moved = points @ np.swapaxes(matrices[..., :3, :3], -1, -2)
    moved += matrices[..., None, :3, 3]
    return moved


def repeated(mesh: Mesh, matrices: Floats) -> Mesh:
    """A copy of the mesh for each matrix, all as one."""
    count = len(matrices)
    check_count("triangles", count * max(len(mesh.faces), len(mesh.vertices) // 3), MOST_TRIANGLES)
    return replace(
        mesh,
        vertices=transformed(matrices, mesh.vertices).reshape(-1, 3),
        faces=(mesh.faces + (np.arange(count) * len(mesh.vertices))[:, None, None]).reshape(-1, 3),
        colours=None if mesh.colours is None else np.tile(mesh.colours, (count, 1)),
        uvs=None if mesh.uvs is None else np.tile(mesh.uvs, (count, 1)),
    )
