"""The jobs file: tours, transitions and films, whose keys are the commands' options. docs/batch.md has them."""

import itertools
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, create_model, model_validator

from dollygrip.formats.toml_files import Table, listed, read_toml
from dollygrip.model.arrays import as_vec
from dollygrip.model.axes import as_direction
from dollygrip.model.errors import BadInput

VERSION = 1
MOST_JOBS = 1_000_000
LARGEST_SEED = 2**53
RANDOM = "random"

ALTERNATIVES = (("level", "levels"), ("seed", "seeds"), ("fov", "lens"))
"""Pairs of keys for one thing. Either of them in a job's table overrides both in the defaults."""


def _point(value: Any) -> list[float]:
    return list(as_vec("it", value.split(",") if isinstance(value, str) else value))


def _points(value: Any) -> list[Any]:
    is_one = not isinstance(value, list) or any(isinstance(each, int | float) for each in value)
    return [value] if is_one else value


def _axis(value: Any) -> str:
    as_direction("it", value)
    return value if isinstance(value, str) else ",".join(map(str, value))


def _seeds(value: Any) -> list[int]:
    """A lone number is a count. In a list or in text, each item is a seed, or a range with both of its ends."""
    if type(value) is int:
        if value < 1:
            raise ValueError(f"is a count, and must be 1 or more; for that one seed, write seed = {value}")
        value = f"0..{value - 1}"
    spans = []
    for item in (part for each in listed(value) for part in str(each).split(",")):
        ends = re.fullmatch(r"\s*([0-9]{1,20})\s*(?:(?:\.\.|[-\u2013])\s*([0-9]{1,20})\s*)?", item)
        if not ends or not int(ends[1]) <= int(ends[2] or ends[1]) <= LARGEST_SEED:
            raise ValueError(f'must be like 100 (a count), "0..99" or [3, 7, "10..19"], not "{item[:60]}"')
        spans.append(range(int(ends[1]), int(ends[2] or ends[1]) + 1))
    if not 0 < (count := sum(map(len, spans))) <= MOST_JOBS:
        raise ValueError(f"must give from 1 to {MOST_JOBS:,} seeds, not {count:,}")
    seeds = list(itertools.chain(*spans))
    if len(set(seeds)) < count:
        raise ValueError(f"gives the seed {Counter(seeds).most_common(1)[0][0]} twice")
    return seeds


def _path(text: str) -> str:
    if "\0" in text:
        raise ValueError("has a null character in it")
    path = text.replace("\\", "/")
    return Path.home().as_posix() + path[1:] if path.startswith("~/") else path


def _several(kind: Any) -> Any:
    return Annotated[list[kind], BeforeValidator(listed)]


def _table(title: str, keys: dict[str, Any], **more: Any) -> Any:
    fields: dict[str, Any] = {key: (kind, None) for key, kind in keys.items()}
    return create_model(title, __base__=_Keys, **fields, **more)


class _Keys(Table):
    @model_validator(mode="after")
    def _one_of_each_pair(self) -> Any:
        for pair in ALTERNATIVES:
            if self.model_fields_set.issuperset(pair):
                raise ValueError('"{}" and "{}" set the same thing; give one'.format(*pair))
        return self


_Text = Annotated[str, Field(min_length=1)]
_Path = Annotated[_Text, AfterValidator(_path)]
_Word = Annotated[str, AfterValidator(lambda text: text.strip().lower())]
_Number = Annotated[float, BeforeValidator(lambda value: str(value) if type(value) is bool else value), Field(gt=0)]
_Point = Annotated[Any, AfterValidator(_point)]
_Focus = Annotated[Any, AfterValidator(lambda value: RANDOM if str(value).lower() == RANDOM else _point(value))]
_Axis = Annotated[Any, AfterValidator(_axis)]

