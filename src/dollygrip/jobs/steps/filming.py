"""From a level and its subjects to the files of a film."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dollygrip.jobs.steps.level import Level, point
from dollygrip.jobs.steps.made import Made
from dollygrip.jobs.steps.optics import USUAL_FPS, Optics
from dollygrip.jobs.steps.outputs import Outputs, check_overview
from dollygrip.jobs.steps.subjects import Subjects, check_footing
from dollygrip.jobs.steps.voice import Voice
from dollygrip.model.errors import BadInput, NoRoute, suggestion

if TYPE_CHECKING:
    from dollygrip.geometry.scene import Scene
    from dollygrip.model.arrays import Floats
    from dollygrip.model.axes import Axes
    from dollygrip.model.motion import Motion
    from dollygrip.model.track import Track
    from dollygrip.roadmap.roadmap import Roadmap

STYLES = ("follow", "coverage", "moves")
MOST_SHOTS_LISTED = 40


@dataclass
class Filming:
    live: bool = False
    style: str | None = None
    distance: float | None = None
    pin: list[str] | None = None
    pace: float | None = None
    shots: Path | None = None
    moves: list[Path] | None = None
    context: list[str] | None = None
    fps: float | None = None
    overview: Path | None = None

    def __post_init__(self) -> None:
        check_overview(self.overview)
        if self.style not in (None, *STYLES):
            raise BadInput(f'there is no style "{self.style}"; {suggestion(str(self.style), STYLES)}')

    @property
    def is_random(self) -> bool:
        """Whether a seed makes any difference."""
        return self.style == "moves" or bool(self.moves or self.context)

    @property
    def files(self) -> list[Path | None]:
        return [self.shots, *(self.moves or ())]

    def pins(self, axes: "Axes") -> dict[Any, "Floats"]:
        return dict(_pin(text, axes) for text in self.pin or ())

    def wishes(self, axes: "Axes", level_fps: float | None = None) -> dict[str, Any]:
        """The keywords for `dg.film`, read and checked before any long work."""
        fps = self.fps or level_fps or USUAL_FPS
        wishes: dict[str, Any] = {"fps": fps, "live": self.live, "style": self.style, "distance": self.distance}
        wishes["pins"] = self.pins(axes)
        if self.shots:
            from dollygrip.formats.shot_lists import read_shot_list

            listed = read_shot_list(self.shots)
            wishes |= {"cues": listed.cues, "pace_s": listed.pace_s}
        if self.pace is not None:
            wishes["pace_s"] = self.pace
        if self.moves or self.context:
            from dollygrip.moves.library import gather_moves

            wishes |= {"moves": gather_moves(self.moves or ()), "contexts": self.context or ()}
        return wishes


def make_film(level: Level, subjects: Subjects, filming: Filming, camera: Optics, outputs: Outputs, seed: int) -> Made:
    scene, motions = subjects.load(level)
    camera.default_to(scene)
    outputs.check([*scene.files, *subjects.files, *filming.files], [filming.overview], camera.pixels)
    wishes = filming.wishes(scene.axes, scene.fps) | {"seed": seed}
    roadmap = level.roadmap(scene, camera.radius(motions))
    check_footing(scene, motions, level.voice)
    return film_and_write(scene, roadmap, motions, wishes, camera, outputs, filming.overview)


def film_and_write(
    scene: "Scene",
    roadmap: "Roadmap",
    motions: "Mapping[str, Motion]",
    wishes: Mapping[str, Any],
    camera: Optics,
    outputs: Outputs,
    overview: Path | None,
) -> Made:
    """Ends with the short report."""
    import dollygrip as dg

    voice = outputs.voice
    try:
        with voice.progress("Filming") as done:
            track = dg.film(roadmap, motions, lens=camera.lens(), zoom=camera.may_zoom, progress=done, **wishes)
    except NoRoute as error:
        raise BadInput(error.describe(scene.axes.to_file)) from error
    _list_shots(track, voice)
    outputs.write(track, scene, motions, camera.pixels)
    made = Made(roadmap, track, motions)
    if overview:
        from dollygrip.report.files import save_take_overview

        save_take_overview(overview, scene, made.score, motions)
        voice.say(f"wrote {overview}")
    voice.say(made.score.summary())
    return made


def _list_shots(track: "Track", voice: Voice) -> None:
    firsts = [0, *track.cuts] if track.cuts else []
    for frame in firsts[:MOST_SHOTS_LISTED]:
        about = track.shot_labels.get(int(track.shots[frame])) or track.cut_reasons.get(frame) or "start"
        voice.say(f"  shot {track.shots[frame]} at {track.times[frame]:.2f} s: {about}")
    if more := len(firsts[MOST_SHOTS_LISTED:]):
        voice.say(f"  and {more:,} more shots")


def _pin(text: str, axes: "Axes") -> "tuple[float | tuple[float, ...], Floats]":
    when, _, place = text.partition("=")
    try:
        times = tuple(map(float, when.split("..", 1)))
    except ValueError:
        times = (math.nan,)
    if not math.isfinite(sum(times)):
        raise BadInput(f'--pin must be like 2.5=X,Y,Z or 2..4=X,Y,Z, not "{text}"')
    return times if times[1:] else times[0], point("the place of a --pin", place, axes)
