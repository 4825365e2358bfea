"""A camera that travels: COLMAP solves the key frames and the points, and places the other frames among those."""

from typing import Any

import numpy as np

from dollygrip.geometry.threads import CORES
from dollygrip.jobs.tracking.features import FEWEST_MATCHES, Features
from dollygrip.jobs.tracking.footage import Footage, picture_name
from dollygrip.jobs.tracking.solution import OPENCV_FROM_OURS, Solution, bridging_note, every_frame
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import BadInput

MOST_ERROR_PX = 3.0
"""A feature that lies further than this from its point plays no part in placing a frame."""

MAPPING = {
    "multiple_models": False,
    "min_model_size": 3,
    "random_seed": 0,
    "init_num_trials": 20,
    "structure_less_registration_fallback": False,
    # Neighbouring frames start each adjustment close to its answer, so few and short ones do.
    "ba_global_frames_ratio": 1.6,
    "ba_global_points_ratio": 1.6,
    "ba_global_max_refinements": 2,
    "ba_global_function_tolerance": 1e-5,
    "ba_local_max_refinements": 1,
    "ba_local_function_tolerance": 1e-3,
    # COLMAP's own start wants a wide, sideways pair of photographs, which a push in never has.
    "mapper": {"init_max_forward_motion": 1.0, "init_min_tri_angle": 4.0, "init_min_num_inliers": 50},
}


def solve_structure(colmap: Any, footage: Footage, features: Features, focal_known: bool) -> Solution:
    names = [picture_name(key) for key in features.keys]
    options = colmap.IncrementalPipelineOptions(image_names=names, num_threads=CORES, **MAPPING)
    options.ba_refine_focal_length = options.mapper.abs_pose_refine_focal_length = not focal_known
    models = colmap.incremental_mapping(features.database, footage.folder, footage.folder / "models", options)
    if not models:
        raise BadInput(
            f"{footage.source}: no travelling camera and no pan explains it: the camera may move too little to show "
            "depth, the lens may zoom, or most of the picture may be moving"
        )
    model = max(models.values(), key=lambda each: each.num_reg_images())
    (camera,) = model.cameras.values()
    registered = set(model.reg_image_ids())
    images = {
        key: model.images[features.image_ids[key]] for key in features.keys if features.image_ids[key] in registered
    }
    poses = {key: _pose(image.cam_from_world()) for key, image in images.items()}
    point_ids = {key: _point_ids(image) for key, image in images.items()}
    places = {point_id: point.xyz for point_id, point in model.points3D.items()}
    placing = colmap.AbsolutePoseEstimationOptions(ransac={"max_error": MOST_ERROR_PX, "random_seed": 0})
    for picture in set(range(len(footage.times))) - set(images):
        seen = {
            feature: point_id
            for key, rows in features.partners(picture)
            if key in images
            for feature, point_id in zip(rows[:, 0].tolist(), point_ids[key][rows[:, 1]].tolist(), strict=True)
            if point_id >= 0
        }
        if len(seen) >= FEWEST_MATCHES:
            pixels, points = features.points[picture][list(seen)], np.array([places[each] for each in seen.values()])
            found = colmap.estimate_and_refine_absolute_pose(pixels, points, camera, placing)
            if found and found["num_inliers"] >= FEWEST_MATCHES:
                poses[picture] = _pose(found["cam_from_world"])
    colours = np.array([point.color for point in model.points3D.values()], np.uint8)
    cloud, error = (np.array(list(places.values())), colours), model.compute_mean_reprojection_error()
    return Solution(
        *every_frame(footage, poses), camera.focal_length, *cloud, error, bridging_note(footage, len(poses))
    )


def _pose(camera_from_world: Any) -> tuple[Floats, Floats]:
    matrix = camera_from_world.inverse().matrix()
    return matrix[:, 3], matrix[:, :3] @ OPENCV_FROM_OURS


def _point_ids(image: Any) -> Ints:
    return np.array([feature.point3D_id if feature.has_point3D() else -1 for feature in image.points2D])
