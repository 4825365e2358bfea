"""Turns a level camera after its subject, as an operator would: smoothly, and never fast enough to jolt."""

import math

from dollygrip.framing.limits import JOLT_TURN_ACCELERATION_DEG, JOLT_TURN_RATE_DEG
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import angles_of, wrapped
from dollygrip.geometry.vectors import ZERO, clamp, limited, moved, norm, row, scaled, set_row, sub
from dollygrip.model.arrays import Floats, Vec

ANGLES, RATES, WANTED_RATES = range(3)
"""Rows of a pan's state. Each holds yaw, pitch and a roll of zero."""

_FASTEST = 0.96 * math.radians(JOLT_TURN_RATE_DEG)
_HARDEST = 0.8 * math.radians(JOLT_TURN_ACCELERATION_DEG)
_CATCH_UP_S, _WELL_OFF = (0.7, 0.3), math.radians(10.0)
"""How long it takes to bring the subject most of the way back to the middle: from close by, and from well off."""
_RATE_S, _LEAD_S = 0.06, 0.08
"""The turn rate is smoothed twice over the first time, and looks ahead by the second to make up for it."""
_STEEPEST = math.radians(88.0)
_LEAST_AHEAD = 0.3
_LONGEST_STEP_S = 1.0 / 120.0


@kernel
def pan(state: Floats, dt: float, towards: Vec, drift: Vec) -> None:
    """Turns for `dt` after a subject that is now at `towards` from the camera, and moves at `drift` relative to it."""
    steps = math.ceil(dt / _LONGEST_STEP_S)
    angles, rates, wanted = row(state, ANGLES), row(state, RATES), row(state, WANTED_RATES)
    for step in range(steps):
        step_s = dt / steps
        offset = moved(towards, drift, (step - steps) * step_s)
        yaw, pitch = angles_of(offset)
        next_yaw, next_pitch = angles_of(moved(offset, drift, _LEAD_S))
        sweep = scaled((wrapped(next_yaw - yaw), next_pitch - pitch, 0.0), 1.0 / _LEAD_S)
        behind = wrapped(yaw - angles[0])
        # A subject that passes below stays in the picture if the camera tilts further while it is still panning.
        tilt = math.atan2(math.sin(pitch), math.cos(pitch) * max(math.cos(behind), _LEAST_AHEAD))
        miss = behind, clamp(tilt, -_STEEPEST, _STEEPEST) - angles[1], 0.0
        catch_up_s = _CATCH_UP_S[0] + (_CATCH_UP_S[1] - _CATCH_UP_S[0]) * min(norm(miss) / _WELL_OFF, 1.0)
        wish = limited(moved(sweep, miss, 1.0 / catch_up_s), _FASTEST)
        wanted = moved(wanted, sub(wish, wanted), step_s / _RATE_S)
        rates = moved(rates, limited(scaled(sub(wanted, rates), 1.0 / _RATE_S), _HARDEST), step_s)
        angles = moved(angles, rates, step_s)
    set_row(state, ANGLES, (angles[0], clamp(angles[1], -_STEEPEST, _STEEPEST), 0.0))
    set_row(state, RATES, rates)
    set_row(state, WANTED_RATES, wanted)


@kernel
def face(state: Floats, towards: Vec) -> None:
    """Starts afresh, at rest and looking along `towards`."""
    yaw, pitch = angles_of(towards)
    set_row(state, ANGLES, (yaw, pitch, 0.0))
    set_row(state, RATES, ZERO)
    set_row(state, WANTED_RATES, ZERO)
