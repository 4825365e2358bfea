"""Settings files in TOML. A mistake gets one line that names the key, and the nearest valid one."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from dollygrip.formats.source import about, read_text
from dollygrip.model.errors import BadInput, suggestion

MOST_BYTES = 1 << 20


class Table(BaseModel):
    """A table whose keys may be typed in any letter case, with hyphens or spaces for underscores."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        table, version = {}, given.get("version")
        if (
            "version" in cls.model_fields
            and isinstance(version, int)
            and version > (known := cls.model_fields["version"].default)
        ):
            raise ValueError(f"is version {version}; this dollygrip reads up to {known}: upgrade it")
        for key, value in given.items():
            name = _plain(key)
            if name not in cls.model_fields:
                raise ValueError(f'there is no key "{key}"; {suggestion(name, cls.model_fields)}')
            if name in table:
                raise ValueError(f'the key "{name}" is given twice')
            table[name] = value
        return table


def listed(value: Any) -> Any:
    """One item stands for a list of it."""
    return value if isinstance(value, list) else [value]


def read_toml[Model: Table](path: Path, model: type[Model]) -> Model:
    with about(path):
        if path.is_file() and path.stat().st_size > MOST_BYTES:
            raise BadInput(f"is over the limit of {MOST_BYTES >> 20} MB")
        try:
            document = tomllib.loads(read_text(path))
            return model.model_validate(document)
        except ValidationError as error:
            raise BadInput(_first_mistake(error, document)) from None
        except tomllib.TOMLDecodeError as error:
            raise BadInput(f"is not valid TOML: {error}") from None
        except RecursionError:
            raise BadInput("is nested too deeply") from None


def _first_mistake(error: ValidationError, document: Any) -> str:
    mistake = error.errors()[0]
    place = _place(document, mistake["loc"])
    if mistake["type"] == "missing":
        return f"{place} is missing"
    if mistake["type"] == "value_error":
        return f"{place}: {mistake['ctx']['error']}".lstrip(": ")
    wanted = (
        "should be a table" if mistake["type"] in ("model_type", "dict_type") else mistake["msg"].removeprefix("Input ")
    )
    return f"{place}: {wanted}, not {repr(mistake['input'])[:60]}"


def _place(document: Any, steps: tuple[int | str, ...]) -> str:
    """The dotted key, with items counted from 1. A model may hold as a list what was typed as one value."""
    place = ""
    for step in steps:
        if isinstance(step, str):
            place += f".{step}"
            pairs = document.items() if isinstance(document, dict) else ()
            document = next((value for key, value in pairs if step in (key, _plain(key))), None)
        elif isinstance(document, list) and step < len(document):
            place, document = f"{place}[{step + 1}]", document[step]
    return place.lstrip(".")


def _plain(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")
