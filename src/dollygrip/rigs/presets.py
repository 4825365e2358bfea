"""The usual game cameras, each a short stack. More `stages` run after its own; other keywords go to its first."""

from typing import Any

from dollygrip.model.lens import Lens
from dollygrip.rigs.stack import Stack
from dollygrip.rigs.stages.arm import Arm
from dollygrip.rigs.stages.eyes import Eyes
from dollygrip.rigs.stages.orbit import Orbit
from dollygrip.rigs.stages.stage import Stage
from dollygrip.roadmap.roadmap import Roadmap


class _Preset(Stack):
    def __init__(
        self,
        roadmap: Roadmap,
        subject: str,
        *stages: Stage,
        lens: Lens | None = None,
        max_acceleration: float | None = None,
        **settings: Any,
    ) -> None:
        self.mount = self._mount(settings)
        """The first stage, whose settings may be changed."""
        own = self.mount, *self._others()
        super().__init__(roadmap, subject, *own, *stages, lens=lens, max_acceleration=max_acceleration)

    def turn(self, left_deg: float = 0.0, up_deg: float = 0.0) -> None:
        """Player input: turns the view so far to the left and up."""
        self.mount.turn(left_deg, up_deg)

    def _mount(self, settings: dict[str, Any]) -> Orbit | Eyes:
        return Orbit(**settings)

    def _others(self) -> list[Stage]:
        return []


class FirstPerson(_Preset):
    """Sees what the subject sees: `Eyes`."""

    def _mount(self, settings: dict[str, Any]) -> Eyes:
        return Eyes(**settings)


class ThirdPerson(_Preset):
    """Behind the subject and a little above: `Orbit`. It knows nothing of walls, so wrap it in `Travel`."""


class TopDown(_Preset):
    """High above the subject, roofs or not, with +Y up the screen: a steep `Orbit` that does not swing."""

    def _mount(self, settings: dict[str, Any]) -> Orbit:
        overhead: dict[str, Any] = {"pitch_deg": 70.0, "heading_deg": 90.0, "lag_s": 0.3, "tethered": False}
        return _HighOrbit(**overhead | settings)


class SpringArm(_Preset):
    """A third-person camera that draws in when something comes between: `Orbit`, then `Arm`."""

    def _others(self) -> list[Stage]:
        return [Arm()]


class _HighOrbit(Orbit):
    default_distance = 12.0
