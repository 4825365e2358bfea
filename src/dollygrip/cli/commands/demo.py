"""`dollygrip demo`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dollygrip.cli.filming import FilmOptions
from dollygrip.cli.options import CameraOptions, Seed, roadmap_of
from dollygrip.cli.outputs import OutputOptions
from dollygrip.cli.stories import play_and_write
from dollygrip.jobs.steps.filming import film_and_write
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.stories.catalogue import STORIES

DEMOS = ("runner", *STORIES)
CLIP = Path("demo.webp")


def demo(
    filming: FilmOptions,
    camera: CameraOptions,
    outputs: OutputOptions,
    name: Annotated[str, Argument(metavar="[NAME]", help=f"One of: {', '.join(DEMOS)}.")] = DEMOS[0],
    seconds: Annotated[float, Option(metavar="N", help="How long it lasts.")] = 20.0,
    seed: Seed = 0,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="[T:]NAME=VALUE", help="Set a story's control, from T seconds on.")
    ] = None,
) -> None:
    """Film a runner in a small built-in town, or play a story. Without -o, it writes demo.webp."""
    if name not in DEMOS:
        raise BadInput(f'there is no demo "{name}"; {suggestion(name, DEMOS)}')
    outputs.output = outputs.output or [CLIP]
    outputs.check(filming.files, [filming.overview], camera.pixels)
    if name in STORIES:
        play_and_write(name, seed, seconds, settings or (), filming, camera, outputs)
        return
    if settings:
        raise BadInput(f"--set is for the stories: {' and '.join(STORIES)}")
    from dollygrip.stories.demo import demo_level, demo_run

    scene, motions = demo_level(), {"runner": demo_run(seconds, seed)}
    wishes = filming.wishes(scene.axes)
    roadmap = roadmap_of(scene, camera.radius(motions))
    film_and_write(scene, roadmap, motions, wishes, camera, outputs, filming.overview)
