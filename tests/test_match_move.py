"""One real solve. The other stages are tested on features and solutions that are made from a known camera."""

import math
from pathlib import Path

import naive
import numpy as np
import pinhole
import pytest
import textured
from PIL import Image
from recorded import aligned_error, box_round, chests, filmed, standing, strolling
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.jobs.match_move import match_move, with_subjects
from dollygrip.jobs.tracking.features import Features
from dollygrip.jobs.tracking.footage import Footage, picture_name, unpack
from dollygrip.jobs.tracking.marks import Marks
from dollygrip.jobs.tracking.solution import Solution, every_frame, upright
from dollygrip.jobs.tracking.tripod import solve_tripod
from dollygrip.moves.attention import looked_at
from dollygrip.moves.normalise import normalise

SIZE = (640, 360)
FOCAL = 180 / math.tan(math.radians(22.5))
CHANCE = np.random.default_rng(0)
POINTS = np.vstack([CHANCE.uniform((-8, -5, 0), (8, 8, 0), (900, 3)), CHANCE.uniform((-9, 3, 0), (9, 8, 5), (900, 3))])


def footage_of(track):
    return Footage(Path("clip.mp4"), Path(), track.times, np.arange(len(track)), SIZE, (1920, 1080))


def solution_of(track, points=POINTS):
    """What a perfect solver would give: the truth, in coordinates and units of its own."""
    turn, axes = Rotation.from_rotvec((1, 2, -0.5)), Rotation.from_quat(track.rotations_xyzw)
    eyes, points = (0.3 * turn.apply(each) + 7 for each in (track.positions, points))
    return upright(Solution(eyes, (turn * axes).as_matrix(), FOCAL, points, np.zeros(points.shape, np.uint8), 0.0))


def features_of(track):
    """The points as each frame sees them, with noise, and a tenth of them drifting as if on a passer-by."""
    drift = np.outer(np.arange(len(POINTS)) % 10 == 0, (0.05, 0, 0))
    seen = np.array([pinhole.through(camera, POINTS + frame * drift) for frame, camera in enumerate(track)])
    pixels = (seen * (1, -1) + 1) / 2 * SIZE + np.random.default_rng(1).normal(0, 0.2, seen.shape)
    inside, keys = abs(seen).max(axis=2) < 1, list(range(0, len(track), 3))
    pairs = [(a, b) for b in range(len(track)) for a in range(b) if a in keys or b in keys]
    matches = {(a, b): np.tile(np.flatnonzero(inside[a] & inside[b]), (2, 1)).T for a, b in pairs}
    return Features(Path(), [], keys, list(pixels), matches)


def test_a_rendered_clip_gives_its_camera_back(tmp_path):
    pytest.importorskip("pycolmap")
    truth, size = textured.shot("arc", 1, 11), (384, 216)
    for frame, picture in enumerate(textured.frames(truth, size)):
        Image.fromarray(picture).save(tmp_path / f"Frame{frame}.PNG")
    marks = Marks(boxes={frame: box_round(truth, frame, (0, 0, 0), 1.6, size) for frame in (0, 10)}, height=1.6)
    solved = match_move(tmp_path, fps=11, subjects={"ann": marks})
    length = naive.length(truth.positions)
    assert aligned_error(solved.track.positions, truth.positions) < 0.01 * length
    assert naive.length(solved.track.positions) == pytest.approx(length, rel=0.05)
    assert solved.track.fov_y_deg[0] == pytest.approx(45, abs=2)
    assert solved.subjects["ann"].positions[0, 2] == pytest.approx(-truth.positions[0, 2], abs=0.1)
    assert len(solved.points) > 200


def test_plain_footage_is_refused_with_the_cause(tmp_path):
    pytest.importorskip("pycolmap")
    for frame in range(4):
        Image.new("RGB", (64, 48), "grey").save(tmp_path / f"{frame}.png")
    with pytest.raises(dg.BadInput, match="only 0 features to track: it is too plain"):
        match_move(tmp_path)


def test_a_pan_gives_its_turns_and_focal_length():
    truth = textured.shot("pan", 1, 13)
    solution = upright(solve_tripod(footage_of(truth), features_of(truth), 600.0, False))
    errors = Rotation.from_matrix(solution.axes) * Rotation.from_quat(truth.rotations_xyzw).inv()
    assert solution.focal_px == pytest.approx(FOCAL, rel=0.01)
    assert np.degrees((errors * errors[0].inv()).magnitude()).max() < 0.2
    assert abs(errors.as_rotvec(degrees=True)[:, :2]).max() < 0.2
    assert not solution.eyes.any()


@pytest.mark.parametrize("kind", ["arc", "dolly"])
def test_a_travelling_camera_is_not_taken_for_a_pan(kind):
    truth = textured.shot(kind, 1, 13)
    assert solve_tripod(footage_of(truth), features_of(truth), 600.0, False) is None


