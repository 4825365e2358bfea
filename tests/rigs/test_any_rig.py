"""Random levels, walks, time steps and stacks. Whatever else happens, the promise holds."""

import functools

import naive
import numpy as np
from driving import RADIUS, baked_soup, least_clearance, peak_acceleration, run
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.geometry.primitives import box
from dollygrip.rigs.stack import Stack
from dollygrip.rigs.stages.arm import Arm
from dollygrip.rigs.stages.auto_focus import AutoFocus
from dollygrip.rigs.stages.composer import Composer
from dollygrip.rigs.stages.confine import Confine
from dollygrip.rigs.stages.eyes import Eyes
from dollygrip.rigs.stages.fixed import Fixed
from dollygrip.rigs.stages.group import Group
from dollygrip.rigs.stages.handheld import HandHeld
from dollygrip.rigs.stages.orbit import Orbit
from dollygrip.rigs.stages.physical import Physical
from dollygrip.rigs.stages.rail import Rail
from dollygrip.rigs.stages.shake import Shake
from dollygrip.rigs.stages.shoulder import Shoulder
from dollygrip.rigs.stages.zoom import Zoom
from dollygrip.rigs.travel import Travel

PADDLE = box((-1.5, -0.03, -1), (1.5, 0.03, 1))

STAGES = [
    lambda random: Orbit(distance=random.choice([0, 1, 6]), pitch_deg=random.choice([-90, 0, 30, 90])),
    lambda random: Orbit(lag_s=0, swing_lag_s=0, max_swing_deg=1000),
    lambda random: Eyes(smoothing_s=random.choice([0, 0.2])),
    lambda random: Fixed(random.uniform(-4, 4, 3)),
    lambda random: Rail(random.uniform(-4, 4, (4, 3)), speed=random.choice([None, 9])),
    lambda random: Arm(),
    lambda random: Shoulder(),
    lambda random: Physical(),
    lambda random: Composer(screen=random.uniform(-1, 1, 2), look_ahead_s=1),
    lambda random: Group(by=random.choice(["dolly", "zoom"])),
    lambda random: Confine(random.uniform(-4, 4, (6, 3))),
    lambda random: HandHeld(sway=0.5),
    lambda random: Shake(sway=0.3),
    lambda random: AutoFocus(),
    lambda random: Zoom(fov_y_deg=150),
]


@functools.cache
def soup(seed):
    """Half of them have a mover."""
    roadmap = baked_soup(seed)
    if seed % 2:
        roadmap.world.add_mover("paddle", *PADDLE)
    return roadmap


def random_rig(roadmap, random):
    stages = [STAGES[index](random) for index in random.integers(len(STAGES), size=random.integers(5))]
    return Stack.on(dg.Follow(roadmap, "hero"), *stages) if random.random() < 0.2 else Stack(roadmap, "hero", *stages)


@settings(max_examples=120)
@given(st.integers(0, 3), st.integers(0, 2**32))
def test_no_camera_is_ever_in_a_wall_or_nan(level, seed):
    roadmap, random = soup(level), np.random.default_rng(seed)
    times = np.cumsum(random.choice([1e-4, 1 / 240, 1 / 60, 1 / 24, 2], 120, p=[0.03, 0.1, 0.5, 0.36, 0.01]))
    keys = np.linspace(0, times[-1], random.integers(2, 9))
    walks = {name: random.uniform(-4, 4, (3, len(keys))) for name in ("hero", "other")}
    rig = first = random_rig(roadmap, random)
    if random.random() < 0.6:
        rig = Travel(first)

    def subjects(t):
        here = {name: dg.Subject([np.interp(t, keys, axis) for axis in walk]) for name, walk in walks.items()}
        return here if t % 1 < 0.7 else {"hero": here["hero"]}

    def meddle(t):
        if roadmap.world.movers:
            roadmap.world.place("paddle", (2 * np.sin(t), 0, 0), Rotation.from_rotvec((0, 0, 2 * t)).as_quat())
        if random.random() < 0.02:
            for stage in first.stages:
                getattr(stage, "turn", getattr(stage, "kick", abs))(random.uniform(0, 200))
            if isinstance(rig, Travel):
                rig.switch(random_rig(roadmap, random), seconds=random.choice([None, 0, 0.3, 2]))

    track = run(rig, subjects, times=times, each=meddle)  # A track refuses NaN.
    assert least_clearance(roadmap.world, track, 0.05) >= RADIUS * (1 - 1e-5)
    assert peak_acceleration(track) <= 40
    assert sorted(track.cut_reasons) == track.cuts
    if roadmap.world.movers:
        turned_back = Rotation.from_rotvec(np.outer(-2 * times, (0, 0, 1)))
        beside = turned_back.apply(track.positions - np.outer(2 * np.sin(times), (1, 0, 0)))
        assert naive.clearance(dg.World(*PADDLE), beside).min() >= RADIUS * (1 - 1e-5)
