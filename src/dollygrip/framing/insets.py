"""Where insets go: along the edges of the main view, over no subject and no other inset."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dollygrip.framing.body import HEIGHT, RADIUS, body_point
from dollygrip.framing.projection import View, project
from dollygrip.geometry.kernel import kernel
from dollygrip.model.arrays import Floats
from dollygrip.model.errors import BadInput, suggestion

MOST_INSETS = {"low": 0, "medium": 1, "high": 3}
"""At once, by the information setting."""

SIZES = (0.3, 0.24, 0.18)
"""Of the screen's width and height, largest first. An inset has the shape of the main view."""

BORDER = 0.02


class Box(NamedTuple):
    """In shares of the screen, from its top left corner."""

    left: float
    top: float
    width: float
    height: float

    def meets(self, other: "Box", gap: float = 0.0) -> bool:
        across = self.left - gap < other.left + other.width and other.left - gap < self.left + self.width
        return across and self.top - gap < other.top + other.height and other.top - gap < self.top + self.height


SLOTS = [
    Box(BORDER + x * (1 - size - 2 * BORDER), BORDER + y * (1 - size - 2 * BORDER), size, size)
    for size in SIZES
    for x, y in ((1, 0), (0, 0), (1, 1), (0, 1), (1, 0.5), (0, 0.5), (0.5, 0), (0.5, 1))
]


def most_insets(information: str) -> int:
    if information not in MOST_INSETS:
        raise BadInput(f'there is no information setting "{information}"; {suggestion(str(information), MOST_INSETS)}')
    return MOST_INSETS[information]


def subject_boxes(view: View, bodies: Floats) -> list[Box]:
    """What each subject in front of the camera takes of the screen."""
    boxes = (Box(*_box(view, bodies, index)) for index in range(len(bodies)))
    return [box for box in boxes if box.width > 0.0]


def free_slot(subjects: Sequence[Box], insets: Iterable[Box], gap: float = BORDER) -> Box | None:
    """The largest slot that is `gap` clear of the subjects, corners first."""
    free = (slot for slot in SLOTS if not any(slot.meets(each, gap) for each in subjects))
    taken = list(insets)
    return next((slot for slot in free if not any(map(slot.meets, taken))), None)


@kernel
def _box(view: View, bodies: Floats, index: int) -> tuple[float, float, float, float]:
    left = top = 1e9
    right = bottom = -1e9
    radius = bodies[index, RADIUS]
    # The body is within its radius of its axis, so the corners of a square post round it bound its picture.
    for corner in range(8):
        x, y, z = body_point(bodies, index, float(corner // 4))
        point = x + radius * (corner % 2 * 2 - 1), y + radius * (corner // 2 % 2 * 2 - 1), z
        across, up, depth = project(view, point)
        if depth > 1e-3 * bodies[index, HEIGHT]:
            left, right = min(left, (1.0 + across) / 2), max(right, (1.0 + across) / 2)
            top, bottom = min(top, (1.0 - up) / 2), max(bottom, (1.0 - up) / 2)
    return left, top, right - left, bottom - top
