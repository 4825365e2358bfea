"""What a user may ask of the rig that plays moves."""

import math
from dataclasses import dataclass

from dollygrip.framing.rules import MIN_SHOT_S
from dollygrip.model.errors import BadInput
from dollygrip.moves.thick_path import TICK_S, Tolerance

_MOST = {"thickness": 100.0, "visibility": 1.0, "longest_occlusion_s": 10.0, "seed": 2**53}


@dataclass(frozen=True)
class Settings:
    """See `MovePlayer`."""

    thickness: float
    visibility: float
    longest_occlusion_s: float
    seed: int

    def __post_init__(self) -> None:
        for name, most in _MOST.items():
            if not 0 <= getattr(self, name) <= most:
                raise BadInput(f"{name} must be from 0 to {most:g}, not {getattr(self, name)}")

    def tolerance(self, hidden_s: float = 0.0) -> Tolerance:
        """For subjects who have been hidden that long already."""
        seconds = self.longest_occlusion_s, (1.0 - self.visibility) * MIN_SHOT_S, hidden_s
        return Tolerance(*(math.floor(each / TICK_S + 1e-6) for each in seconds))
