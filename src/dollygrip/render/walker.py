"""The figure that stands in for a subject: it faces the subject's way, and walks or runs as fast as it moves.

Lengths are those of a person 1.8 m tall, with x ahead and y to the left.
"""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.subject import Subject
from dollygrip.render.figures import Figure, bent

SHIRTS: tuple[Vec, ...] = (
    (0.90, 0.13, 0.04),
    (0.03, 0.30, 0.85),
    (0.95, 0.62, 0.03),
    (0.06, 0.52, 0.16),
    (0.48, 0.12, 0.72),
    (0.02, 0.58, 0.60),
)
"""One for each subject, in the order that they first appear."""

SKIN, HAIR, TROUSERS = (0.78, 0.46, 0.29), (0.07, 0.035, 0.02), (0.035, 0.06, 0.14)
WHITE, BLACK, PACK = (0.9, 0.9, 0.88), (0.01, 0.01, 0.012), (0.85, 0.74, 0.5)

THIGH, SHIN, UPPER_ARM, FOREARM, ANKLE_HEIGHT = 0.43, 0.42, 0.27, 0.25, 0.075
WALK_SPEED, RUN_SPEED = 1.6, 3.2
"""m/s. Between them the gait blends from a walk to a run."""

TELEPORT_SPEED = 30.0
STILL_SPEED = 0.2
EASE_S = 0.09
"""How quickly the figure takes up a new heading or pace."""


class _Gait(NamedTuple):
    effort: float
    """0 standing, 1 walking or quicker."""
    run: float
    cycle: float
    """Metres covered in two steps."""
    planted: float
    """The share of a cycle for which a foot is on the ground."""


def _gait(speed: float) -> _Gait:
    run = min(max((speed - WALK_SPEED) / (RUN_SPEED - WALK_SPEED), 0.0), 1.0)
    cycle = 0.7 + 0.42 * min(speed, 8.0)
    return _Gait(min(speed / 0.7, 1.0), run, cycle, min(0.55 - 0.2 * run, 0.85 / cycle))


