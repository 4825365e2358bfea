"""nerfstudio's camera paths and transforms.json. Its cameras have our axes, and its world is Z-up."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from dollygrip.formats.cameras.raw import VIDEO_FPS, Raw, fov_deg, frame_numbers, poses_from_matrices
from dollygrip.formats.cameras.take import Take, read_stamp
from dollygrip.model.errors import BadInput


def write_camera_path(path: Path, take: Take) -> None:
    matrices = take.in_level().world_from_camera().reshape(-1, 16).tolist()
    cameras = zip(matrices, take.track.fov_y_deg.tolist(), strict=True)
    document = {
        "generator": take.stamp,
        "camera_type": "perspective",
        "render_width": take.size[0],
        "render_height": take.size[1],
        "fps": take.fps,
        "seconds": len(matrices) / take.fps,
        "is_cycle": False,
        "smoothness_value": 0.0,
        "keyframes": [],
        "camera_path": [
            {"camera_to_world": matrix, "fov": fov, "aspect": take.track.aspect} for matrix, fov in cameras
        ],
    }
    path.write_text(json.dumps(document))


def write_transforms(path: Path, take: Take) -> None:
    width, height = take.size
    focals, matrices = take.focal_lengths_px.tolist(), take.in_level().world_from_camera().tolist()
    frames: list[dict[str, Any]] = [
        {"file_path": f"images/frame_{frame:06d}.png", "transform_matrix": matrix}
        for frame, matrix in zip(take.frames, matrices, strict=True)
    ]
    shared = {"camera_model": "OPENCV", "w": width, "h": height, "cx": width / 2, "cy": height / 2}
    if len(set(focals)) == 1:
        shared |= {"fl_x": focals[0], "fl_y": focals[0]}
    else:  # nerfstudio takes a value for all frames, if there is one, over a frame's own.
        frames = [frame | {"fl_x": focal, "fl_y": focal} for frame, focal in zip(frames, focals, strict=True)]
    path.write_text(json.dumps({"generator": f"{take.stamp} fps={take.fps:.12g}", **shared, "frames": frames}))


def read_nerfstudio(text: str) -> Raw:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"is cut off, or is not JSON: {error}") from error
    if not isinstance(document, dict) or not (document.get("camera_path") or document.get("frames")):
        raise BadInput('has no "camera_path" and no "frames", so it is not from nerfstudio')
    if (kind := str(document.get("camera_type", "perspective")).lower()) != "perspective":
        raise BadInput(f"its camera is {kind}; only perspective cameras are read")
    raw = _camera_path(document) if "camera_path" in document else _transforms(document)
    raw.stamp = read_stamp(str(document.get("generator")))
    return raw


def _camera_path(document: dict[str, Any]) -> Raw:
    cameras = document["camera_path"]
    poses = poses_from_matrices(np.array([camera["camera_to_world"] for camera in cameras], float).reshape(-1, 4, 4))
    fps = len(cameras) / float(document["seconds"]) if document.get("seconds") else float(document["fps"])
    lens = {"fov_y_deg": np.array([camera["fov"] for camera in cameras], float)}
    size = int(document["render_width"]), int(document["render_height"])
    return Raw("nerfstudio camera path", np.arange(len(cameras)) / fps, *poses, "z", lens=lens, size=size)


def _transforms(document: dict[str, Any]) -> Raw:
    numbers = frame_numbers([frame.get("file_path", "") for frame in document["frames"]])
    frames = [document | document["frames"][index] for index in np.argsort(numbers, kind="stable")]
    poses = poses_from_matrices(np.array([frame["transform_matrix"] for frame in frames], float))

    def column(name: str) -> np.ndarray:
        return np.array([frame[name] for frame in frames], float)

    first, lens = frames[0], {}
    size = (int(first["w"]), int(first["h"])) if "w" in first and "h" in first else None
    if size and ("fl_y" in first or "fl_x" in first):
        lens["fov_y_deg"] = fov_deg(column("fl_y" if "fl_y" in first else "fl_x"), column("h"))
    elif "camera_angle_x" in first:  # The first NeRF data sets give only this, for square pictures.
        size = size or (800, 800)
        lens["fov_y_deg"] = fov_deg(size[0] / 2 / np.tan(column("camera_angle_x") / 2), size[1])
    return Raw("nerfstudio transforms", np.sort(numbers), *poses, "z", VIDEO_FPS, lens, size=size)
