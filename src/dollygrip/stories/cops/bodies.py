"""What the people and the bag look like, and their animations. In metres, with x ahead and y to the left."""

import itertools
import math
from typing import NamedTuple

import numpy as np

import dollygrip as dg
from dollygrip.model.arrays import Floats, Vec
from dollygrip.render.figures import bent
from dollygrip.stories.animation import Clip
from dollygrip.stories.character import Character
from dollygrip.stories.joints import BLACK, WHITE, Joint, add_eyes

HEIGHT, BAG_HEIGHT = 1.8, 0.62
FEET = ((0.0, 0.11), (0.0, -0.11))

_WALK = Clip(cadence=0.1, planted=0.56, lift=0.11, bounce=0.02, lean=0.05)
_RUN = Clip(cadence=0.13, planted=0.27, lift=0.36, bounce=-0.03, crouch=-0.025, lean=0.26, nod=-0.15, mouth=0.6)

CLIPS = {
    "search": _WALK._replace(sway=0.7),
    "fetch": _RUN,
    "stoop": _WALK._replace(crouch=0.3, lean=1.0, nod=-0.3, raised=-1.0),
    "gloat": _WALK._replace(lean=-0.1, nod=-0.25, mouth=1.0, raised=1.0),
    "carry": _RUN._replace(sway=0.35),
    "pursue": _RUN._replace(mouth=1.0),
    "arrest": _WALK._replace(lean=0.08, mouth=1.0, raised=-0.7),
    "deliver": _WALK._replace(lean=-0.1, nod=-0.2, sway=0.3, mouth=1.0, raised=1.0),
    "held": _WALK._replace(crouch=0.05, lean=-0.08, nod=0.2, raised=1.0),
    "dazed": _WALK._replace(crouch=0.14, lean=0.4, nod=0.1, sway=0.9, mouth=0.7),
    "back off": _WALK._replace(mouth=1.0),
}
"""One for each goal. With `raised` above 0 the hands go up, and below 0 they reach forwards."""

THIGH, SHIN, UPPER_ARM, FOREARM, HIP_HEIGHT, ANKLE_HEIGHT = 0.43, 0.42, 0.29, 0.28, 0.9, 0.075
GOLD, SACK, GREEN = (0.95, 0.62, 0.05), (0.85, 0.66, 0.28), (0.01, 0.25, 0.04)

_DOLLAR = (
    (
        (0.05, 0.06),
        (0, 0.08),
        (-0.05, 0.055),
        (-0.04, 0.018),
        (0.04, -0.012),
        (0.05, -0.05),
        (0, -0.075),
        (-0.05, -0.055),
    ),
    ((0, 0.115), (0, 0.04), (0, -0.04), (0, -0.11)),
)
"""The strokes of the sign on the bag."""


class Costume(NamedTuple):
    shirt: Vec
    stripe: Vec
    trousers: Vec
    hat: Vec
    skin: Vec
    masked: bool


_NAVY, _SOOT = (0.01, 0.025, 0.13), (0.025, 0.025, 0.03)
COSTUMES = {
    "Murphy": Costume((0.03, 0.16, 0.7), (0.03, 0.16, 0.7), _NAVY, _NAVY, (0.5, 0.25, 0.13), False),
    "Sam": Costume(WHITE, (0.8, 0.03, 0.02), _SOOT, (0.8, 0.03, 0.02), (0.8, 0.48, 0.32), True),
    "Jake": Costume(WHITE, _SOOT, (0.05, 0.16, 0.05), (0.05, 0.45, 0.08), (0.74, 0.42, 0.25), True),
}


def person_figure(person: Character, *, laden: bool) -> "dg.Figure":
    figure, costume, pose = person.blank_figure(), COSTUMES[person.name], person.animation.pose
    effort, turn = min(person.motor.speed / 1.5, 1.0), math.tau * person.animation.phase
    height = HIP_HEIGHT - pose.crouch - effort * (0.045 + pose.bounce * math.cos(2 * turn + 0.6))
    trunk = Joint((-0.2 * pose.crouch, 0, height), pitch=pose.lean, yaw=-0.14 * effort * math.cos(turn))
    _add_trunk(figure, trunk, costume)
    look = pose.sway * math.sin(2.2 * person.animation.time_s)
    _add_head(figure, Joint(trunk.at(0.01, 0, 0.73), pitch=pose.lean / 2 + pose.nod, yaw=look), costume, pose.mouth)
    for side, foot in zip((1, -1), person.animation.feet(), strict=True):
        _add_leg(figure, trunk.at(0, 0.09 * side, 0), foot, costume)
        shoulder, hand = trunk.at(0, 0.21 * side, 0.48), _hand(person, side, side * effort * math.cos(turn), laden)
        elbow, wrist = bent(shoulder, trunk.at(*hand), UPPER_ARM, FOREARM, (-1.0, 0.6 * side, -0.5))
        figure.limb(shoulder, elbow, 0.068, costume.stripe, 0.055)
        figure.limb(elbow, wrist, 0.052, costume.shirt, 0.04)
        figure.ball(wrist, 0.056, costume.skin)
        if laden and side < 0:
            _add_bag(figure, Joint(wrist + np.array([0.0, -0.1, -0.5])))
    return figure


def bag_figure(place: tuple[float, float]) -> "dg.Figure":
    figure = dg.Figure((*place, 0.0))
    _add_bag(figure, Joint((0.0, 0.0, -0.02)))
    return figure


