"""Gives a file's nodes their parts: the fixed level, the subjects, and the objects that move."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from dollygrip.formats.contents import Contents, Node, transformed
from dollygrip.formats.gait import without_sway
from dollygrip.formats.placing import placed, world_from_file
from dollygrip.formats.transforms import nearest_rotations, quaternions_from_matrices
from dollygrip.geometry.scene import Mesh, Mover, Scene
from dollygrip.model.arrays import Floats
from dollygrip.model.axes import Axes, as_direction
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.motion import Motion
from dollygrip.model.poses import Poses
from dollygrip.model.subject import HUMAN_HEIGHT, build_of

MOST_TRACKED_VERTICES = 3000
"""Of one mesh. An even sample of this many finds the feet and the middle as well as all of them would."""
MOVER_VERTICES = 32
FRAMES_AT_ONCE = 512
MEASURED_POSES = 30
RIGID_WITHIN_M = 0.02
"""A mover that strays further than this from a rigid motion gets a note."""
STILL_WITHIN = 1e-6
MODELS_FRONT = (0.0, -1.0, 0.0)
"""The way that characters are modelled to face, in glTF and in Blender."""

type Subjects = Mapping[str, str | Sequence[float] | None]
"""Nodes by name, each with the axis that it faces along, if that is given."""


def cast(contents: Contents, axes: Axes, subjects: Subjects) -> Scene:
    taken: set[Node] = set()
    motions = {}
    chosen = {name: _find(contents, name) for name in subjects}
    if contents.rival_clips and chosen:
        clips = ", ".join(f'"{clip}"' for clip in contents.rival_clips)
        raise BadInput(f"has animations that move the same nodes; choose one with --animation: {clips}")
    for name, root in chosen.items():
        body = body_of(root, contents.nodes, others=chosen.values())
        motions[name] = _faced(_motion(root, body, contents.times, axes), root, subjects[name], axes)
        taken.update(body)

    fixed: list[Mesh] = []
    groups: dict[Node, list[Node]] = defaultdict(list)
    for node in contents.nodes:
        if node.meshes and node not in taken:
            if node.moves:
                groups[_skeleton_root(node) or node].append(node)
            else:
                fixed += placed(node, axes, contents.times[0])
    movers: dict[str, Mover] = {}
    notes = []
    for nodes in groups.values():
        name = nodes[0].name if nodes[0].name not in movers else f"{nodes[0].name} {len(movers)}"
        meshes = [mesh for node in nodes for mesh in placed(node, axes, contents.times[0])]
        mover, stray = _mover(
            meshes, np.concatenate([*_tracks(nodes, contents.times, axes, MOVER_VERTICES)]), contents.times
        )
        if mover is None:
            fixed += meshes
            continue
        movers[name] = mover
        if stray > RIGID_WITHIN_M:
            notes.append(f'"{name}" changes shape by up to {stray:.2g} m; it blocks the camera in its first shape')
    if contents.rival_clips:
        notes.append(f"{len(contents.rival_clips)} animations compete and none is played; choose with --animation")
    return Scene(fixed, movers, motions, axes, notes=tuple(notes))


def body_of(root: Node, nodes: Sequence[Node], others: Iterable[Node] = ()) -> list[Node]:
    """The nodes with meshes that are `root`, hang from it, are bent by its bones, or are carried by those bones."""
    stops = set(others) - {root}

    def under(roots: set[Node], node: Node) -> bool:
        return next((each for each in node.lineage if each in roots or each in stops), None) in roots

    roots = {root, *(joint for node in nodes if node.joints and under({root}, node) for joint in node.joints)}
    return [node for node in nodes if node.meshes and any(under(roots, each) for each in (node, *node.joints[:1]))]


def _find(contents: Contents, name: str) -> Node:
    for same in (str.__eq__, lambda a, b: a.lower() == b.lower()):
        found = [node for node in contents.nodes if same(node.name, name)]
        outermost = [node for node in found if not any(each in found for each in list(node.lineage)[1:])]
        if len(outermost) > 1:
            raise BadInput(f'has {len(outermost)} nodes called "{name}"; give the subject a name of its own')
        if outermost:
            return outermost[0]
    raise BadInput(
        f'has no node "{name}", and no file has that name; {suggestion(name, (n.name for n in contents.nodes))}'
    )


def _skeleton_root(node: Node) -> Node | None:
    return min(node.joints, key=lambda joint: len(list(joint.lineage)), default=None)


def _matrices(node: Node | None, times: Floats, axes: Axes) -> Floats:
    """World from node."""
    own = np.eye(4) if node is None else node.matrices_at(times) if node.matrices_at else node.matrix
    return np.broadcast_to(world_from_file(axes) @ own, (len(times), 4, 4))


def _sample(node: Node, most: int) -> tuple[np.ndarray, Floats]:
    """The numbers and rest positions of some vertices: an even share, and those that reach furthest."""
    rest = np.concatenate([mesh.vertices for mesh in node.meshes], dtype=float)
    chosen = np.unique(np.r_[np.arange(0, len(rest), 1 + len(rest) // most), rest.argmin(axis=0), rest.argmax(axis=0)])
    return chosen, rest[chosen]


def _tracks(nodes: Sequence[Node], times: Floats, axes: Axes, most: int) -> Iterator[Floats]:
    """(times, vertices, 3) for one stretch of the take after another: where a sample of the nodes' vertices goes."""
    samples = [(node, *_sample(node, most)) for node in nodes]
    for stretch in np.split(times, range(FRAMES_AT_ONCE, len(times), FRAMES_AT_ONCE)):
        tracks = [
            axes.to_world(node.vertices_at(stretch, chosen))
            if node.vertices_at
            else transformed(_matrices(node, stretch, axes), rest)
            for node, chosen, rest in samples
        ]
        yield np.concatenate(tracks, axis=1)


