"""`dollygrip match-move`"""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from dollygrip.cli.console import note, progress, say
from dollygrip.cli.move_options import End, MoveOptions, Start
from dollygrip.cli.outputs import check_places
from dollygrip.model.errors import BadInput, suggestion

if TYPE_CHECKING:
    from dollygrip.jobs.match_move import MatchMove
    from dollygrip.jobs.tracking.marks import Marks

BOX = "A box round a subject, head to foot, in pixels from the top left; frames count from 0. May repeat."
AT = "A subject's feet and height, in the coordinates of a solve without marks. May repeat."


def match_move(
    footage: Annotated[Path, Argument(metavar="VIDEO_OR_FOLDER", help="One uncut shot, on one focal length.")],
    naming: MoveOptions,
    output: Annotated[
        list[Path] | None, Option("--output", "-o", metavar="FILE", help="The camera; may repeat.")
    ] = None,
    points: Annotated[Path | None, Option(metavar="PLY", help="Write the point cloud.")] = None,
    subject_output: Annotated[list[Path] | None, Option(metavar="CSV", help="Write each subject's path.")] = None,
    library: Annotated[Path | None, Option(metavar="FILE", help="Add the move to this library.")] = None,
    box: Annotated[list[str] | None, Option(metavar="[NAME:]FRAME:L,T,R,B", help=BOX)] = None,
    at: Annotated[list[str] | None, Option(metavar="[NAME:]FRAME:X,Y,Z,H", help=AT)] = None,
    height: Annotated[list[str] | None, Option(metavar="[NAME:]M", help="Its real height.  [default: 1.8]")] = None,
    fov: Annotated[float | None, Option(metavar="DEG", help="Vertical field of view.  [default: solved]")] = None,
    fps: Annotated[float, Option(metavar="N", help="The frame rate of a folder.")] = 30.0,
    start: Start = 0.0,
    end: End = None,
) -> None:
    """Recover a camera's path, a point cloud and subjects from footage."""
    from dollygrip.formats.matched import save_motion, save_points
    from dollygrip.formats.tracks import check_format, save_track
    from dollygrip.jobs.match_move import match_move as solve

    marks, tracks, tables = _marks(box or [], at or [], height or []), output or [], subject_output or []
    if not (tracks or points or tables or library):
        raise BadInput("say where to write: -o for the camera, --points, --subject-output or --library")
    if len(tables) > max(len(marks), 1):
        raise BadInput("give --subject-output at most once for each subject")
    if points and points.suffix.lower() != ".ply":
        raise BadInput(f"{points}: a point cloud is a .ply file")
    for path in tracks:
        check_format(path)
    check_places([*tracks, points, *tables, library], [footage])
    if library:
        naming.check(library, footage)
    elif naming != MoveOptions():
        raise BadInput("--name, --context, --mirror and --replace need --library")

    with progress("Tracking") as done:
        span = {"start_s": start, "end_s": math.inf if end is None else end}
        solved = solve(footage, subjects=marks, fov_y_deg=fov, fps=fps, progress=done, **span)
    _describe(footage, solved, marked=bool(marks))
    for path in tracks:
        save_track(path, solved.track, size=solved.size)
        say(f"wrote {path}")
    for path, motion in zip(tables, solved.subjects.values(), strict=False):
        save_motion(path, motion)
        say(f"wrote {path}")
    if points and solved.is_pan:
        note(f"a pan shows no depth, so {points} was not written")
    elif points:
        save_points(points, solved.points, solved.colours)
        say(f"wrote {points}")
    if library:
        naming.add(library, footage, solved.track, list(solved.subjects.values()))


def _describe(footage: Path, solved: "MatchMove", *, marked: bool) -> None:
    track, kind = solved.track, "a pan from one place" if solved.is_pan else f"{len(solved.points):,} points"
    lens = f"field of view {track.fov_y_deg[0]:.1f} degrees"
    say(f"{footage}: {len(track):,} frames, {kind}, {lens}, error {solved.error_px:.2f} pixels; up z, metres")
    for name, motion in solved.subjects.items():
        first, last = (",".join(f"{part:.2f}" for part in feet) for feet in motion.positions[[0, -1]])
        where = f"stands at {first}" if first == last else f"goes from {first} to {last}"
        say(f'"{name}", {motion.height:.3g} m tall, {where}')
    for text in solved.notes:
        note(text, footage)
    if not marked:
        note("no subject was marked: took what the camera keeps looking at, and guessed the scale from it", footage)


def _marks(boxes: list[str], places: list[str], heights: list[str]) -> "dict[str, Marks]":
    from dollygrip.jobs.match_move import PROPOSED
    from dollygrip.jobs.tracking.marks import Marks

    def parsed(option: str, text: str, form: str, example: str) -> tuple[str, list[float]]:
        found = re.fullmatch(rf"(?:([^:]+):)?({form})", text.strip())
        try:
            numbers = [float(part) for part in re.split("[:,]", found[2] if found else "")]
        except ValueError:
            raise BadInput(f'{option} must be like {example} or ann:{example}, not "{text}"') from None
        return (found and found[1]) or PROPOSED, numbers

    given: dict[str, dict[str, Any]] = {}
    for option, field, texts in (("--box", "boxes", boxes), ("--at", "places", places)):
        for text in texts:
            name, (frame, *numbers) = parsed(option, text, r"\d{1,9}:[^:,]+(?:,[^:,]+){3}", "12:410,80,560,690")
            if given.setdefault(name, {}).setdefault(field, {}).setdefault(int(frame), numbers) != numbers:
                raise BadInput(f'"{name}" is marked twice in frame {frame:g}; name two subjects, as in ann:{text}')
    for text in heights:
        name, (metres,) = parsed("--height", text, "[^:,]+", "1.7")
        if name not in given and ":" in text:
            raise BadInput(f'--height names "{name}", who is not marked; {suggestion(name, given)}')
        if not given:
            raise BadInput("--height needs a subject that is marked with --box or --at")
        for each in [name] if ":" in text else given:
            given[each]["height"] = metres
    return {name: Marks(**values) for name, values in given.items()}
