"""glTF's animation channels: which clips play, and their values at any time."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dollygrip.formats.gltf.document import Document, Json, extension
from dollygrip.formats.transforms import slerp
from dollygrip.model.arrays import Floats, as_floats
from dollygrip.model.errors import BadInput, suggestion


class Channel(NamedTuple):
    times: Floats
    values: Floats
    """A row for each key; for a cubic spline, three: the tangent in, the value and the tangent out."""
    interpolation: str
    turns: bool

    def at(self, times: Floats) -> Floats:
        cubic = self.interpolation == "CUBICSPLINE"
        keys = self.values[1::3] if cubic else self.values
        before = (np.searchsorted(self.times, times, side="right") - 1).clip(0)
        if self.interpolation == "STEP":
            return keys[before]
        after = (before + 1).clip(max=len(keys) - 1)
        spans = self.times[after] - self.times[before]
        shares = ((times - self.times[before]) / np.where(spans > 0, spans, np.inf)).clip(0, 1)
        if self.turns and not cubic:
            return slerp(keys[before], keys[after], shares)
        s, change = shares[:, None], keys[after] - keys[before]
        if not cubic:
            return keys[before] + s * change
        bend = s * (1 - s) * ((1 - s) * self.values[3 * before + 2] - s * self.values[3 * after])
        return keys[before] + s * s * (3 - 2 * s) * change + spans[:, None] * bend


class Playing(NamedTuple):
    channels: dict[str, Channel]
    """By JSON pointer, such as /nodes/3/rotation."""
    clips: list[str]
    played: list[str]
    rivals: list[str]


def playing(document: Document, chosen: Sequence[str]) -> Playing:
    """The `chosen` clips, with every clip that shares no channel with another."""
    clips = document.json.get("animations", [])
    names = clip_names(clips)
    targets = {name: _targets(clip) for name, clip in zip(names, clips, strict=True)}
    taken: dict[str, str] = {}
    for name in chosen:
        if name not in targets:
            raise BadInput(f'has no animation "{name}"; {suggestion(name, names)}')
        for pointer in targets[name]:
            if taken.setdefault(pointer, name) != name:
                raise BadInput(f'animations "{taken[pointer]}" and "{name}" move the same nodes; choose one')
    free = {name: each for name, each in targets.items() if name in chosen or taken.keys().isdisjoint(each)}
    uses = Counter(pointer for each in free.values() for pointer in each)
    rivals = [name for name, each in free.items() if any(uses[pointer] > 1 for pointer in each)]
    channels = {
        pointer: _channel(document, sampler, pointer)
        for name, each in free.items()
        if name not in rivals
        for pointer, sampler in each.items()
    }
    return Playing(channels, names, [name for name in free if name not in rivals], rivals)


def clip_names(clips: list[Json]) -> list[str]:
    """A name for each, no two alike."""
    names = [clip.get("name") or f"animation {index}" for index, clip in enumerate(clips)]
    repeats = Counter(names)
    return [f"{name} {index}" if repeats[name] > 1 else name for index, name in enumerate(names)]


def _targets(clip: Json) -> dict[str, Json]:
    """The sampler of each property that a clip moves."""
    samplers = {}
    for channel in clip["channels"]:
        target = channel["target"]
        pointer = extension(target, "KHR_animation_pointer").get("pointer", "")
        if "node" in target:
            pointer = f"/nodes/{target['node']}/{target['path']}"
        if pointer.startswith(("/nodes/", "/cameras/")):
            samplers[pointer] = clip["samplers"][channel["sampler"]]
    return samplers


def _channel(document: Document, sampler: Json, pointer: str) -> Channel:
    times = as_floats(f"the times of {pointer}", document.accessor(sampler["input"])[:, 0], None)
    if (np.diff(times) < 0).any():
        raise BadInput(f"the times of {pointer} run backwards")
    interpolation = sampler.get("interpolation", "LINEAR")
    rows = document.accessor(sampler["output"]).reshape(len(times) * (3 if interpolation == "CUBICSPLINE" else 1), -1)
    return Channel(times, as_floats(pointer, rows, None, None), interpolation, pointer.endswith("/rotation"))
