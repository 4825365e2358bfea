"""Hides the change of aim and lens when one camera takes over from another without a cut, and softens jolts."""

import math

import numpy as np

from dollygrip.framing.limits import JOLT_TURN_ACCELERATION_DEG, JOLT_TURN_RATE_DEG
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import from_angles, to_angles, wrapped
from dollygrip.geometry.vectors import add, limited, row, sub
from dollygrip.model.arrays import Floats, Quat, Vec
from dollygrip.rigs.damping import damp

TURN_S, ZOOM_S = 0.4, 0.7
"""How long most of a difference in aim, and in the lens, takes to fade."""

_SHOWN, _SHOWN_RATE, _OFFSET, _OFFSET_RATE = range(4)
_ANGLES = 3
_CUT, _AFTER_CUT, _FIRST, _SECOND, _SETTLED = range(5)
_NEXT_PHASE = (_AFTER_CUT, _SETTLED, _SECOND, _SETTLED, _SETTLED)

_FASTEST, _HARDEST = 0.97 * math.radians(JOLT_TURN_RATE_DEG), 0.85 * math.radians(JOLT_TURN_ACCELERATION_DEG)
"""A recording's tremor passes untouched. A glitch in it, or a whip of the subject's, is held just short of a jolt."""


class Seam:
    """Every frame's aim and lens pass through here.

    After a change with no cut, the picture coasts for two frames, which show how the new camera differs from the
    old and how fast that changes. The difference then fades.
    """

    def __init__(self) -> None:
        self._state = np.zeros((4, 6))
        self._phase = _CUT

    def start(self, *, cuts: bool) -> None:
        """Says that the next frame comes from another camera."""
        self._phase = _CUT if cuts else _FIRST

    def eased(self, dt: float, rotation_xyzw: Quat, lens: Vec) -> tuple[Quat, Vec]:
        """`lens` is the field of view, focus distance and f-stop."""
        phase, self._phase = self._phase, _NEXT_PHASE[self._phase]
        return _ease(self._state, phase, dt, rotation_xyzw, lens)


@kernel
def _ease(state: Floats, phase: int, dt: float, rotation: Quat, lens: Vec) -> tuple[Quat, Vec]:
    raw = (*to_angles(rotation), math.log(lens[0]), math.log(lens[1]), math.log(lens[2]))
    spin = row(state, _SHOWN_RATE)
    for part in range(len(raw)):
        shown, offset, rate = state[_SHOWN, part], state[_OFFSET, part], state[_OFFSET_RATE, part]
        if phase <= _AFTER_CUT:
            offset = rate = 0.0
        elif phase == _SETTLED:
            offset, rate = damp(offset, rate, 0.0, 0.0, TURN_S if part < _ANGLES else ZOOM_S, dt)
        else:
            coasted = wrapped(shown + state[_SHOWN_RATE, part] * dt - raw[part])
            offset, rate = coasted, wrapped(coasted - offset) / dt if phase == _SECOND else 0.0
        state[_SHOWN, part], state[_OFFSET, part], state[_OFFSET_RATE, part] = raw[part] + offset, offset, rate
        state[_SHOWN_RATE, part] = 0.0 if phase == _CUT else wrapped(raw[part] + offset - shown) / dt
    if phase != _CUT:
        asked = row(state, _SHOWN_RATE)
        allowed = asked if phase == _AFTER_CUT else add(spin, limited(sub(asked, spin), _HARDEST * dt))
        for part, excess in enumerate(sub(asked, limited(allowed, _FASTEST))):
            state[_SHOWN_RATE, part] -= excess
            state[_SHOWN, part] -= excess * dt
            state[_OFFSET, part] -= excess * dt
    yaw, pitch, roll, fov_y, focus, f_stop = state[_SHOWN]
    return from_angles(yaw, pitch, roll), (min(math.exp(fov_y), 179.0), math.exp(focus), math.exp(f_stop))
