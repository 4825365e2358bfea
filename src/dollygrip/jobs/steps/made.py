"""What a command or a job made."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dollygrip.model.motion import Motion
    from dollygrip.model.track import Track
    from dollygrip.report.score import Score
    from dollygrip.roadmap.roadmap import Roadmap


@dataclass
class Made:
    roadmap: "Roadmap"
    track: "Track"
    motions: "Mapping[str, Motion]" = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    """For a batch's manifest: plain values, with points in the level file's coordinates."""

    @functools.cached_property
    def score(self) -> "Score":
        from dollygrip.report.score import score

        return score(self.roadmap.world, self.track, self.motions, camera_radius=self.roadmap.camera_radius)