class Walker:
    """Remembers a subject's stride from frame to frame."""

    def __init__(self, shirt: Vec = SHIRTS[0]) -> None:
        self.shirt = shirt
        self._last: tuple[float, Floats] | None = None
        self._heading, self._speed, self._phase = math.pi / 2, 0.0, 0.0

    def pose(self, time_s: float, subject: Subject) -> Figure:
        """The figure at that time. Call it with rising times for it to walk."""
        self._advance(time_s, subject)
        figure, gait = Figure(subject.position, math.degrees(self._heading), subject.scale), _gait(self._speed)
        bounce = math.cos(4 * math.pi * (self._phase - gait.planted / 2)) * (0.018 - 0.05 * gait.run)
        hips = np.array([0.0, 0.0, 0.92 + gait.effort * (bounce - 0.04 - 0.02 * gait.run)])
        lean = 0.04 * gait.effort + 0.14 * gait.run
        spine = np.array([math.sin(lean), 0.0, math.cos(lean)])
        self._add_trunk(figure, hips, spine)
        self._add_head(figure, hips + 0.725 * spine)
        for side, phase in ((1.0, self._phase), (-1.0, (self._phase + 0.5) % 1.0)):
            _add_leg(figure, hips + np.array([0, 0.088 * side, 0]), phase, gait)
            self._add_arm(figure, hips + 0.47 * spine + np.array([0, 0.19 * side, 0]), side, phase, gait)
        return figure

    def _advance(self, time_s: float, subject: Subject) -> None:
        last_s, last_position = self._last or (math.inf, subject.position)
        self._last = time_s, subject.position
        dt, (x, y, _) = time_s - last_s, (subject.position - last_position) / subject.scale
        travelled = math.hypot(x, y)
        carried_on = dt >= 0 and travelled <= TELEPORT_SPEED * dt
        if subject.forward is not None and subject.forward[:2].any():
            heading = math.atan2(subject.forward[1], subject.forward[0])
        else:
            heading = math.atan2(y, x) if carried_on and travelled > STILL_SPEED * dt else self._heading
        if not carried_on:
            self._heading, self._speed, self._phase = heading, 0.0, 0.0
        elif dt > 0:
            share = -math.expm1(-dt / EASE_S)
            self._heading += share * math.remainder(heading - self._heading, math.tau)
            self._speed += share * (travelled / dt - self._speed)
            self._phase = (self._phase + travelled / _gait(self._speed).cycle) % 1.0

    def _add_trunk(self, figure: Figure, hips: Floats, spine: Floats) -> None:
        left, back = np.array([0.0, 1.0, 0.0]), np.array([-spine[2], 0.0, spine[0]])
        figure.limb(hips + 0.05 * left, hips - 0.05 * left, 0.122, TROUSERS)
        figure.limb(hips + 0.16 * spine, hips + 0.385 * spine, 0.152, self.shirt, 0.168)
        figure.limb(hips + 0.47 * spine + 0.16 * left, hips + 0.47 * spine - 0.16 * left, 0.078, self.shirt)
        figure.limb(hips + 0.52 * spine, hips + 0.64 * spine, 0.05, SKIN)
        figure.limb(hips + 0.25 * spine + 0.135 * back, hips + 0.39 * spine + 0.145 * back, 0.122, PACK, 0.112)

    def _add_head(self, figure: Figure, centre: Floats) -> None:
        def at(x: float, y: float, z: float) -> Floats:
            return centre + np.array([x, y, z])

        figure.limb(at(0, 0, 0.01), at(0.02, 0, -0.035), 0.122, SKIN, 0.1)
        figure.ball(at(-0.022, 0, 0.022), 0.122, HAIR)
        figure.ball(at(-0.005, 0, 0.047), 0.116, self.shirt)
        figure.ball(at(0.125, 0, -0.015), 0.02, SKIN)
        for side in (-1, 1):
            figure.ball(at(0.103, 0.045 * side, 0.018), 0.016, BLACK)
            figure.ball(at(0.0, 0.118 * side, -0.005), 0.024, SKIN)
            figure.limb(at(0.112, 0, -0.068), at(0.106, 0.03 * side, -0.058), 0.007, HAIR)
        for x, y in ((0.1, 0.07), (0.125, 0.068), (0.15, 0.058), (0.172, 0.04)):  # The peak of the cap.
            figure.limb(at(x, y, 0.085 - 0.12 * x), at(x, -y, 0.085 - 0.12 * x), 0.019, self.shirt)

    def _add_arm(self, figure: Figure, shoulder: Floats, side: float, phase: float, gait: _Gait) -> None:
        swing = -gait.effort * (0.4 + 0.35 * gait.run) * math.cos(math.tau * phase) - 0.25 * gait.run
        bend = swing + 0.18 + 0.2 * gait.effort + 1.15 * gait.run
        elbow = shoulder + UPPER_ARM * np.array([math.sin(swing), 0.17 * side, -math.cos(swing)])
        hand = elbow + FOREARM * np.array([math.sin(bend), -0.1 * side * gait.run, -math.cos(bend)])
        figure.limb(shoulder, elbow, 0.062, self.shirt, 0.05)
        figure.limb(elbow, hand, 0.044, SKIN, 0.035)
        figure.ball(hand, 0.048, SKIN)


def _add_leg(figure: Figure, hip: Floats, phase: float, gait: _Gait) -> None:
    """While a foot is planted it goes back as fast as the body goes on, so it does not slide."""
    stride = gait.effort * gait.cycle * gait.planted
    if phase < gait.planted:
        ahead, lift = 0.5 - phase / gait.planted, 0.0
    else:
        swung = (phase - gait.planted) / (1.0 - gait.planted)
        ahead = -0.5 * math.cos(math.pi * swung) - 0.25 * gait.run * math.sin(math.tau * swung)
        lift = gait.effort * (0.1 + 0.28 * gait.run) * math.sin(math.pi * swung**0.75)
    foot = stride * (ahead - 0.12 * gait.run), hip[1], ANKLE_HEIGHT + lift
    knee, ankle = bent(hip, foot, THIGH, SHIN, (1.0, 0.0, 0.0))
    droop = 3.2 * lift
    toe = ankle + np.array([0.14 * math.cos(droop), 0.0, -0.03 - 0.14 * math.sin(droop)])
    figure.limb(hip, knee, 0.092, TROUSERS, 0.066)
    figure.limb(knee, ankle + 0.12 * (knee - ankle), 0.066, TROUSERS, 0.048)
    figure.limb(ankle - np.array([0.015, 0.0, 0.018]), toe, 0.057, WHITE, 0.045)
