"""From a level to the files of a tour."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dollygrip.jobs.steps.level import Level, point
from dollygrip.jobs.steps.made import Made
from dollygrip.jobs.steps.optics import USUAL_FPS, Optics
from dollygrip.jobs.steps.outputs import Outputs, check_overview
from dollygrip.model.errors import BadInput, NoRoute


@dataclass
class Touring:
    seconds: float = 60.0
    start: str | None = None
    flying: bool = False
    eye_height: float = 1.6
    speed: float | None = None
    loop: bool = False
    show: list[str] | None = None
    orbit: str | None = None
    fps: float | None = None
    overview: Path | None = None

    def __post_init__(self) -> None:
        check_overview(self.overview)


def make_tour(level: Level, touring: Touring, camera: Optics, outputs: Outputs, seed: int) -> Made:
    import dollygrip as dg

    scene = level.load()
    camera.default_to(scene)
    outputs.check(scene.files, [touring.overview], camera.pixels)
    wishes: dict[str, Any] = {
        name: getattr(touring, name) for name in ("seconds", "flying", "eye_height", "speed", "loop", "orbit")
    }
    wishes["start"] = point("--from", touring.start, scene.axes) if touring.start else None
    wishes |= {"show": touring.show or (), "fps": touring.fps or scene.fps or USUAL_FPS}
    roadmap = level.roadmap(scene, camera.radius())
    try:
        tour = dg.tour(roadmap, seed=seed, lens=camera.lens(), **wishes)
    except NoRoute as error:
        raise BadInput(f"{level.path}: {error.describe(scene.axes.to_file)}") from error
    outputs.write(tour.track, scene, size=camera.pixels)
    if touring.overview:
        dg.save_overview(touring.overview, scene, tour.track.positions)
        level.voice.say(f"wrote {touring.overview}")
    unreached = [
        {"what": each.what, "position": scene.axes.to_file(each.position).tolist(), "area_m2": float(each.area)}
        for each in tour.unreached
    ]
    return Made(roadmap, tour.track, details={"seen": float(tour.seen), "unreached": unreached})
