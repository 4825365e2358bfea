"""A camera on a tripod."""

from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike

from dollygrip.geometry.rotations import looking_along
from dollygrip.geometry.vectors import sub
from dollygrip.model.arrays import as_vec
from dollygrip.rigs.stages.stage import Pose, Stage, Tick


@dataclass(eq=False)
class Fixed(Stage):
    """Stands at `position` and faces the focus. Put a `Composer` after it to pan as an operator would."""

    position: ArrayLike
    _: KW_ONLY
    look_at: ArrayLike | None = None
    """A point to face in place of the subject."""

    def check(self) -> None:
        as_vec("Fixed: position", self.position)
        if self.look_at is not None:
            as_vec("Fixed: look_at", self.look_at)

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        position = as_vec("Fixed: position", self.position)
        focus = pose.focus if self.look_at is None else as_vec("Fixed: look_at", self.look_at)
        return Pose(position, looking_along(sub(focus, position)), pose.lens, focus)
