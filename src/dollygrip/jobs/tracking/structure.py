"""A camera that travels: COLMAP solves the key frames and the points, and places the other frames among those."""

from typing import Any

import numpy as np

from dollygrip.geometry.threads import CORES
from dollygrip.jobs.tracking.features import FEWEST_MATCHES, FOCAL_LENGTHS, Features
from dollygrip.jobs.tracking.footage import Footage, picture_name
from dollygrip.jobs.tracking.solution import OPENCV_FROM_OURS, Solution, bridging_note, every_frame
from dollygrip.jobs.tracking.tripod import most_parallax
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import BadInput

MOST_ERROR_PX = 3.0
"""A feature that lies further than this from its point plays no part in placing a frame."""

MOST_DISTORTION = 0.5
"""A radial term beyond this is no real lens's."""

LAST_ITERATIONS = 30
LOOSE_FIT_PX = 1.0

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


def solve_structure(colmap: Any, footage: Footage, features: Features, focal: float, focal_known: bool) -> Solution:
    model = _map_keys(colmap, footage, features, most_parallax(footage, features, focal), focal_known)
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
    notes = bridging_note(footage, len(poses))
    if error > LOOSE_FIT_PX:
        notes += ("the features fit loosely, so the path may be off; a zoom or a stabiliser does this",)
    return Solution(*every_frame(footage, poses), camera.focal_length, *cloud, error, notes)


def _map_keys(colmap: Any, footage: Footage, features: Features, start: tuple[int, int], focal_known: bool) -> Any:
    """From the `start` pair, or failing that from COLMAP's own choice on a fixed lens.

    COLMAP prefers the pair that matches best. In video those are neighbours, which would fit any lens, however wild.
    """
    names, models = [picture_name(key) for key in features.keys], []
    for chosen in (True, False):
        options = colmap.IncrementalPipelineOptions(image_names=names, num_threads=CORES, **MAPPING)
        if chosen:
            options.init_image_id1, options.init_image_id2 = (features.image_ids[key] for key in start)
        options.ba_refine_focal_length = options.mapper.abs_pose_refine_focal_length = chosen and not focal_known
        options.ba_refine_extra_params = options.mapper.abs_pose_refine_extra_params = False
        models += colmap.incremental_mapping(
            features.database, footage.folder, footage.folder / "map", options
        ).values()
        if models and models[-1].num_reg_images() == len(names):
            break
    if not models:
        raise BadInput(
            f"{footage.source}: no travelling camera and no pan explains it: the camera may move too little to show "
            "depth, the lens may zoom, or most of the picture may be moving"
        )
    return _refined(colmap, max(models, key=lambda each: each.num_reg_images()), max(footage.size), focal_known)


def _refined(colmap: Any, model: Any, side: int, focal_known: bool) -> Any:
    """The model adjusted with its lens free, unless that leads to a lens that nobody has."""
    freed = colmap.Reconstruction(model)
    adjusting = colmap.BundleAdjustmentOptions(refine_focal_length=not focal_known, print_summary=False)
    adjusting.ceres.solver_options.max_num_iterations = LAST_ITERATIONS
    adjusting.ceres.loss_function_type = colmap.LossFunctionType.SOFT_L1
    everything = colmap.BundleAdjustmentConfig()
    for image_id in freed.reg_image_ids():
        everything.add_image(image_id)
    everything.fix_gauge(colmap.BundleAdjustmentGauge.TWO_CAMS_FROM_WORLD)
    colmap.create_default_bundle_adjuster(adjusting, everything, freed).solve()
    freed.update_point_3d_errors()
    focal, _, _, distortion = next(iter(freed.cameras.values())).params
    plausible = abs(distortion) < MOST_DISTORTION and FOCAL_LENGTHS[0] < focal / side < FOCAL_LENGTHS[1]
    return freed if plausible else model


def _pose(camera_from_world: Any) -> tuple[Floats, Floats]:
    matrix = camera_from_world.inverse().matrix()
    return matrix[:, 3], matrix[:, :3] @ OPENCV_FROM_OURS


def _point_ids(image: Any) -> Ints:
    return np.array([feature.point3D_id if feature.has_point3D() else -1 for feature in image.points2D])
