"""The camera's plan for the next second: a uniform cubic B-spline, as rows of control points.

The first three rows hold the position, velocity and acceleration that it has now, so no change of plan can jolt it.
Knot `k` is `k` steps from now, and lies near row `k + 1`.
"""

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import ZERO, add, lerp, limited, moved, row, scaled, set_row, sub
from dollygrip.model.arrays import Floats, Vec

STEP_S = 0.125
STEPS = 8
FIXED_ROWS = 3
ROWS = STEPS + FIXED_ROWS


@kernel
def at_knot(plan: Floats, knot: int) -> Vec:
    return moved(row(plan, knot + 1), acceleration_at(plan, knot), STEP_S**2 / 6.0)


@kernel
def velocity_at(plan: Floats, knot: int) -> Vec:
    return scaled(sub(row(plan, knot + 2), row(plan, knot)), 0.5 / STEP_S)


@kernel
def acceleration_at(plan: Floats, knot: int) -> Vec:
    middle = row(plan, knot + 1)
    return scaled(add(sub(row(plan, knot), middle), sub(row(plan, knot + 2), middle)), 1.0 / STEP_S**2)


@kernel
def state_at(plan: Floats, time_s: float) -> tuple[Vec, Vec, Vec]:
    """Position, velocity and acceleration. Beyond its end, a plan coasts."""
    knot = min(int(time_s / STEP_S), STEPS)
    since = time_s - knot * STEP_S
    start, velocity, first = at_knot(plan, knot), velocity_at(plan, knot), acceleration_at(plan, knot)
    if knot == STEPS:
        return moved(start, velocity, since), velocity, ZERO
    last = lerp(first, acceleration_at(plan, knot + 1), since / STEP_S)
    position = moved(moved(start, velocity, since), lerp(first, last, 1.0 / 3.0), since * since / 2.0)
    return position, moved(velocity, add(first, last), since / 2.0), last


@kernel
def set_start(plan: Floats, position: Vec, velocity: Vec, acceleration: Vec) -> None:
    middle = moved(position, acceleration, -(STEP_S**2) / 6.0)
    bent = moved(middle, acceleration, STEP_S**2 / 2.0)
    set_row(plan, 0, moved(bent, velocity, -STEP_S))
    set_row(plan, 1, middle)
    set_row(plan, 2, moved(bent, velocity, STEP_S))


@kernel
def restart(plan: Floats, position: Vec, velocity: Vec, whole: bool) -> None:
    """Makes the start of a plan, or the whole of it, coast from a position."""
    for index in range(ROWS if whole else FIXED_ROWS):
        set_row(plan, index, moved(position, velocity, (index - 1) * STEP_S))


@kernel
def soften(plan: Floats, hardest: float) -> None:
    """Cuts back any acceleration that is harder than `hardest`. It is greatest at a knot."""
    for knot in range(1, STEPS + 1):
        acceleration = acceleration_at(plan, knot)
        set_row(
            plan, knot + 2, moved(row(plan, knot + 2), sub(limited(acceleration, hardest), acceleration), STEP_S**2)
        )


@kernel
def for_row(points: Floats, index: int) -> Vec:
    """Of points at the knots, the one that lies near a row. The last row is a step beyond the last knot."""
    return row(points, index - 1) if index <= STEPS + 1 else lerp(row(points, STEPS - 1), row(points, STEPS), 2.0)


@kernel
def advance(plan: Floats, dt: float, later: Floats) -> None:
    """Fills `later` with as nearly the same curve as it can hold, starting `dt` along it."""
    for index in range(FIXED_ROWS, ROWS):
        position, _, acceleration = state_at(plan, dt + (index - 1) * STEP_S)
        set_row(later, index, moved(position, acceleration, -(STEP_S**2) / 6.0))
    position, velocity, acceleration = state_at(plan, dt)
    set_start(later, position, velocity, acceleration)


@kernel
def copy_plan(plan: Floats, copy: Floats) -> None:
    for index in range(ROWS):
        set_row(copy, index, row(plan, index))
