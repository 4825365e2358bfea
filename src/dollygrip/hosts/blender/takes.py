"""The add-on's two jobs. Each is a generator that yields its progress, and changes the scene only at its very end.

The user may edit or undo while the command runs, so nothing of Blender's is held across it but by name.
"""

import tempfile
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from dollygrip.formats.blender.sampler import Refusal, Sampler, frame_rate, metres_per_unit
from dollygrip.formats.blender.visibility import as_rendered
from dollygrip.hosts.blender.command import Said, Status, find_command, run
from dollygrip.hosts.blender.keying import Keys, add_cameras, cut_to, read_keys, release_markers

Job = Generator[Status, None, Said]

READING = "Reading the scene"
LEVEL, TRACK = "scene.sampled", "camera.csv"
OFF_CENTRE = 0.6
"""How far from the middle a transition lets its subject be, in halves of the picture's height."""
TURNING = 0.4
"""The share of a transition spent turning to its subject from a camera that looks elsewhere, and turning away."""


class View(NamedTuple):
    """One of the user's cameras, on one frame."""

    name: str
    position: np.ndarray
    angles: np.ndarray
    lens: np.ndarray
    """Half the picture's height at one unit, the focus distance and the f-stop."""
    depth_of_field: bool


def film(scene: Any, layer: Any, subjects: Sequence[Any]) -> Job:
    if not subjects:
        raise Refusal("Select what to film: one or more characters or objects")
    settings, scene_name = scene.dollygrip, scene.name
    style = settings.style_for(len(subjects))
    words = ["film", f"--style={style}", *(f"--subject={each.name_full}" for each in subjects)]
    words += [f"--pace={settings.pace}"] * (style == "coverage")
    words += [f"--distance={settings.distance}"] * bool(settings.distance and style != "moves")
    words += [f"--lens={settings.lens}"] * bool(settings.lens)
    _check_evaluated(layer, subjects)
    depth_of_field = settings.depth_of_field
    keys, said = yield from _shoot(scene, layer, range(scene.frame_start, scene.frame_end + 1), words)
    scene = _scene_called(scene_name)
    add_cameras(scene, keys, "Take", depth_of_field)
    scene.frame_set(scene.frame_current)
    return said


def transition(scene: Any, layer: Any) -> Job:
    settings, scene_name = scene.dollygrip, scene.name
    if not settings.start or not settings.end or settings.start == settings.end:
        raise Refusal("Choose two cameras: From and To")
    frames = range(scene.frame_current, scene.frame_current + settings.frames + 1)
    start, end = _view(scene, layer, settings.start, frames[0]), _view(scene, layer, settings.end, frames[-1])
    words = ["plan", f"--seconds={settings.frames / frame_rate(scene)}"]
    words += [f"--{name}={','.join(map(str, view.position))}" for name, view in (("from", start), ("to", end))]
    words += [f"--fov={np.degrees(2 * np.arctan(max(start.lens[0], end.lens[0])))}"]  # The wider sets the near plane.
    if aimed := bool(settings.focus):
        _check_evaluated(layer, [settings.focus])
        words.append(f"--subject={character_of(settings.focus).name_full}")
    keys, said = yield from _shoot(scene, layer, frames, words)

    scene = _scene_called(scene_name)
    opens_the_edit = not any(each.camera and each.frame < frames[0] for each in scene.timeline_markers)
    add_cameras(scene, _joined(keys, start, end, aimed), "Transition", start.depth_of_field or end.depth_of_field)
    release_markers(scene, range(frames.stop, frames.stop + 1))
    if opens_the_edit and scene.frame_start < frames[0] and start.name in scene.objects:
        cut_to(scene, scene.objects[start.name], scene.frame_start)
    if end.name in scene.objects:
        cut_to(scene, scene.objects[end.name], frames.stop)
    scene.frame_set(scene.frame_current)
    return said


def character_of(part: Any) -> Any:
    return (part.type == "MESH" and part.find_armature()) or part


def selected_subjects(layer: Any) -> list[Any]:
    """The active one first. A skin stands for its skeleton, and the parts of a selected object go with it."""
    selected = sorted(layer.objects.selected, key=lambda each: each != layer.objects.active)
    chosen = dict.fromkeys(character_of(each) for each in selected if each.type not in ("CAMERA", "LIGHT"))

    def is_a_part(each: Any) -> bool:
        return each.type != "ARMATURE" and each.parent is not None and (each.parent in chosen or is_a_part(each.parent))

    return [each for each in chosen if not is_a_part(each)]


