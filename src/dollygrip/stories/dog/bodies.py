"""What the animals look like, and their animations. Lengths are in metres, with x ahead and y to the left."""

import math

import numpy as np

import dollygrip as dg
from dollygrip.model.arrays import Floats, Vec
from dollygrip.render.figures import bent
from dollygrip.stories.animation import Clip
from dollygrip.stories.character import Character
from dollygrip.stories.joints import BLACK, WHITE, Joint, add_eyes, glance

DOG_HEIGHT, RABBIT_HEIGHT = 0.95, 0.6

DOG_FEET = ((0.27, 0.1), (0.27, -0.1), (-0.29, 0.11), (-0.29, -0.11))
RABBIT_FEET = ((0.13, 0.055), (0.13, -0.055), (-0.09, 0.11), (-0.09, -0.11))

WALK = Clip(cadence=0.6, planted=0.62, third_foot=0.75, fourth_foot=0.25, bounce=0.008, sway=0.3, raised=0.6)
TROT = Clip(0.45, 0.45, 0.1, 0.5, 0.5, 0.0, bounce=0.015, crouch=0.04, lean=0.14, nod=1.15, sway=0.2, raised=1.0)
RUN = Clip(0.33, 0.3, 0.17, 0.12, 0.62, 0.5, bounce=0.045, crouch=0.03, nod=0.25, mouth=0.8, raised=0.1)
SNIFF_GROUND = WALK._replace(crouch=0.06, lean=0.26, nod=1.35, sway=0.45, raised=1.0)
SNIFF_AIR = WALK._replace(lean=-0.08, nod=-0.5, sway=0.3, raised=0.9)
PANT = WALK._replace(crouch=0.15, lean=-0.55, nod=0.05, sway=0.08, mouth=1.0, raised=-0.2)

HOP = Clip(0.6, 0.4, 0.1, 0.04, 0.4, 0.42, bounce=0.05, raised=0.7)
BOLT = Clip(0.42, 0.3, 0.14, 0.06, 0.45, 0.47, bounce=0.07, mouth=1.0, raised=-0.3)
NIBBLE = HOP._replace(lean=0.12, nod=0.7, sway=0.15, raised=1.0)

TAN, BROWN, CREAM = (0.62, 0.24, 0.05), (0.14, 0.05, 0.02), (0.9, 0.82, 0.66)
FUR, PINK, COLLAR, GOLD = (0.88, 0.86, 0.84), (0.92, 0.3, 0.38), (0.02, 0.2, 0.8), (0.95, 0.65, 0.05)


def dog_figure(dog: Character, rabbit: Character) -> "dg.Figure":
    figure, pose, time_s = dog.blank_figure(), dog.animation.pose, dog.animation.time_s
    trunk, breath = _trunk(dog, 0.5), 0.006 * pose.mouth * math.sin(16 * time_s)
    figure.limb(trunk.at(-0.26, 0, 0.02), trunk.at(0.17, 0, 0), 0.125, TAN, 0.16 + breath)
    figure.limb(trunk.at(-0.2, 0, 0.055), trunk.at(0.06, 0, 0.05), 0.106, BROWN, 0.118)
    figure.ball(trunk.at(0.23, 0, -0.02), 0.13 + breath, CREAM)
    for (x, y), foot in zip(DOG_FEET, dog.animation.feet(), strict=True):
        hip = trunk.at(0.85 * x, y, -0.03)
        _add_leg(figure, hip, np.add(foot, (0, 0, 0.04)), (0.26, 0.075 if x > 0 else 0.095, 0.04), (TAN, CREAM))
    wag = math.sin(13 * time_s) * (0.2 + 0.4 * abs(pose.raised))
    tail = Joint(trunk.at(-0.35, 0, 0.08), pitch=0.2 + 0.8 * pose.raised, yaw=wag)
    figure.limb(tail.at(0, 0, 0), tail.at(-0.16, 0, 0), 0.036, TAN, 0.032)
    figure.limb(tail.at(-0.16, 0, 0), tail.at(-0.27, 0, 0.06), 0.032, CREAM, 0.018)
    look = glance(dog.motor, rabbit.motor.place, 0.6) * pose.mouth + pose.sway * math.sin(3.5 * time_s)
    neck = Joint(trunk.at(0.26, 0, 0.05), pitch=1.15 * pose.nod - 0.95, yaw=look / 2)
    figure.limb(neck.at(0, 0, 0), neck.at(0.22, 0, 0), 0.105, TAN, 0.085)
    figure.limb(neck.at(0.11, 0, 0), neck.at(0.115, 0, 0), 0.108, COLLAR)
    figure.ball(neck.at(0.1, 0, -0.12), 0.024, GOLD)
    _add_dog_head(figure, Joint(neck.at(0.27, 0, 0), pitch=0.75 * pose.nod, yaw=look), dog)
    return figure


