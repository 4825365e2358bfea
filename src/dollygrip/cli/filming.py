"""The options that `film` and `demo` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from dollygrip.cli import head_start
from dollygrip.cli.options import LevelFps
from dollygrip.cli.outputs import Overview
from dollygrip.jobs.steps.filming import STYLES, Filming


@dataclass
class FilmOptions(Filming):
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
        super().__post_init__()
        head_start.expect("report")
        if self.live:
            head_start.expect("planning")
