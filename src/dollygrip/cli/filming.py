"""The options, and the steps, that `film` and `demo` share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from dollygrip.cli import head_start
from dollygrip.cli.console import progress, say
from dollygrip.cli.options import USUAL_FPS, CameraOptions, LevelFps, point
from dollygrip.cli.outputs import OutputOptions, Overview, check_overview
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
class FilmOptions:
    live: Annotated[bool, Option("--live", help="Film as a game would, not knowing what comes next.")] = False
    style: Annotated[str | None, Option(metavar="NAME", help=f"One of: {', '.join(STYLES)}.")] = None
    distance: Annotated[float | None, Option(metavar="M", help="Metres from a subject.  [default: 4 for 1.8 m]")] = None
    pin: Annotated[
        list[str] | None, Option(metavar="T=X,Y,Z", help="follow: be there at that time, or stay there for T1..T2.")
    ] = None
    pace: Annotated[float | None, Option(metavar="S", help="coverage: about how many seconds a shot lasts.")] = None
    shots: Annotated[Path | None, Option(metavar="LIST.toml", help="coverage: shots that you ask for.")] = None
    moves: Annotated[list[Path] | None, Option(metavar="LIBRARY", help='moves: a library, or "starter".')] = None
    context: Annotated[list[str] | None, Option(metavar="WORD", help="moves: use only those with this tag.")] = None
    fps: LevelFps = None
    overview: Overview = None

    def __post_init__(self) -> None:
        check_overview(self.overview)
        head_start.expect("report")
        if self.live:
            head_start.expect("planning")
        if self.style not in (None, *STYLES):
            raise BadInput(f'there is no style "{self.style}"; {suggestion(str(self.style), STYLES)}')

    @property
    def files(self) -> list[Path | None]:
        return [self.shots, *(self.moves or ())]

    def wishes(self, axes: "Axes", level_fps: float | None = None) -> dict[str, Any]:
        """The keywords for `dg.film`, read and checked before any long work."""
        fps = self.fps or level_fps or USUAL_FPS
        wishes: dict[str, Any] = {"fps": fps, "live": self.live, "style": self.style, "distance": self.distance}
        wishes["pins"] = dict(_pin(text, axes) for text in self.pin or ())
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


def film_and_write(
    scene: "Scene",
    roadmap: "Roadmap",
    motions: "Mapping[str, Motion]",
    wishes: Mapping[str, Any],
    camera: CameraOptions,
    outputs: OutputOptions,
    overview: Path | None,
) -> None:
    """Ends with the short report."""
    import dollygrip as dg

    try:
        with progress("Filming") as done:
            track = dg.film(roadmap, motions, lens=camera.lens(), zoom=camera.may_zoom, progress=done, **wishes)
    except NoRoute as error:
        raise BadInput(error.describe(scene.axes.to_file)) from error
    _list_shots(track)
    outputs.write(track, scene, motions, camera.pixels)
    result = dg.score(scene.world, track, motions, camera_radius=roadmap.camera_radius)
    if overview:
        from dollygrip.report.files import save_take_overview

        save_take_overview(overview, scene, result, motions)
        say(f"wrote {overview}")
    say(result.summary())


def _list_shots(track: "Track") -> None:
    firsts = [0, *track.cuts] if track.cuts else []
    for frame in firsts[:MOST_SHOTS_LISTED]:
        about = track.shot_labels.get(int(track.shots[frame])) or track.cut_reasons.get(frame) or "start"
        say(f"  shot {track.shots[frame]} at {track.times[frame]:.2f} s: {about}")
    if more := len(firsts[MOST_SHOTS_LISTED:]):
        say(f"  and {more:,} more shots")


def _pin(text: str, axes: "Axes") -> "tuple[float | tuple[float, ...], Floats]":
    when, _, place = text.partition("=")
    try:
        times = tuple(map(float, when.split("..", 1)))
    except ValueError:
        times = (math.nan,)
    if not math.isfinite(sum(times)):
        raise BadInput(f'--pin must be like 2.5=X,Y,Z or 2..4=X,Y,Z, not "{text}"')
    return times if times[1:] else times[0], point("the place of a --pin", place, axes)
