"""From the keys of a jobs file to the settings that the commands' steps take."""

import dataclasses
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

KEY_OF = {"path": "level", "start": "from", "end": "to", "lens_mm": "lens"}
"""Other fields have the name of their key."""
PATHS = ("level", "assets", "output", "overview", "shots", "moves")
POINTS = ("from", "to", "focus", "via")


def filled[Step](step: type[Step], settings: Mapping[str, Any]) -> Step:
    keys = {field.name: KEY_OF.get(field.name, field.name) for field in dataclasses.fields(step)}  # type: ignore[arg-type]
    return step(**{name: _as_option(key, settings[key]) for name, key in keys.items() if key in settings})


def with_keys(message: object) -> str:
    """A step's message, naming keys where it named options."""
    return re.sub(r"(?<![^\s(])--([a-z][a-z-]*)", lambda option: f'"{option[1].replace("-", "_")}"', str(message))


def _as_option(key: str, value: Any) -> Any:
    if isinstance(value, list):
        is_point = key in POINTS and value and isinstance(value[0], float)
        return ",".join(map(repr, value)) if is_point else [_as_option(key, each) for each in value]
    return Path(value) if key in PATHS else value