LEVEL_KEYS: dict[str, Any] = {
    "up": _Axis,
    "scale": _Number,
    "ignore": _several(_Text),
    "see_through": _several(_Text),
    "animation": _several(_Text),
    "assets": _Path,
}
_Level = _table("Level", LEVEL_KEYS, path=(_Path, ...))
_Levels = Annotated[
    list[_Level],  # type: ignore[valid-type]
    BeforeValidator(lambda value: [{"path": each} if isinstance(each, str) else each for each in listed(value)]),
    Field(min_length=1),
]
_SHARED = LEVEL_KEYS | {
    "level": _Levels,
    "levels": _Levels,
    "seed": Annotated[int, Field(ge=0, le=LARGEST_SEED, strict=True)],
    "seeds": Annotated[Any, AfterValidator(_seeds)],
    "size": Annotated[str, BeforeValidator(lambda value: "x".join(map(str, listed(value))))],
    "fov": Annotated[_Number, Field(lt=180)],
    "lens": _Number,
    "camera_radius": _Number,
    "fps": Annotated[_Number, Field(ge=0.001, le=10_000)],
    "output": _several(_Path),
    "with_level": StrictBool,
    "depth": StrictBool,
    "masks": StrictBool,
    "overview": _Path,
}
_SUBJECTS = {
    "subject": _several(Annotated[_Text, AfterValidator(lambda text: _path(text) if "." in text else text)]),
    "subject_height": _several(_Number),
    "subject_scale": _several(_Number),
    "subject_forward": _several(_Axis),
}
KEYS: dict[str, dict[str, Any]] = {
    "tour": {
        **_SHARED,
        "seconds": _Number,
        "from": _Point,
        "flying": StrictBool,
        "eye_height": _Number,
        "speed": _Number,
        "loop": StrictBool,
        "show": _several(_Text),
        "orbit": _Text,
    },
    "transition": {
        **_SHARED,
        **_SUBJECTS,
        "from": _Point,
        "to": _Point,
        "apart": Annotated[str, BeforeValidator(lambda value: "..".join(map(str, listed(value))))],
        "focus": Annotated[list[_Focus], BeforeValidator(_points)],
        "via": Annotated[list[_Point], BeforeValidator(_points)],
        "seconds": _Number,
    },
    "film": {
        **_SHARED,
        **_SUBJECTS,
        "live": StrictBool,
        "style": _Word,
        "distance": _Number,
        "pin": _several(_Text),
        "pace": _Number,
        "shots": _Path,
        "moves": _several(_Path),
        "context": _several(_Text),
    },
}
_Defaults = _table("Defaults", {key: kind for keys in KEYS.values() for key, kind in keys.items()})
_KINDS: dict[str, Any] = {kind: (_several(_table(kind, keys | {"name": _Text})), ()) for kind, keys in KEYS.items()}
_File: Any = create_model(
    "File",
    __base__=Table,
    version=(Annotated[int, Field(ge=1)], VERSION),
    folder=(_Path, None),
    defaults=(_Defaults, _Defaults()),
    **_KINDS,
)


class Entry(NamedTuple):
    """One table of the file, which stands for a job for each of its levels and seeds."""

    place: str
    kind: str
    name: str
    levels: list[dict[str, Any]]
    """Each has a `path`, and any of the `LEVEL_KEYS`."""
    seeds: list[int] | None
    has_own_seeds: bool
    settings: dict[str, Any]


class JobsFile(NamedTuple):
    folder: str | None
    entries: list[Entry]


def read_jobs(path: Path) -> JobsFile:
    found = read_toml(path, _File)
    defaults, entries = found.defaults.model_dump(exclude_unset=True), []
    for kind, keys in KEYS.items():
        for number, table in enumerate(getattr(found, kind), 1):
            own, place = table.model_dump(exclude_unset=True), f"{kind}[{number}]"
            replaced = {key for pair in ALTERNATIVES if own.keys() & pair for key in pair}
            given = {key: value for key, value in defaults.items() if key in keys and key not in replaced} | own
            if not (levels := given.pop("level", None) or given.pop("levels", None)):
                raise BadInput(f"{path}: {place}.levels is missing; give it there or under [defaults]")
            seeds = [given.pop("seed")] if "seed" in given else given.pop("seeds", None)
            entries.append(Entry(place, kind, given.pop("name", kind), levels, seeds, "seeds" in replaced, given))
    if not entries:
        raise BadInput(f"{path}: has no jobs; add a [[tour]], a [[transition]] or a [[film]]")
    return JobsFile(found.folder, entries)