def _hand(person: Character, side: int, swing: float, laden: bool) -> Floats:
    """From the hips, in the trunk's axes."""
    raised, running = person.animation.pose.raised, min(max(person.motor.speed / 1.5 - 1.2, 0.0), 1.0)
    swinging = 0.05 + 0.1 * running + 0.25 * swing, 0.27 * side, -0.04 + running * (0.26 + 0.1 * swing)
    down = (0.1 + 0.08 * swing, -0.42, 0.12) if laden and side < 0 else swinging
    posed = (0.53, 0.12 * side, 0.42) if raised < 0 else (0.2, 0.55 * side, 0.82 if laden else 0.9)
    hand: Floats = np.multiply(down, 1 - abs(raised)) + np.multiply(posed, abs(raised))
    return hand


def _add_trunk(figure: "dg.Figure", trunk: Joint, costume: Costume) -> None:
    figure.limb(trunk.at(0, 0.05, 0), trunk.at(0, -0.05, 0), 0.13, costume.trousers)
    figure.limb(trunk.at(0, 0.16, 0.48), trunk.at(0, -0.16, 0.48), 0.08, costume.shirt)
    figure.limb(trunk.at(0, 0, 0.52), trunk.at(0, 0, 0.64), 0.055, costume.skin)
    if costume.masked:
        for index in range(5):  # Each ball shows only as a band, between its neighbours.
            colour = costume.shirt if index % 2 else costume.stripe
            figure.ball(trunk.at(0, 0, 0.14 + 0.065 * index), 0.165 + 0.004 * index, colour)
    else:
        figure.limb(trunk.at(0.01, 0, 0.19), trunk.at(0, 0, 0.38), 0.18, costume.shirt, 0.178)
        figure.ball(trunk.at(0.14, 0.085, 0.42), 0.036, GOLD)
        for z in (0.15, 0.25, 0.35):
            figure.ball(trunk.at(0.182, 0, z), 0.016, GOLD)


def _add_head(figure: "dg.Figure", head: Joint, costume: Costume, mouth: float) -> None:
    figure.limb(head.at(0, 0, 0.01), head.at(0.02, 0, -0.04), 0.132, costume.skin, 0.11)
    figure.ball(head.at(0.14, 0, -0.02), 0.028, costume.skin)
    figure.limb(head.at(0.112, 0.02, -0.085), head.at(0.112, -0.02, -0.085), 0.01 + 0.012 * mouth, (0.12, 0.01, 0.01))
    add_eyes(figure, head, (0.122, 0.05, 0.025), 0.024)
    figure.ball(head.at(-0.022, 0, 0.052), 0.134, costume.hat)
    for side in (-1, 1):
        figure.ball(head.at(0, 0.13 * side, -0.01), 0.027, costume.skin)
        if costume.masked:
            figure.limb(head.at(0.105, 0, 0.025), head.at(0.092, 0.055 * side, 0.025), 0.03, BLACK, 0.044)
            figure.limb(head.at(0.085, 0.075 * side, 0.025), head.at(0, 0.118 * side, 0.03), 0.024, BLACK)
        else:
            figure.limb(head.at(0.13, 0, -0.052), head.at(0.112, 0.05 * side, -0.066), 0.018, BLACK, 0.012)
    if costume.masked:
        figure.ball(head.at(-0.04, 0, 0.2), 0.04, costume.hat)
        return
    figure.limb(head.at(-0.01, 0, 0.09), head.at(-0.01, 0, 0.17), 0.128, costume.hat, 0.1)
    figure.ball(head.at(0.095, 0, 0.145), 0.03, GOLD)
    for x, y in ((0.11, 0.075), (0.135, 0.07), (0.16, 0.055)):  # The helmet's peak.
        figure.limb(head.at(x, y, 0.095 - 0.15 * x), head.at(x, -y, 0.095 - 0.15 * x), 0.017, BLACK)


def _add_leg(figure: "dg.Figure", hip: Floats, foot: Vec, costume: Costume) -> None:
    knee, ankle = bent(hip, np.add(foot, (0, 0, ANKLE_HEIGHT)), THIGH, SHIN, (1.0, 0.0, 0.0))
    shoe = Joint(ankle, pitch=3.0 * foot[2])
    figure.limb(hip, knee, 0.095, costume.trousers, 0.07)
    figure.limb(knee, ankle, 0.068, costume.trousers, 0.05)
    figure.limb(shoe.at(-0.015, 0, -0.015), shoe.at(0.15, 0, -0.025), 0.06, (0.1, 0.04, 0.015), 0.05)


def _add_bag(figure: "dg.Figure", base: Joint) -> None:
    figure.limb(base.at(0, 0, 0.22), base.at(0, 0, 0.44), 0.22, SACK, 0.055)
    figure.ball(base.at(0, 0, 0.485), 0.056, (0.4, 0.05, 0.02))
    for turn in range(4):
        face = Joint(base.at(0, 0, 0), yaw=turn * math.pi / 2)
        figure.limb(face.at(0, 0, 0.5), face.at(0.05, 0.04, 0.59), 0.025, SACK, 0.04)
        for stroke in _DOLLAR:
            points = [face.at(math.sqrt(0.219**2 - y * y - z * z), y, 0.22 + z) for y, z in stroke]
            for start, end in itertools.pairwise(points):
                figure.limb(start, end, 0.014, GREEN)