@pytest.mark.parametrize("kind", ["arc", "dolly"])
def test_up_is_found_even_if_the_camera_never_pans(kind):
    truth = textured.shot(kind, 1, 13)
    ups = solution_of(truth).axes[:, 2], Rotation.from_quat(truth.rotations_xyzw).as_matrix()[:, 2]
    assert np.degrees(np.linalg.norm(ups[0] - ups[1], axis=1)).max() < 0.5


@pytest.mark.parametrize(
    ("kind", "walks", "frames"),
    [("arc", False, [5]), ("arc", False, [0, 29]), ("arc", True, [0, 10, 20, 29]), ("pan", True, [0, 15, 29])],
)
def test_boxes_give_the_subject_and_the_scale(kind, walks, frames):
    truth = textured.shot(kind, 2, 15)
    hero = strolling(truth.times, (-0.7, 0, 0), height=1.5) if walks else standing((0.3, 0, 0), height=1.5)
    feet = hero.resampled(truth.times).positions
    marks = Marks(
        boxes={frame: box_round(truth, frame, feet[frame], 1.5, (1920, 1080)) for frame in frames}, height=1.5
    )
    solution = solution_of(truth, POINTS[: 0 if kind == "pan" else None])
    solved = with_subjects(footage_of(truth), solution, {"hero": marks})
    found = solved.subjects["hero"].resampled(truth.times).positions
    reaches = [np.linalg.norm(each, axis=1) for each in (found - solved.track.positions, feet - truth.positions)]
    assert reaches[0] == pytest.approx(reaches[1], rel=0.02)
    assert naive.length(solved.track.positions) == pytest.approx(naive.length(truth.positions), rel=0.02, abs=1e-9)
    assert naive.length(found) == pytest.approx(naive.length(feet), abs=0.05)
    assert normalise(solved.track, solved.subjects["hero"]).kind == ("fixed" if kind == "pan" else "one-subject")


def test_a_place_and_its_height_give_the_scale():
    truth = textured.shot("arc", 2, 15)
    unmarked = with_subjects(footage_of(truth), solution_of(truth), {})
    marks = {"ann": Marks(places={0: (0.1, 3, -1, 0.5)}, height=2), "bo": Marks(places={0: (1, 3, -1, 0.4)})}
    marked = with_subjects(footage_of(truth), solution_of(truth), marks)
    assert marked.track.positions == pytest.approx(4 * unmarked.track.positions)
    assert marked.subjects["bo"].positions[0] == pytest.approx((4, 12, -4))


def test_the_proposed_subject_is_what_the_camera_circles():
    truth = textured.shot("arc", 2, 15)
    assert chests(looked_at(truth), truth.times[:1])[0] == pytest.approx((0, 0, 1.1), abs=0.05)


@pytest.mark.parametrize("travel", [(0, 0, 0), (6, 0, 0), (0, 3, 0)])
def test_a_subject_is_proposed_in_view_for_any_pan_or_tracking_shot(travel):
    times = np.linspace(0, 4, 60)
    eyes = np.outer(times / 4, travel) + np.array([0, 0, 1.6])
    track = filmed(times, eyes, eyes + np.outer(times - 2, (0 if any(travel) else 3, 0, 0)) + np.array([0, 5, 0]))
    points = chests(looked_at(track), times)
    assert abs(pinhole.screen(track.positions, track.rotations_xyzw, points, track.fov_y_deg)).max() < 0.8


def test_a_few_lost_frames_are_bridged_and_more_are_a_failure():
    footage = footage_of(textured.shot("arc", 1, 30))
    poses = {frame: (np.array([frame, 0, 0]), np.eye(3)) for frame in range(30) if frame not in (7, 8)}
    assert every_frame(footage, poses)[0][:, 0] == pytest.approx(range(30))
    with pytest.raises(dg.BadInput, match=r"lost from 0\.67 to 0\.97 s"):
        every_frame(footage, {frame: pose for frame, pose in poses.items() if frame < 20})


def test_a_phone_held_upright_gives_upright_frames_at_their_own_times(tmp_path):
    av = pytest.importorskip("av")
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[:, :32] = 255
    with av.open(tmp_path / "phone.mp4", "w") as video:
        stream = video.add_stream("mpeg4", rate=60, width=64, height=48)
        stream.set_display_rotation(-90)  # A quarter turn clockwise takes the left of the picture to its top.
        for frame in [*(av.VideoFrame.from_ndarray(picture, format="rgb24") for _ in range(12)), None]:
            video.mux(stream.encode(frame))
    footage = unpack(tmp_path / "phone.mp4", tmp_path, 30, 0.03, math.inf)
    assert (footage.size, footage.numbers.tolist()) == ((48, 64), [2, 4, 6, 8, 10])
    assert footage.times == pytest.approx(footage.numbers / 60)
    assert np.asarray(Image.open(tmp_path / picture_name(0)))[:28].min() > 200


def test_what_is_no_footage_is_refused(tmp_path):
    pytest.importorskip("av")
    (tmp_path / "clip.mp4").write_text("not a video")
    for source, message in (("clip.mp4", "not a video"), (".", "has 0 frames"), ("gone.mov", "no such file")):
        with pytest.raises(dg.BadInput, match=message):
            unpack(tmp_path / source, tmp_path, 30, 0, math.inf)
