"""The part of `dollygrip demo` that plays a story."""

import re
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from dollygrip.cli.console import announce_compiling, progress, say
from dollygrip.cli.filming import FilmOptions
from dollygrip.cli.options import USUAL_FPS, CameraOptions, roadmap_of
from dollygrip.cli.outputs import PICTURE_SUFFIXES, OutputOptions
from dollygrip.model.errors import BadInput

FOR_STORIES = ("fps", "live", "overview")
"""The options of `film` that mean something to a story, which has a director of its own."""


def play_and_write(
    name: str,
    seed: int,
    seconds: float,
    settings: Sequence[str],
    filming: FilmOptions,
    camera: CameraOptions,
    outputs: OutputOptions,
) -> None:
    for option in fields(filming):
        if option.name not in FOR_STORIES and getattr(filming, option.name) not in (None, [], False):
            raise BadInput(f"--{option.name} does not apply to {name}, which has its own director; see --set")
    changes = [_change(text) for text in settings]
    announce_compiling()
    import dollygrip as dg
    from dollygrip.stories.performance import Performance

    def bake(scene: "dg.Scene", radius: float) -> "dg.Roadmap":
        return roadmap_of(scene, radius if camera.camera_radius is None else camera.radius())

    optics: dict[str, Any] = {"lens": camera.lens(), "zoom": camera.may_zoom}
    played = Performance(
        name, seed, seconds=seconds, fps=filming.fps or USUAL_FPS, changes=changes, bake=bake, **optics
    )
    say(f"played {seconds:g} s of {name}: {len(played.track):,} frames, with {len(played.track.cuts):,} cuts")
    pictures = [path for path in outputs.output or () if path.suffix.lower() in PICTURE_SUFFIXES]
    if cameras := [path for path in outputs.output or () if path not in pictures]:
        replace(outputs, output=cameras).write(played.track, played.scene, played.motions, camera.pixels)
    for path in pictures:
        with progress(f"Drawing {path.name}") as done:
            played.save_preview(path, size=camera.pixels, progress=done, **outputs.passes(path))
        outputs.say_written(path)
    if filming.overview:
        from dollygrip.report.files import save_take_overview

        result = dg.score(played.scene.world, played.track, played.motions, camera_radius=played.roadmap.camera_radius)
        save_take_overview(filming.overview, played.scene, result, played.motions)
        say(f"wrote {filming.overview}")


def _change(text: str) -> tuple[float, str, str]:
    parts = re.fullmatch(r"\s*(?:(\d+\.?\d*|\.\d+)\s*s?\s*:)?([^=:]+)=(.+)", text)
    if not parts:
        raise BadInput(f'--set must be like NAME=VALUE or SECONDS:NAME=VALUE, not "{text}"')
    return float(parts[1] or 0), parts[2], parts[3].strip()
