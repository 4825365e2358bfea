"""`dollygrip plan`"""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from dollygrip.cli import head_start
from dollygrip.cli.console import note
from dollygrip.cli.options import CameraOptions, LevelFps, LevelOptions
from dollygrip.cli.outputs import OutputOptions, Overview
from dollygrip.cli.subjects import SubjectOptions
from dollygrip.jobs.steps.transitions import Transition, make_transition
from dollygrip.model.errors import BadInput


@dataclass
class TransitionOptions(Transition):
    start: Annotated[str | None, Option("--from", metavar="X,Y,Z", help="Where the camera starts.")] = None
    end: Annotated[str | None, Option("--to", metavar="X,Y,Z", help="Where it ends.")] = None
    focus: Annotated[
        list[str] | None, Option(metavar="X,Y,Z", help='A point to keep in view, or "random"; may repeat.')
    ] = None
    via: Annotated[list[str] | None, Option(metavar="X,Y,Z", help="A point to pass through; may repeat.")] = None
    apart: Annotated[str | None, Option(metavar="M..M", help="Metres between ends that a seed draws.")] = None
    seconds: Annotated[float | None, Option(metavar="N", help="How long the move takes.")] = None
    fps: LevelFps = None
    overview: Overview = None


def plan(
    move: TransitionOptions,
    level: LevelOptions,
    subjects: SubjectOptions,
    camera: CameraOptions,
    outputs: OutputOptions,
    seed: Annotated[int | None, Option(metavar="N", min=0, help="Draws each end that is not given.")] = None,
) -> None:
    """Move the camera between two points, keeping any focus or subject in view."""
    if seed is None and None in (move.start, move.end):
        raise BadInput("give the ends with --from and --to, or have them drawn at random with --seed N")
    if (seed or move.apart) and not move.is_random:
        note("--seed and --apart change nothing here, since both ends are given")
    head_start.expect("planning")
    make_transition(level, subjects, move, camera, outputs, seed or 0)
