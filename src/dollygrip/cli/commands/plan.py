"""`dollygrip plan`"""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from dollygrip.cli.options import CameraOptions, LevelFps, LevelOptions
from dollygrip.cli.outputs import OutputOptions, Overview
from dollygrip.cli.subjects import SubjectOptions
from dollygrip.jobs.steps.transitions import Transition, make_transition


@dataclass
class TransitionOptions(Transition):
    start: Annotated[str, Option("--from", metavar="X,Y,Z", help="Where the camera starts.")]
    end: Annotated[str, Option("--to", metavar="X,Y,Z", help="Where it ends.")]
    focus: Annotated[list[str] | None, Option(metavar="X,Y,Z", help="A point to keep in view; may repeat.")] = None
    via: Annotated[list[str] | None, Option(metavar="X,Y,Z", help="A point to pass through; may repeat.")] = None
    seconds: Annotated[float | None, Option(metavar="N", help="How long the move takes.")] = None
    fps: LevelFps = None
    overview: Overview = None


def plan(
    move: TransitionOptions,
    level: LevelOptions,
    subjects: SubjectOptions,
    camera: CameraOptions,
    outputs: OutputOptions,
) -> None:
    """Move the camera between two points, keeping any focus or subject in view."""
    make_transition(level, subjects, move, camera, outputs)
