"""The focus puller, who keeps whoever matters sharp."""

from dataclasses import replace

import dollygrip as dg
from dollygrip.framing.projection import as_view, project
from dollygrip.rigs.rig import chest_of
from dollygrip.rigs.springs import Spring

PULL_S = 0.2
"""How far the focus trails. A pull from one subject to another takes about three times as long."""


class FocusPuller:
    def __init__(self, f_stop: float) -> None:
        self._f_stop, self._dioptres = f_stop, Spring()

    def pull(self, dt: float, layout: "dg.Layout", subject: "dg.Subject") -> "dg.Layout":
        """The layout with its main view focused on the subject: at once after a cut, and smoothly within a shot."""
        camera = layout.main
        if camera.cut_reason:
            self._dioptres = Spring()
        depth = max(project(as_view(camera), chest_of(subject))[2], subject.height)
        lens = replace(
            camera.lens, focus_distance=1.0 / self._dioptres.follow(1.0 / depth, PULL_S, dt), f_stop=self._f_stop
        )
        return dg.Layout(replace(camera, lens=lens), layout.insets)