def _unladen(body: list[Node], times: Floats, axes: Axes) -> list[Node]:
    """A skinned character without what it holds: a lance would put its middle in mid-air."""

    def height(nodes: list[Node]) -> float:
        return np.ptp(next(_tracks(nodes, times[:1], axes, MOST_TRACKED_VERTICES))[..., 2])

    bones = {joint for node in body for joint in node.joints}
    bare = [node for node in body if node.joints or bones.isdisjoint(node.lineage)]
    return bare if height(bare) > height(body) / 2 else body


def _mover(meshes: list[Mesh], tracks: Floats, times: Floats) -> tuple[Mover | None, float]:
    """The rigid motion that best fits the tracks, if they move at all, and how far they stray from it."""
    if abs(tracks - tracks[0]).max() < STILL_WITHIN:
        return None, 0.0
    centres = tracks.mean(axis=1)
    spokes = tracks - centres[:, None]
    turns = nearest_rotations(spokes.transpose(0, 2, 1) @ spokes[0])
    stray = np.linalg.norm(spokes[0] @ turns.transpose(0, 2, 1) - spokes, axis=2).max()
    own = [replace(mesh, vertices=mesh.vertices - centres[0]) for mesh in meshes]
    return Mover(own, Poses(times, centres, quaternions_from_matrices(turns))), float(stray)


def _faced(motion: Motion, root: Node, forward: str | Sequence[float] | None, axes: Axes) -> Motion:
    if forward is not None:
        forwards = _matrices(root, motion.times, axes)[:, :3, :3] @ as_direction("forward", forward)
        if (np.linalg.norm(forwards[:, :2], axis=1) < 0.1 * np.linalg.norm(forwards, axis=1)).all():
            raise BadInput(f'the {forward} axis of "{root.name}" points up or down, so it cannot be the way it faces')
    elif np.ptp(motion.positions[:, :2], axis=0).max() < motion.height / 4:
        forwards = np.tile(MODELS_FRONT, (len(motion.times), 1))
    else:
        return motion
    return Motion(motion.times, motion.positions, forwards=forwards, height=motion.height, radius=motion.radius)


def _motion(root: Node, body: list[Node], times: Floats, axes: Axes) -> Motion:
    """The base of the posed body. An empty node stands for a person at its origin."""
    if not body:
        return Motion(times, _matrices(root, times, axes)[:, :3, 3], height=HUMAN_HEIGHT)
    lows, highs = [], []
    builds: list[tuple[float, float]] = []
    for tracks in _tracks(_unladen(body, times, axes), times, axes, MOST_TRACKED_VERTICES):
        columns = np.ascontiguousarray(tracks.transpose(0, 2, 1))
        lows.append(columns.min(axis=2))
        highs.append(columns.max(axis=2))
        builds += map(build_of, tracks[:: 1 + len(times) // MEASURED_POSES])
    low, high = np.concatenate(lows), np.concatenate(highs)
    bases = np.column_stack([(low[:, :2] + high[:, :2]) / 2, low[:, 2]])
    height, radius = np.median(builds, axis=0).tolist()
    if any(node.vertices_at for node in body) or len(body) > 1:
        # The sway is smoothed as seen from whatever carries the body, so the carrier's own corners stay sharp.
        skeleton = next(filter(None, map(_skeleton_root, body)), None)
        carrier = _matrices(skeleton.parent if skeleton else root, times, axes)
        carried = np.einsum("tij,tj->ti", np.linalg.pinv(carrier[:, :3, :3]), bases - carrier[:, :3, 3])
        bases = np.einsum("tij,tj->ti", carrier[:, :3, :3], without_sway(times, carried)) + carrier[:, :3, 3]
    return Motion(times, bases, height=height, radius=radius)
