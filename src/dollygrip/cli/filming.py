"""The options, and the steps, that `film` and `demo` share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

from dollygrip.cli.console import progress, say
from dollygrip.cli.options import CameraOptions, Fps
from dollygrip.cli.outputs import OutputOptions, Overview, check_overview
from dollygrip.model.errors import BadInput, NoRoute

if TYPE_CHECKING:
    from dollygrip.geometry.scene import Scene
    from dollygrip.model.motion import Motion
    from dollygrip.roadmap.roadmap import Roadmap


@dataclass
class FilmOptions:
    live: Annotated[bool, Option("--live", help="Film as a game would, not knowing what comes next.")] = False
    style: Annotated[str | None, Option(metavar="NAME", help="follow, coverage or moves.")] = None
    distance: Annotated[float | None, Option(metavar="M", help="Metres from the subject.  [default: 4 for 1.8 m]")] = (
        None
    )
    fps: Fps = 60.0
    overview: Overview = None

    def __post_init__(self) -> None:
        check_overview(self.overview)

    def run(
        self,
        scene: "Scene",
        roadmap: "Roadmap",
        motions: "Mapping[str, Motion]",
        camera: CameraOptions,
        outputs: OutputOptions,
    ) -> None:
        """Films, writes, and ends with the short report."""
        import dollygrip as dg

        try:
            with progress("Filming") as done:
                track = dg.film(
                    roadmap,
                    motions,
                    fps=self.fps,
                    live=self.live,
                    style=self.style,
                    lens=camera.lens(),
                    distance=self.distance,
                    progress=done,
                )
        except NoRoute as error:
            raise BadInput(error.describe(scene.axes.to_file)) from error
        outputs.write(track, scene, motions, camera.pixels)
        if self.overview:
            from dollygrip.render.overview import save_take_overview

            save_take_overview(self.overview, scene, track, motions)
            say(f"wrote {self.overview}")
        say(dg.score(scene.world, track, motions, camera_radius=roadmap.camera_radius).summary())