def _shoot(scene: Any, layer: Any, frames: range, words: list[str]) -> Generator[Status, None, tuple[Keys, Said]]:
    command, settings = find_command(), scene.dollygrip
    words = [*words, LEVEL, "-o", TRACK]
    if settings.scale or metres_per_unit(scene) != 1:
        words.append(f"--scale={settings.scale or metres_per_unit(scene):.7g}")
    left_out = {each.name_full for each in settings.ignore.all_objects} if settings.ignore else set()
    sampler = Sampler(scene, layer, frames, left_out)
    with tempfile.TemporaryDirectory(prefix="dollygrip-") as name:
        folder = Path(name)
        with closing(sampler.play()) as shares:
            for share in shares:
                yield Status(READING, share)
        sampler.save(folder / LEVEL)
        try:
            said = yield from run([*command, *words], folder)
        except Refusal as error:
            raise Refusal(_in_our_words(str(error))) from error
        return read_keys(folder / TRACK, frames[0]), Said(said.report, [*map(_in_our_words, said.notes)])


def _in_our_words(message: str) -> str:
    message = message.replace(f"{LEVEL}: has", "The scene has").removeprefix(f"{LEVEL}: ")
    return message.replace("--scale", "Metres per Unit").replace("--ignore", "Ignore")


def _scene_called(name: str) -> Any:
    if name not in bpy.data.scenes:
        raise Refusal(f'The scene "{name}" was renamed or deleted meanwhile')
    return bpy.data.scenes[name]


def _check_evaluated(layer: Any, subjects: Sequence[Any]) -> None:
    for each in subjects:
        if each.name not in layer.objects or all(owner.hide_render for owner in each.users_collection):
            raise Refusal(f'"{each.name}" is in a collection that is not rendered, so it cannot be filmed')


def _view(scene: Any, layer: Any, camera: Any, frame: int) -> View:
    if camera.data.type != "PERSP" or camera.data.shift_x or camera.data.shift_y:
        raise Refusal(f'"{camera.name}" must be a perspective camera with no shift')
    with as_rendered(scene, layer):
        scene.frame_set(frame)
        posed = camera.evaluated_get(layer.depsgraph)
        matrix, focus, corner = posed.matrix_world.normalized(), posed.data.dof, posed.data.view_frame(scene=scene)[0]
        distance = focus.focus_distance
        if focus.focus_object:
            distance = abs((matrix.inverted() @ focus.focus_object.matrix_world.translation).z)
        lens = np.array([abs(corner.y / corner.z), distance, focus.aperture_fstop])
        return View(camera.name, np.array(matrix.translation), np.array(matrix.to_euler("XYZ")), lens, focus.use_dof)


def _joined(keys: Keys, start: View, end: View, aimed: bool) -> Keys:
    """The route's keys, eased from one camera's aim and lens to the other's. If `aimed`, they track in between."""
    share = np.linspace(0, 1, len(keys.frames))[:, None]
    if aimed:
        # As much of each camera's framing is kept as leaves the subject in the picture. The rest soon fades.
        first, last = _short_way(start.angles - keys.angles[0]), _short_way(end.angles - keys.angles[-1])
        reach = np.arctan(OFF_CENTRE * min(start.lens[0], end.lens[0]))
        kept_first, kept_last = first.clip(-reach, reach), last.clip(-reach, reach)
        angles = keys.angles + kept_first + _eased(share) * (kept_last - kept_first)
        angles += (first - kept_first) * _eased(1 - share / TURNING)
        angles += (last - kept_last) * _eased(1 - (1 - share) / TURNING)
    else:
        angles = start.angles + _eased(share) * _short_way(end.angles - start.angles)
    half_heights, focus_distances, f_stops = (start.lens + _eased(share) * (end.lens - start.lens)).T
    return keys._replace(angles=angles, half_heights=half_heights, focus_distances=focus_distances, f_stops=f_stops)


def _eased(share: np.ndarray) -> np.ndarray:
    """From 0 to 1 with the least jerk."""
    share = share.clip(0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


def _short_way(turn: np.ndarray) -> np.ndarray:
    return (turn + np.pi) % (2 * np.pi) - np.pi
