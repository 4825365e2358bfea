"""Places where the user wants the camera at chosen times."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.framing.body import as_bodies
from dollygrip.model.arrays import Floats, Vec, as_vec
from dollygrip.model.errors import BadInput
from dollygrip.model.motion import Motion
from dollygrip.planning.hindsight.take import room_at
from dollygrip.roadmap.roadmap import Roadmap

type Pins = Mapping[Any, ArrayLike]
"""A position for a time, or for a pair of times between which the camera stands still."""

CLOSEST_S = 0.1

RELEASE_S, LEAST_INSISTENCE = 3.0, 0.03
"""Within this time of a pin the wish and the view count less and less, so that the camera glides in and out."""


class Pin(NamedTuple):
    start_s: float
    end_s: float
    position: Vec


def checked_pins(pins: Pins, roadmap: Roadmap, motions: Mapping[str, Motion], times: Floats) -> list[Pin]:
    """The pins in order of time, each within the take and where the camera has room."""
    if not isinstance(pins, Mapping):
        raise BadInput(f"pins must be like {{2.5: (x, y, z)}}, not {type(pins).__name__}")
    found = sorted(Pin(*_span(when), as_vec(f"the pin at {when} s", place)) for when, place in pins.items())
    for index, pin in enumerate(found):
        name = f"the pin at {pin.start_s:g} s"
        if pin.start_s < times[0] - CLOSEST_S / 2 or pin.end_s > times[-1] + CLOSEST_S / 2:
            raise BadInput(f"{name} is outside the take, which runs from {times[0]:g} s to {times[-1]:g} s")
        if index and pin.start_s - found[index - 1].end_s < CLOSEST_S - 1e-9:
            raise BadInput(f"{name} must come at least {CLOSEST_S} s after the one before it")
        moments = np.union1d(times[(times > pin.start_s) & (times < pin.end_s)], pin[:2])
        sampled = [motion.resampled(moments) for motion in motions.values()]
        for frame, solids in enumerate(roadmap.world.solids_at(moments)):
            bodies = as_bodies(motion.subject(frame) for motion in sampled)
            if room_at(solids, bodies, pin.position, 2 * roadmap.camera_radius) <= roadmap.camera_radius:
                touched = f"the level or a subject at {moments[frame]:g} s"
                raise BadInput(f"{name} puts the camera, of radius {roadmap.camera_radius:g} m, against {touched}")
    return found


def pin_table(pins: list[Pin], times: Floats) -> tuple[Floats, Floats]:
    """`Take.pins` and `Take.insistence`, for samples at even `times`."""
    table, away_s, step_s = np.full((len(times), 4), np.nan), np.full(len(times), np.inf), times[1] - times[0]
    for pin in pins:
        first, last = (np.array(pin[:2]) - times[0]) / step_s
        if last > -0.5 and first < len(times) - 0.5:
            if last - first < 1.0:
                nearest = min(max(round(first), 0), len(times) - 1)
                table[nearest] = *pin.position, first - nearest
            else:
                table[max(int(np.floor(first)), 0) : int(np.ceil(last)) + 1] = *pin.position, 0.0
            away_s = np.minimum(away_s, np.maximum(pin.start_s - times, times - pin.end_s))
    return table, np.clip((away_s.clip(0.0) / RELEASE_S) ** 2, LEAST_INSISTENCE, 1.0)


def _span(when: Any) -> tuple[float, float]:
    try:
        start, end = map(float, when if isinstance(when, tuple) else (when, when))
        if start <= end:
            return start, end
    except (TypeError, ValueError):
        pass
    raise BadInput(f"a pin's time must be seconds, or a pair of them in rising order, not {when!r}")
