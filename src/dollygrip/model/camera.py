"""One frame's camera."""

from dataclasses import dataclass, field

from dollygrip.model.arrays import Floats
from dollygrip.model.lens import Lens


@dataclass(frozen=True, slots=True, eq=False)
class Camera:
    """A pose and a lens. The camera looks along its own -Z, with +Y up."""

    position: Floats
    rotation_xyzw: Floats
    lens: Lens = field(default_factory=Lens)
    shot: int = 0
    """Rises at each cut."""
    cut_reason: str = ""
    """On the first frame after a cut, why it was made."""
    subjects: tuple[str, ...] = ()
    """Whom the shot is of, where that is not everyone."""
