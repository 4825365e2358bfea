"""A score as a picture: each measure against time, with its limit, the faults and the cuts."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from dollygrip.framing import limits
from dollygrip.model.arrays import Floats
from dollygrip.model.store import PathLike
from dollygrip.render.clips import save_picture
from dollygrip.render.lettering import BAD, FAINT, GOOD, INK, PAPER, font, round_below, unaccented
from dollygrip.report.faults import KINDS
from dollygrip.report.score import Score

FINE = 2
"""The picture is drawn this many times larger, then reduced, which smooths its lines. Sizes here are as drawn."""

LEFT, RIGHT, WIDTH = 400, 2360, 2400
TOP, LANE, STRIP, GAP, FOOT = 120, 130, 34, 30, 70
LINE, LANE_GROUND = (40, 110, 230), (238, 237, 232)
MOST_SUBJECTS = 8


class _Lane(NamedTuple):
    name: str
    values: Floats
    top: float
    limit: float | None = None
    colour: tuple[int, int, int] = LINE


def save_timeline(path: PathLike, score: Score) -> None:
    """Draws the timeline of a score to a picture file."""
    lanes, times = _lanes(score), score.track.times
    kinds = [kind for kind in KINDS if any(fault.kind == kind for fault in score.faults)]
    first_lane = TOP + len(kinds) * STRIP + GAP
    bottom = first_lane + len(lanes) * (LANE + GAP) - GAP
    picture = Image.new("RGB", (WIDTH, bottom + FOOT), PAPER)
    pen = ImageDraw.Draw(picture)

    def x_of(time_s: Floats | float) -> Floats:
        return LEFT + (RIGHT - LEFT) * (np.asarray(time_s) - times[0]) / (np.ptp(times) or 1.0)

    headline, verdict = score.summary().splitlines()[:2]
    pen.text((30, 20), unaccented(headline), INK, font(32))
    pen.text((30, 64), verdict, GOOD if score.passed else BAD, font(32))
    for row, kind in enumerate(kinds):
        y = TOP + row * STRIP
        pen.text((30, y + STRIP / 2), kind, BAD, font(26), "lm")
        pen.rectangle((LEFT, y + 3, RIGHT, y + STRIP - 3), LANE_GROUND)
        for fault in (fault for fault in score.faults if fault.kind == kind):
            pen.rectangle((float(x_of(fault.start_s)) - 2, y + 3, float(x_of(fault.end_s)) + 2, y + STRIP - 3), BAD)
    for row, lane in enumerate(lanes):
        _draw_lane(pen, lane, x_of(times), first_lane + row * (LANE + GAP))
    for x in x_of(times[score.track.cuts]).tolist():
        pen.line((x, first_lane - GAP / 2, x, bottom), INK, 2)
    step = round_below((np.ptp(times) or 1.0) / 6)
    for tick in step * np.arange(math.ceil(times[0] / step), math.floor(times[-1] / step + 1e-9) + 1):
        x = float(x_of(tick))
        pen.line((x, bottom, x, bottom + 12), INK, 2)
        pen.text((x, bottom + 18), f"{tick:.12g} s", INK, font(26), "ma")
    save_picture(path, picture.reduce(FINE))


def _lanes(score: Score) -> list[_Lane]:
    """The typeface has no superscripts."""
    speed, acceleration, jerk, turn_rate, _ = score.movement
    jolt = limits.JOLT_ACCELERATION * score.scale
    lanes = [_Lane("clearance, m", score.clearance, 10 * score.camera_radius, score.camera_radius)]
    for name, framing in list(score.subjects.items())[:MOST_SUBJECTS]:
        short = unaccented(name)[:12]
        lanes.append(_Lane(f"{short}: visible, %", 100 * framing.visible, 100, colour=GOOD))
        lanes.append(_Lane(f"{short}: size, %", 100 * framing.size, min(_top(100 * framing.size), 300), colour=GOOD))
    return [
        *lanes,
        _Lane("speed, m/s", speed, _top(speed)),
        _Lane("acceleration, m/s/s", acceleration, 1.5 * jolt, jolt),
        _Lane("jerk, m/s/s/s", jerk, _top(jerk)),
        _Lane("turn rate, deg/s", turn_rate, 1.5 * limits.JOLT_TURN_RATE_DEG, limits.JOLT_TURN_RATE_DEG),
    ]


def _top(values: Floats) -> float:
    """A round number above all but the worst spikes, which would flatten the rest."""
    return round_below(2.5 * max(float(np.percentile(values, 99)), 0.01))


def _draw_lane(pen: ImageDraw.ImageDraw, lane: _Lane, xs: Floats, top: int) -> None:
    pen.rectangle((LEFT, top, RIGHT, top + LANE), LANE_GROUND)
    pen.text((30, top + LANE / 2), lane.name, INK, font(26), "lm")
    pen.text((LEFT - 10, top), f"{lane.top:,.5g}", FAINT, font(22), "rt")
    pen.text((LEFT - 10, top + LANE), "0", FAINT, font(22), "rs")
    if lane.limit is not None:
        y = top + LANE * (1 - lane.limit / lane.top)
        for x in range(LEFT, RIGHT, 20):
            pen.line((x, y, x + 10, y), BAD, 2)
    # Each column keeps its lowest and highest value, so that no spike is lost on a long take.
    columns, firsts = np.unique(np.rint(xs), return_index=True)
    ys = top + LANE * (1 - (lane.values / lane.top).clip(0, 1))
    points = np.column_stack([columns, np.minimum.reduceat(ys, firsts), columns, np.maximum.reduceat(ys, firsts)])
    pen.line(points.ravel().tolist(), lane.colour, 3)
