"""The camera's goals: two-shots and points of view, all on one side of the eye-line (Resner, 3.9)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import dollygrip as dg
from dollygrip.rigs.stages.stage import Tick
from dollygrip.stories.dog.animals import Dog, Rabbit
from dollygrip.stories.ground import bearing

TOGETHER, APART = 7.0, 9.5
"""Metres between the animals. Below the first they get two-shots, and above the second a shot each."""

NEAR, NOSE = 1.4, 0.25
"""Metres: the gap at which a two-shot is most side-on, and how far a nose stands out."""

RISE = 0.33

EYE_HEIGHT = 0.55
"""The dog runs with its head low, so both look under the barriers."""

OWN_EYES = 2.6, 7.0
"""The gaps at which a point of view is offered."""

FOV_Y_DEG, EYES_FOV_Y_DEG = 27.0, 32.0

CHASE_SHOT_S, CALM_SHOT_S = 2.8, 4.0

NEWS_S, RACK_AFTER_S = 1.5, 1.3
"""An animal matters most for this long after it changes its mind. Else a two-shot pulls to the far one after this."""

LAST_RESORT = 0.01

BOTH = "dog", "rabbit"


@dataclass(kw_only=True, eq=False)
class EyeLine(dg.Orbit):
    """Looks `turn_deg` to the left of the way from the dog to the rabbit. From 0 to 180, it is on that line's right."""

    turn_deg: float
    tilt_deg: float
    opening_deg: float = 0.0
    """Added to the turn as the animals close to `NEAR`, and a share of it to the tilt, or one would hide the other."""

    def apply(self, pose: dg.Pose, tick: Tick) -> dg.Pose:
        x, y, _ = (tick.subjects["rabbit"].position - tick.subjects["dog"].position).tolist()
        closeness = NEAR / max(math.hypot(x, y), NEAR)
        self.heading_deg = math.degrees(math.atan2(y, x)) + self.turn_deg + self.opening_deg * closeness
        self.pitch_deg = self.tilt_deg + RISE * abs(self.opening_deg) * closeness**2
        return super().apply(pose, tick)


@dataclass(eq=False)
class Nose(dg.Stage):
    """Moves a point of view out to the tip of the nose, so that its owner is never in the way."""

    def apply(self, pose: dg.Pose, tick: Tick) -> dg.Pose:
        assert tick.subject is not None
        share = (tick.subject.radius + NOSE) / math.dist(pose.position, pose.focus)
        x, y, z = (eye + share * (focus - eye) for eye, focus in zip(pose.position, pose.focus, strict=True))
        return pose._replace(position=(x, y, z))


class Shots:
    """Keeps one goal posted, which changes as the hunt goes. `lens_for` gives the lens for a wished field of view."""

    def __init__(
        self, director: "dg.Director", dog: Dog, rabbit: Rabbit, lens_for: "Callable[[float], dg.Lens]"
    ) -> None:
        self._director, self._dog, self._rabbit, self._lens_for = director, dog, rabbit, lens_for
        self._together, self._shot_s = False, 0.0
        self._posted: list[dg.Setup] = []
        self._two_shots = [
            self._tracking("two-shot past the rabbit", BOTH[::-1], 171.0, 6.0, -40.0),
            self._tracking("two-shot past the dog", BOTH, 6.0, 8.0, 66.0),
        ]
        self._own_eyes = [self._eyes(*BOTH), self._eyes(*BOTH[::-1])]
        self._of_dog = [self._tracking("the dog", ("dog",), *angles) for angles in ((135.0, 9.0), (60.0, 14.0))]
        self._of_rabbit = self._tracking("the rabbit", ("rabbit",), 95.0, 6.5)

    def post(self) -> None:
        gap, state = self._dog.distance_to(self._rabbit), self._dog.state
        self._together = gap < (APART if self._together else TOGETHER) and state != "rest"
        if self._director.setup and self._has_strayed():
            setups = [self._director.setup]
        elif not self._together:
            setups = self._of_dog if state.startswith(("sniff", "rest")) else [*self._of_dog, self._of_rabbit]
        elif state == "chase" and OWN_EYES[0] < gap < OWN_EYES[1]:
            setups = [*self._two_shots, *self._own_eyes]
        else:
            setups = self._two_shots
        if setups != self._posted:
            self._posted, self._director.max_shot_s = setups, CHASE_SHOT_S if self._together else CALM_SHOT_S
            # The shot on screen stays as a last resort, so that it is left by a good cut and never by a blend.
            showing = self._director.setup
            fading = [replace(showing, preference=LAST_RESORT)] if showing and showing not in setups else []
            self._director.post("hunt", [*setups, *fading])

    def who_matters(self, dt: float, camera: "dg.Camera") -> str:
        self._shot_s = 0.0 if camera.cut_reason else self._shot_s + dt
        for animal in sorted((self._dog, self._rabbit), key=lambda each: each.state_s):
            if animal.state_s < NEWS_S and animal.name in camera.subjects:
                return animal.name
        return camera.subjects[-1 if self._shot_s > RACK_AFTER_S else 0]

    def _has_strayed(self) -> bool:
        """Whether the action has carried the line past the camera. The shot must then last until it is back."""
        if self._director.camera is None or self._director.rides:
            return False
        (x, y, _), dog, rabbit = (
            self._director.camera.position.tolist(),
            self._dog.motor.place,
            self._rabbit.motor.place,
        )
        return math.sin(bearing(dog, (x, y)) - bearing(dog, rabbit)) > 0.0

    def _tracking(
        self, name: str, animals: tuple[str, ...], turn_deg: float, tilt_deg: float, opening_deg: float = 0.0
    ) -> "dg.Setup":
        swing = EyeLine(
            turn_deg=turn_deg,
            tilt_deg=tilt_deg,
            opening_deg=opening_deg,
            swing_lag_s=0.35,
            recentre_after_s=0.0,
            tethered=False,
        )
        fit = dg.Group(animals, fill=0.76 if animals[1:] else 0.52, lag_s=0.08)
        aim = dg.Composer(dead_zone=(0.0, 0.0), lag_s=0.1)
        rig = dg.Stack(self._director.roadmap, animals[0], swing, fit, aim, lens=self._lens_for(FOV_Y_DEG))
        return dg.Setup(name, rig, subjects=animals)

    def _eyes(self, animal: str, other: str) -> "dg.Setup":
        lens = self._lens_for(EYES_FOV_Y_DEG)
        rig = dg.FirstPerson(
            self._director.roadmap, animal, Nose(), lens=lens, height=EYE_HEIGHT, swing_lag_s=0.15, smoothing_s=0.06
        )
        return dg.Setup(f"the {animal}'s view", rig, subjects=(other,), preference=1.1)
