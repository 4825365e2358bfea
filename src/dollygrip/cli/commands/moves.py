"""`dollygrip moves`"""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from dollygrip.cli.commands.convert import FORMATS
from dollygrip.cli.console import announce_compiling, note, say
from dollygrip.cli.move_options import End, MoveOptions, Start
from dollygrip.cli.options import Animation, LensOptions, Scale, Up, described, point
from dollygrip.model.errors import BadInput

if TYPE_CHECKING:
    from dollygrip.formats.recordings import Recording
    from dollygrip.model.motion import Motion

app = Typer(help="Keep a library of camera moves, for film --style moves.", no_args_is_help=True)

SUBJECT = (
    "A t,x,y,z table, or the X,Y,Z of a still subject's feet, in the recording's coordinates; once or twice.  "
    "[default: what the camera keeps looking at]"
)


@app.command()
def add(
    library: Annotated[Path, Argument(metavar="LIBRARY", help="The file of moves; made if it is not there.")],
    recording: Annotated[Path, Argument(metavar="RECORDING", help=FORMATS)],
    naming: MoveOptions,
    lens: LensOptions,
    subject: Annotated[list[str] | None, Option(metavar="FILE|X,Y,Z", help=SUBJECT)] = None,
    height: Annotated[list[float] | None, Option(metavar="M", help="Each subject's height.  [default: 1.8]")] = None,
    facing: Annotated[str | None, Option(metavar="X,Y,Z", help="A still subject's.  [default: the camera]")] = None,
    fixed: Annotated[bool | None, Option("--fixed/--travelling", help="Whether the camera stays put.")] = None,
    start: Start = 0.0,
    end: End = None,
    up: Up = None,
    scale: Scale = None,
    fps: Annotated[float | None, Option(metavar="N", help="The frame rate of a file that has no times.")] = None,
    camera: Annotated[str | None, Option(metavar="NODE", help="Which of a glTF file's cameras.")] = None,
    animation: Animation = None,
    rotation_order: Annotated[str | None, Option(metavar="ZXY", help="A .chan file's, first turn first.")] = None,
) -> None:
    """Add a recording, with its one or two subjects, to a library."""
    from dollygrip.formats.recordings import load_recording

    naming.check(library, recording)
    within = {"camera": camera, "animation": animation or (), "rotation_order": rotation_order}
    loaded = load_recording(recording, up=up, scale=scale, fps=fps, lens=lens.lens(), **within)  # type: ignore[arg-type]
    track = loaded.track
    say(f"{recording}: {loaded.format}, {len(track):,} poses, {described(loaded.axes)}")
    for text in (*loaded.notes, None if subject else "no --subject: took the point that the camera keeps looking at"):
        note(text, recording)
    if lens.pixels:
        track.aspect = lens.lens().aspect
    if lens.fov or lens.lens_mm:
        track.fov_y_deg[:] = lens.lens(track.aspect).fov_y_deg
    subjects = _subjects(loaded, subject or [], height or [], facing)
    announce_compiling()
    naming.add(library, recording, track, subjects, fixed=fixed, start_s=start, end_s=math.inf if end is None else end)


@app.command("list")
def list_(
    library: Annotated[Path | None, Argument(metavar="[LIBRARY]", help="By default, the starter moves.")] = None,
) -> None:
    """List the moves in a library."""
    from dollygrip.moves.library import gather_moves

    rows = [("name", "kind", "seconds", "source", "contexts")]
    for move in gather_moves([library] if library else []):
        rows.append((move.name, move.kind, f"{move.seconds:.1f}", move.source, ", ".join(move.contexts)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(map(str.ljust, row, widths)).rstrip())


def _subjects(recording: "Recording", texts: list[str], heights: list[float], facing: str | None) -> "list[Motion]":
    from dollygrip.formats.subjects import load_motion
    from dollygrip.model.motion import Motion
    from dollygrip.model.subject import HUMAN_HEIGHT

    places = [bool(re.fullmatch(r"[\d\s.,;eE+\-\N{MINUS SIGN}()\[\]]+", text)) for text in texts]
    if len(texts) > 2 or len(heights) > len(texts):
        raise BadInput("give --subject once or twice, and --height at most once for each")
    if facing and not any(places):
        raise BadInput("--facing is for a subject that is given as X,Y,Z")
    motions, axes, track = [], recording.axes, recording.track
    for index, (text, is_place) in enumerate(zip(texts, places, strict=True)):
        height = heights[min(index, len(heights) - 1)] if heights else None
        if is_place:
            feet = point("--subject", text, axes)
            forward = point("--facing", facing, axes) if facing else track.positions.mean(axis=0) - feet
            height = HUMAN_HEIGHT if height is None else height
            motions.append(Motion(track.times[:1], [feet], forwards=[forward], height=height))
        else:
            motions.append(load_motion(text, axes, height=height))
    return motions
