"""Signs that a file's unit or up axis is not what it states."""

import numpy as np

from dollygrip.formats.scans.upright import LEAST_WALLS, Patches, likely_up, patches_of
from dollygrip.geometry.scene import Material, Scene, joined
from dollygrip.model.arrays import Floats
from dollygrip.model.axes import Axes
from dollygrip.model.motion import Motion
from dollygrip.model.subject import HUMAN_HEIGHT

SMALLEST_LEVEL_M, LARGEST_LEVEL_M, TALLEST_USUAL_WALL_M = 1.0, 100_000.0, 80.0
"""For filming a person. They grow and shrink with the subject."""
TALLEST_LIKELY_SUBJECT_M = 40.0
MOST_TRIANGLES_SAMPLED = 20_000
MOST_PLACES_SAMPLED = 200
LONG_TAKE_S, CRAWL_HEIGHTS_PER_S = 600.0, 0.01
USUAL_ROOM_M, TALLEST_LIKELY_ROOM_M = 2.6, 25.0


class Scanned(Material):
    """What a scan is made of."""


def sampled_corners(scene: Scene) -> Floats:
    """(n, 3, 3): an even sample of the fixed level's triangles."""
    vertices, faces, _ = joined(scene.meshes)
    return vertices[faces[:: 1 + len(faces) // MOST_TRIANGLES_SAMPLED]]


def size_doubt(corners: Floats, stature_m: float = HUMAN_HEIGHT) -> str | None:
    """Why a level with these triangles cannot be meant in metres, for a subject of that height."""
    if not len(corners):
        return None
    across, scale = np.ptp(corners.reshape(-1, 3), axis=0).max(), stature_m / HUMAN_HEIGHT
    normals = _normals(corners)
    heights = np.ptp(corners[abs(normals[:, 2]) < 0.05 * np.linalg.norm(normals, axis=1), :, 2], axis=1)
    wall = np.percentile(heights, 75) if len(heights) > 0.05 * len(corners) else 0.0
    advice = "give its metres per unit with --scale (0.01 for centimetres, 0.001 for millimetres, 1 if it is right)"
    if across < SMALLEST_LEVEL_M * scale:
        return f"it is only {across:.3g} m across, which makes no sense beside a subject of {stature_m:.3g} m; {advice}"
    if across > LARGEST_LEVEL_M * max(scale, 1) or wall > TALLEST_USUAL_WALL_M * max(scale, 1):
        walls = f" with walls {wall:,.0f} m high" if wall > TALLEST_USUAL_WALL_M else ""
        return f"it is {across:,.0f} m across{walls}, which makes no sense in metres; {advice}"
    return None


def up_doubt(corners: Floats, scene: Scene) -> str | None:
    """A level is usually lower than it is wide, and has more floor than it has wall facing any one way."""
    if not len(corners) or _is_scan(scene):
        return None
    spans, areas = np.ptp(corners.reshape(-1, 3), axis=0), abs(_normals(corners)).sum(axis=0)
    flattest = int(spans.argmin())
    if (
        spans[2] > 2 * spans[flattest]
        and areas[flattest] > 1.2 * areas[2]
        and spans[1 - flattest] > 2 * spans[flattest]
    ):
        likely = "xyz"[abs(scene.axes.to_file(np.eye(3)[flattest])).argmax()]
        return f"with {scene.axes.up_name} up its floors seem to stand on edge; if so, give --up {likely}"
    return None


def scan_doubts(scene: Scene) -> list[str]:
    """A scan may have any tilt and any scale, so these are checked even when the user gave them."""
    if not _is_scan(scene):
        return []
    (patches, up), doubts = _lie_of(scene), []
    if (angle := np.degrees(np.arccos(min(up[2], 1.0)))) > 0:
        way = up @ scene.axes.world_from_file
        typed = Axes(way.round().tolist()).up_name if abs(way).max() > 0.9998 else ",".join(f"{x:.3f}" for x in way)
        fault = "to be upside down" if angle > 170 else f"to lean by {angle:.0f} degrees"
        other = " (or its opposite, if that shows it upside down)" if 60 < angle < 120 else ""
        doubts.append(f"with the up axis taken, it seems {fault}; if so, give --up {typed}{other}")
    return [*doubts, *filter(None, [_height_doubt(patches, up, scene.axes, HUMAN_HEIGHT)])]


def scan_size_doubt(scene: Scene, stature_m: float) -> str | None:
    """Why a scan cannot be meant in metres, for a subject of that height."""
    return _height_doubt(*_lie_of(scene), scene.axes, stature_m) if _is_scan(scene) else None


def _lie_of(scene: Scene) -> tuple[Patches, Floats]:
    """A scan's patches, and the way that they say is up."""
    vertices, faces, _ = joined(scene.meshes)
    patches = patches_of(vertices[faces])
    return patches, np.array(likely_up(patches, (0.0, 0.0, 1.0)))


def _height_doubt(patches: Patches, up: Floats, axes: Axes, stature_m: float) -> str | None:
    heights, floors = patches.heights(up), patches.floors(up)
    height = heights.max()
    is_room = min((floors & end).mean() for end in (heights < 0.1 * height, heights > 0.9 * height)) > 0.15
    too_tall = is_room and height > TALLEST_LIKELY_ROOM_M * max(stature_m / HUMAN_HEIGHT, 1)
    if patches.walls(up).mean() <= LEAST_WALLS or not (height < stature_m or too_tall):
        return None
    return (
        f"it is {float(f'{height:.3g}'):,g} m high; give its metres per unit with --scale "
        f"({axes.scale * USUAL_ROOM_M / height:.2g} makes it {USUAL_ROOM_M} m, as a room is; {axes.scale:g} keeps it)"
    )


def _is_scan(scene: Scene) -> bool:
    return any(isinstance(mesh.material, Scanned) for mesh in scene.meshes[:1])


def stature_doubt(name: str, motion: Motion) -> str | None:
    if motion.height > TALLEST_LIKELY_SUBJECT_M:
        return f'"{name}" is {motion.height:.3g} m tall; if it is not, give the metres per unit with --scale'
    return None


def footing_doubt(name: str, motion: Motion, scene: Scene) -> str | None:
    """Whether a subject creeps, or spends most of its time with no floor under it or its head in the ceiling."""
    feet = motion.positions[:: 1 + len(motion.times) // MOST_PLACES_SAMPLED]
    rise = np.array([0.0, 0.0, motion.height])
    seconds, metres = np.ptp(motion.times), np.linalg.norm(np.diff(motion.positions, axis=0), axis=1).sum()
    if seconds > LONG_TAKE_S and 0 < metres / seconds < CRAWL_HEIGHTS_PER_S * motion.height:
        return f'"{name}" takes {seconds:,.0f} s to go {metres:.3g} m; if t is in milliseconds, head it "t (ms)"'
    if not len(scene.world.faces):
        return None
    if scene.world.blocked(feet + 0.3 * rise, feet + 0.9 * rise).mean() > 0.5:
        return f'"{name}", {motion.height:.3g} m tall, has too little headroom; check --scale and --subject-height'
    if scene.world.blocked(feet + 0.3 * rise, feet - 0.4 * rise).mean() < 0.2:
        return f'"{name}" has no floor under it; unless it flies, check --up, --scale, and that its path is its feet\'s'
    return None


def _normals(corners: Floats) -> Floats:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
