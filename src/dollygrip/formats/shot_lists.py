"""The shot list file: who matters when, and which shots are wanted. docs/editing.md has its keys."""

from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator, Field

from dollygrip.directing.editing.cues import Cue
from dollygrip.formats.shots import Wishes, constraints_of
from dollygrip.formats.source import about
from dollygrip.formats.toml_files import Table, listed, read_toml
from dollygrip.framing.constraints import Include
from dollygrip.model.errors import BadInput
from dollygrip.model.store import PathLike

VERSION = 1


class _Cue(Table):
    start: float
    end: float
    subjects: Annotated[list[str], BeforeValidator(listed)] = Field(default_factory=list)
    shot: dict[str, Wishes] = Field(default_factory=dict)
    label: str = ""


class _File(Table):
    version: Annotated[int, Field(ge=1, le=VERSION)] = VERSION
    pace: float | None = None
    cue: Annotated[list[_Cue], BeforeValidator(listed)] = Field(default_factory=list)


class ShotList(NamedTuple):
    cues: list[Cue]
    pace_s: float | None


def read_shot_list(path: PathLike) -> ShotList:
    """The `cues` and the `pace_s` to give to `film`."""
    found = read_toml(Path(path), _File)
    with about(Path(path)):
        return ShotList([_cue(table, f"cue[{number}]") for number, table in enumerate(found.cue, 1)], found.pace)


def _cue(table: _Cue, place: str) -> Cue:
    asked = [
        constraints_of(name, wishes, f"{place}.shot.{name}") or [Include(name)] for name, wishes in table.shot.items()
    ]
    try:
        return Cue(table.start, table.end, table.subjects, [each for some in asked for each in some], table.label)
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
