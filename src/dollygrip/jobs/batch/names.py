"""What a batch's jobs and files are called, and the checks that keep them apart and inside their folder."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from dollygrip.formats.manifest import NAME as MANIFEST
from dollygrip.model.errors import BadInput, suggestion

FIELDS = ("job", "level", "name", "take", "seed")
LONGEST_NAME_BYTES = 240
"""Most disks allow 255. The rest is room for frame numbers."""

_FIELD = re.compile(r"\{([^{}]*)\}")


def as_template(output: str) -> str:
    """A bare extension stands for a file named after the job."""
    if re.fullmatch(r"\.?\w+", output):
        return "{job}." + output.lstrip(".").lower()
    for field in set(_FIELD.findall(output)).difference(FIELDS):
        raise BadInput(f'there is no field "{field}"; {suggestion(field, FIELDS)}')
    return output.removeprefix("./")


def spelt_out(template: str, fields: Mapping[str, str]) -> str:
    """The path within the output folder."""
    path = _FIELD.sub(lambda field: fields[field[1]], template)
    for part in path.split("/"):
        if not part or part.startswith(".") or re.search(r"[\\:\x00-\x1f]", part):
            rule = "no part may be empty, start with a dot, or have a colon or a control character in it"
            raise BadInput(f'"{path[:200]}" is not a path inside the output folder: {rule}')
        if len(os.fsencode(part)) > LONGEST_NAME_BYTES:
            raise BadInput(f'"{part[:60]}..." is over the limit of {LONGEST_NAME_BYTES} bytes for a name')
    return path


def label(path: str) -> str:
    """An input's path as a part of an output's. A "#" there would stand for a frame's number."""
    parts = (re.sub(r"^\.|[#\\:\x00-\x1f]", "_", part) for part in path.split("/") if part not in ("", ".", ".."))
    return "/".join(parts) or "_"


def check_apart(outputs: Iterable[tuple[str, str]], inputs: Iterable[Path], folder: Path) -> None:
    """Refuses a file, given with whose it is, that is an input, is another's too, or is another's folder."""
    owners, inside = {_plain(MANIFEST): "the manifest"}, os.path.realpath(folder) + os.sep
    for path in {os.path.realpath(each) for each in inputs}:
        if path.startswith(inside):
            owners[_plain(Path(path.removeprefix(inside)).as_posix())] = "an input"
    folders: dict[str, str] = {}
    for output, owner in outputs:
        if (other := owners.get(plain := _plain(output)) or folders.get(plain)) is None:
            owners[plain], parent = owner, plain
            while (parent := parent.rpartition("/")[0]) and parent not in folders and not (other := owners.get(parent)):
                folders[parent] = owner
        if other:
            raise BadInput(f'{owner}: "{output}" would clash with {other}; set it apart with {{job}} or a name')


def _plain(path: str) -> str:
    """Some disks take no notice of letter case, or of how an accent is encoded."""
    return unicodedata.normalize("NFC", path).casefold()
