"""Turns a track into Blender's cameras, keys and markers."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Euler, Quaternion

from dollygrip.formats.blender.sampler import Refusal, picture_size

TRACK_VERSION = 1
SENSOR_WIDTH_MM = 36.0
NEAR_M, FAR_M = 0.1, 10_000.0
LINEAR = 1
"""Blender's number for that interpolation."""
OURS = "dollygrip"
"""The custom property that tells a camera which this add-on made."""


class Keys(NamedTuple):
    """A row for each frame, in the scene's units."""

    frames: np.ndarray
    positions: np.ndarray
    angles: np.ndarray
    """XYZ Euler, so that the graph editor shows tilt, roll and pan."""
    half_heights: np.ndarray
    """Of the picture, one unit in front of the camera."""
    focus_distances: np.ndarray
    f_stops: np.ndarray
    """Blender takes the aperture to be in units, not metres, so these allow for the scene's scale."""
    shots: np.ndarray
    clip: tuple[float, float]


def read_keys(path: Path, first_frame: int) -> Keys:
    """From our track table, as the command writes it."""
    stamp, _, *rows = path.read_text(encoding="utf-8").splitlines()
    if stamp.split()[1:3] != ["dollygrip-track", str(TRACK_VERSION)]:
        raise Refusal("This add-on is older than the dollygrip command. Build it again with: dollygrip blender-addon")
    stated = dict(re.findall(r"(\w+)=(\S+)", stamp))
    scale, table = float(stated["scale"]), np.loadtxt(rows, delimiter=",", ndmin=2)
    angles = [Euler()]
    for x, y, z, w in table[:, 4:8]:
        turn = Quaternion((w, x, y, z))
        angles.append(turn.to_euler("XYZ", angles[-1]) if angles[1:] else turn.to_euler("XYZ"))
    fov_y_deg, focus_distances, f_stops, shots = table[:, 8:12].T
    return Keys(
        frames=first_frame + np.arange(len(table)),
        positions=table[:, 1:4],
        angles=np.array(angles[1:]),
        half_heights=np.tan(np.radians(fov_y_deg) / 2),
        focus_distances=focus_distances,
        f_stops=f_stops * scale,
        shots=shots,
        clip=(float(stated.get("near", NEAR_M)) / scale, FAR_M / scale),
    )


def add_cameras(scene: Any, keys: Keys, name: str, depth_of_field: bool) -> list[Any]:
    """A camera and a marker for each shot, in a new collection. With a camera each, no cut can be blurred."""
    collection = bpy.data.collections.new(f"Dollygrip {name.lower()}")
    scene.collection.children.link(collection)
    release_markers(scene, range(keys.frames[0], keys.frames[-1] + 1))
    shots = np.split(np.arange(len(keys.frames)), np.flatnonzero(np.diff(keys.shots)) + 1)
    cameras = []
    for number, rows in enumerate(shots, 1):
        camera = _camera(scene, f"{name} shot {number}" if shots[1:] else name, keys, rows)
        camera.data.dof.use_dof = depth_of_field
        collection.objects.link(camera)
        cut_to(scene, camera, int(keys.frames[rows[0]]))
        cameras.append(camera)
    scene.camera = cameras[0]
    return cameras


def cut_to(scene: Any, camera: Any, frame: int) -> None:
    scene.timeline_markers.new(camera.name, frame=frame).camera = camera


def release_markers(scene: Any, frames: range) -> None:
    """Makes way for new cuts. The user's own markers stay, and are named after the cameras that they lose."""
    for marker in list(scene.timeline_markers):
        if marker.camera and marker.frame in frames:
            if OURS in marker.camera and marker.name == marker.camera.name:
                scene.timeline_markers.remove(marker)
            else:
                marker.name, marker.camera = f"{marker.name} (was {marker.camera.name})", None


def _camera(scene: Any, name: str, keys: Keys, rows: np.ndarray) -> Any:
    width, height = picture_size(scene)
    lens = bpy.data.cameras.new(name)
    lens.sensor_fit, lens.sensor_height = "VERTICAL", SENSOR_WIDTH_MM / max(width / height, 1.0)
    lens.clip_start, lens.clip_end = keys.clip
    lens.display_size = keys.clip[1] / FAR_M / 2
    camera = bpy.data.objects.new(name, lens)
    camera[OURS] = True
    frames = keys.frames[rows]
    for axis in range(3):
        _key(camera, "location", axis, frames, keys.positions[rows, axis])
        _key(camera, "rotation_euler", axis, frames, keys.angles[rows, axis])
    _key(lens, "lens", 0, frames, lens.sensor_height / 2 / keys.half_heights[rows])
    _key(lens, "dof.focus_distance", 0, frames, keys.focus_distances[rows])
    _key(lens, "dof.aperture_fstop", 0, frames, keys.f_stops[rows])
    return camera


def _key(owner: Any, path: str, index: int, frames: np.ndarray, values: np.ndarray) -> None:
    """A value that holds throughout gets one key, which is easy to change."""
    count = len(frames) if np.ptp(values) else 1
    animation = owner.animation_data or owner.animation_data_create()
    action = animation.action = animation.action or bpy.data.actions.new(owner.name)
    if hasattr(action, "fcurve_ensure_for_datablock"):  # Since Blender 4.4.
        curve = action.fcurve_ensure_for_datablock(owner, path, index=index)
    else:
        curve = action.fcurves.new(path, index=index)
    curve.keyframe_points.add(count)
    curve.keyframe_points.foreach_set("co", np.column_stack([frames, values])[:count].astype(np.float32).ravel())
    curve.keyframe_points.foreach_set("interpolation", [LINEAR] * count)
    curve.update()
