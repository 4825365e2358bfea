"""The shot file: who stands where, and how each is to be filmed. docs/shots.md has its keys."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field, PositiveFloat, StrictBool, create_model, field_validator

from dollygrip.formats.source import about
from dollygrip.formats.toml_files import Table, read_toml
from dollygrip.framing.composition import Headroom, LeadRoom, OverShoulder, Place, PointOfView, Relation, Side, Size
from dollygrip.framing.constraints import Constraint, Distance, Include, Unhidden, Vantage
from dollygrip.framing.insets import most_insets
from dollygrip.model.arrays import as_vec
from dollygrip.model.axes import NAMED_AXES, Axes, as_direction
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.motion import Motion
from dollygrip.model.subject import HUMAN_HEIGHT, Subject

VERSION = 1

KINDS: dict[str, type[Constraint]] = {
    "include": Include,
    "unhidden": Unhidden,
    "vantage": Vantage,
    "distance": Distance,
    "size": Size,
    "place": Place,
    "headroom": Headroom,
    "lead_room": LeadRoom,
    "over_shoulder": OverShoulder,
    "point_of_view": PointOfView,
    "side": Side,
}


def _table_for(kind: type[Constraint]) -> type[Table]:
    """A table with the constraint's own arguments as its keys. The constraint checks their ranges."""
    types = {"strength": float, "relax": StrictBool, "size": str, "other": str, "side": str, "shoulder": str}
    fields = sorted(dataclasses.fields(kind)[1:], key=lambda field: field.kw_only is True)
    keys: dict[str, Any] = {
        field.name: (types.get(field.name, Any), ... if field.default is dataclasses.MISSING else field.default)
        for field in fields
    }
    return create_model(kind.__name__, __base__=Table, **keys)


_TABLES = {key: _table_for(kind) for key, kind in KINDS.items()}


class _Wishes(Table):
    @field_validator(*KINDS, mode="before", check_fields=False)
    @classmethod
    def _spelt_out(cls, value: Any, info: Any) -> Any:
        """A bare value stands for the table's first key, true for its defaults, and false for no constraint."""
        if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            return value
        if isinstance(value, bool):
            return [{}] * value
        return [value if isinstance(value, dict) else {next(iter(_TABLES[info.field_name].model_fields)): value}]


_WISHES: dict[str, Any] = {key: (list[table] | None, None) for key, table in _TABLES.items()}  # type: ignore[valid-type]
Wishes: Any = create_model("Wishes", __base__=_Wishes, **_WISHES)
"""The constraints on one subject. Each key holds a value, a table or a list of tables."""


def constraints_of(name: str, wishes: Any, place: str) -> list[Constraint]:
    """What `Wishes` asks of the subject `name`. `place` is where in the file it is."""
    found = []
    for key, kind in KINDS.items():
        for table in getattr(wishes, key) or ():
            try:
                found.append(kind(name, **dict(table)))
            except BadInput as error:
                raise BadInput(f"{place}.{key}: {error}") from None
    if wishes.unhidden == []:
        found.append(Unhidden(name, 0.0))
    return found


class _Subject(Wishes):
    position: Annotated[Any, AfterValidator(lambda value: as_vec("it", value))] = None
    forward: Annotated[Any, AfterValidator(lambda value: value if isinstance(value, str) else as_vec("it", value))] = (
        None
    )
    height: PositiveFloat | None = None
    radius: PositiveFloat | None = None


class ShotFile(Table):
    version: Annotated[int, Field(ge=1)] = VERSION
    information: Annotated[
        str, AfterValidator(str.lower), AfterValidator(lambda name: (most_insets(name), name)[1])
    ] = "low"
    split: StrictBool = True
    time: float = 0.0
    subjects: Annotated[dict[str, _Subject], Field(min_length=1)]

    @property
    def unplaced(self) -> list[str]:
        """The subjects with no position, which must come from the level or from a motion."""
        return [name for name, each in self.subjects.items() if each.position is None]


class Request(NamedTuple):
    subjects: dict[str, Subject]
    constraints: list[Constraint]


def read_shot(path: Path) -> ShotFile:
    return read_toml(path, ShotFile)


def request_of(path: Path, shot: ShotFile, axes: Axes, motions: Mapping[str, Motion]) -> Request:
    """The subjects in Z-up metres, with those of `motions` where they are at the file's time, and the constraints."""
    with about(path):
        subjects = {name: motion.resampled([shot.time]).subject(0) for name, motion in motions.items()}
        for name in shot.unplaced:
            if name not in subjects:
                raise BadInput(f"subjects.{name}.position is missing, and no --subject has that name")
        placed = {name: axes.to_world(each.position) for name, each in shot.subjects.items() if each.position}
        places = {name: each.position for name, each in subjects.items()} | placed
        subjects |= {
            name: _subject(name, each, subjects.get(name), places, axes) for name, each in shot.subjects.items()
        }
        return Request(subjects, _constraints(shot, subjects))


def _subject(name: str, table: _Subject, moving: Subject | None, places: Mapping[str, Any], axes: Axes) -> Subject:
    forward, key = moving.forward if moving else None, f"subjects.{name}.forward"
    if isinstance(table.forward, str) and table.forward in places:
        forward = places[table.forward] - places[name]
    elif isinstance(table.forward, str) and table.forward.lower().lstrip("+") not in NAMED_AXES:
        known = [*places, *NAMED_AXES]
        raise BadInput(f'{key}: "{table.forward}" is neither a subject nor an axis; {suggestion(table.forward, known)}')
    elif table.forward is not None:
        forward = axes.to_world(as_direction(key, table.forward))
    if forward is not None and np.hypot(*forward[:2]) <= 1e-6 * abs(forward[2]):
        raise BadInput(f"{key} has no level part; the file's up axis is {axes.up_name}")
    height = table.height or (moving.height if moving else HUMAN_HEIGHT)
    radius = table.radius or (moving.radius if moving and not table.height else None)
    return Subject(places[name], forward, height=height, radius=radius)


def _constraints(shot: ShotFile, subjects: Mapping[str, Subject]) -> list[Constraint]:
    """A subject with no constraints is simply included, unless it says not, or serves only to place the camera."""
    asked = {name: constraints_of(name, table, f"subjects.{name}") for name, table in shot.subjects.items()}
    constraints = [each for some in asked.values() for each in some]
    for each in constraints:
        if isinstance(each, Relation) and each.other not in subjects:
            place = f"subjects.{each.subject}.{next(key for key, kind in KINDS.items() if kind is type(each))}"
            raise BadInput(f'{place}: there is no subject "{each.other}"; {suggestion(each.other, subjects)}')
    props = {each.other for each in constraints if isinstance(each, OverShoulder | PointOfView)}
    for name, table in shot.subjects.items():
        if table.include == [] and asked[name]:
            raise BadInput(f"subjects.{name}.include is false, but it has constraints; remove one or the other")
        if table.include is None and not asked[name] and name not in props:
            constraints.append(Include(name))
    if not constraints:
        raise BadInput("no subject is to be in the picture")
    return constraints