def _add_dog_head(figure: "dg.Figure", head: Joint, dog: Character) -> None:
    pose, time_s = dog.animation.pose, dog.animation.time_s
    figure.ball(head.at(0, 0, 0), 0.125, TAN)
    figure.limb(head.at(0.07, 0, -0.025), head.at(0.19, 0, -0.03), 0.075, CREAM, 0.058)
    figure.limb(head.at(0.045, 0, 0.09), head.at(0.1, 0, 0.02), 0.028, CREAM, 0.03)
    figure.ball(head.at(0.24, 0, 0.0), 0.03 + 0.003 * math.sin(25 * time_s), BLACK)
    gape = pose.mouth * (0.06 + 0.012 * math.sin(16 * time_s))
    figure.limb(head.at(0.04, 0, -0.07), head.at(0.17, 0, -0.07 - gape), 0.048, CREAM, 0.032)
    figure.limb(head.at(0.1, 0, -0.05), head.at(0.15 + gape, 0.5 * gape, -0.05 - 1.3 * gape), 0.02, PINK, 0.028)
    add_eyes(figure, head, (0.088, 0.058, 0.05), 0.034)
    flying = min(dog.motor.speed / 5, 1.0)
    flap = flying * (0.09 + 0.05 * math.sin(math.tau * dog.animation.phase))
    for side in (-1, 1):
        tip = head.at(-0.03 - 0.13 * flying, side * (0.145 + flap / 3), flap - 0.07)
        figure.limb(head.at(-0.02, 0.1 * side, 0.075), tip, 0.036, BROWN, 0.052)


def rabbit_figure(rabbit: Character, dog: Character) -> "dg.Figure":
    figure, pose, time_s = rabbit.blank_figure(), rabbit.animation.pose, rabbit.animation.time_s
    trunk = _trunk(rabbit, 0.19)
    figure.limb(trunk.at(-0.08, 0, 0), trunk.at(0.08, 0, 0.025), 0.135, FUR, 0.105)
    figure.ball(trunk.at(-0.225, 0, 0.06), 0.058, WHITE)
    for (x, y), foot in zip(RABBIT_FEET, rabbit.animation.feet(), strict=True):
        sizes = (0.13, 0.04, 0.026) if x > 0 else (0.14, 0.075, 0.034)
        _add_leg(figure, trunk.at(x, 0.8 * y, -0.02), np.add(foot, (0, 0, 0.028)), sizes, (FUR, FUR))
    over_shoulder = glance(rabbit.motor, dog.motor.place, 1.1) * max(math.sin(2.2 * time_s), 0.0) ** 2
    look = pose.mouth * over_shoulder + pose.sway * math.sin(5 * time_s)
    head = Joint(trunk.at(0.17 + 0.08 * pose.nod, 0, 0.15 - 0.19 * pose.nod), pitch=0.6 * pose.nod, yaw=look)
    figure.limb(head.at(0, 0, 0), head.at(0.055, 0, -0.025), 0.098, FUR, 0.066)
    figure.ball(head.at(0.117, 0, -0.005 + 0.003 * math.sin(22 * time_s)), 0.016, PINK)
    figure.ball(head.at(0.088, 0, -0.058), 0.016 + 0.012 * pose.mouth, BROWN)
    add_eyes(figure, head, (0.058, 0.052, 0.035), 0.027 + 0.009 * pose.mouth)
    flop = min(rabbit.motor.speed / 8, 0.25) * math.cos(math.tau * rabbit.animation.phase)
    for side in (-1, 1):
        figure.limb(head.at(0.108, 0.008 * side, -0.042), head.at(0.11, 0.008 * side, -0.064), 0.009, WHITE)
        ear = Joint(head.at(-0.025, 0.04 * side, 0.07), pitch=0.75 * (pose.raised - 1) + flop, yaw=look)
        root, widest, tip = ear.at(0, 0, 0), ear.at(0, 0.03 * side, 0.14), ear.at(0, 0.045 * side, 0.21)
        figure.limb(root, widest, 0.02, FUR, 0.036)
        figure.limb(widest, tip, 0.036, FUR, 0.02)
        figure.limb(ear.at(0.014, 0.012 * side, 0.05), ear.at(0.018, 0.034 * side, 0.15), 0.014, PINK, 0.023)
    return figure


def _trunk(animal: Character, height: float) -> Joint:
    """It rises and rocks once in each cycle of the feet."""
    pose, turn = animal.animation.pose, math.tau * animal.animation.phase
    bounce = pose.bounce * min(animal.motor.speed / 1.2, 1.0)
    rise = bounce * (0.3 + math.sin(turn))
    return Joint((0, 0, height - pose.crouch + rise), pitch=pose.lean - 2.5 * bounce * math.cos(turn))


def _add_leg(
    figure: "dg.Figure", hip: Floats, foot: Floats, sizes: tuple[float, float, float], colours: tuple[Vec, Vec]
) -> None:
    """`sizes` are the length of each bone and the radii at the top and the bottom. Elbows point back, knees forward."""
    bone, thick, thin = sizes
    knee, ankle = bent(hip, foot, bone, bone, (-hip[0], 0.0, 0.0))
    figure.limb(hip, knee, thick, colours[0], 1.15 * thin)
    figure.limb(knee, ankle, 1.1 * thin, colours[1], 0.85 * thin)
    figure.limb(ankle, ankle + np.array([1.2 * thin, 0, 0]), thin, colours[1], 1.05 * thin)
