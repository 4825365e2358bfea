"""From a level to the files of a tour."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dollygrip.jobs.steps.level import Level, point
from dollygrip.jobs.steps.made import Made
from dollygrip.jobs.steps.optics import USUAL_FPS, Optics
from dollygrip.jobs.steps.outputs import Outputs, check_overview
from dollygrip.model.errors import BadInput, NoRoute, as_typed

if TYPE_CHECKING:
    from dollygrip.model.axes import Axes
    from dollygrip.planning.tours.parts import Unreached

MOST_FLOORS_LISTED = 10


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
        from dollygrip.model.arrays import positive

        check_overview(self.overview)
        for option, value in {
            "--seconds": self.seconds,
            "--eye-height": self.eye_height,
            "--speed": self.speed,
        }.items():
            if value is not None:
                positive(option, value)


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
    from dollygrip.planning.timing import arc_lengths

    track, metres = tour.track, arc_lengths(tour.track.positions)[-1]
    district = (
        None
        if tour.district is None
        else [scene.axes.to_file((*xy, track.positions[0, 2])).tolist() for xy in tour.district]
    )
    whole = f"its district of this vast level, from {' to '.join(map(as_typed, district))}" if district else "the level"
    level.voice.say(f"tour: {metres:.1f} m in {track.times[-1]:g} s, which saw {tour.seen:.1%} of {whole}")
    for line in _listed(tour.unreached, scene.axes):
        level.voice.say(line)
    outputs.write(track, scene, size=camera.pixels)
    if touring.overview:
        flagged = tour.unreached[:MOST_FLOORS_LISTED]
        missed = [("not reached" if each.area else each.what, each.position) for each in flagged]
        dg.save_overview(touring.overview, scene, track.positions, rotations_xyzw=track.rotations_xyzw, missed=missed)
        level.voice.say(f"wrote {touring.overview}")
    unreached = [
        {"what": each.what, "position": scene.axes.to_file(each.position).tolist(), "area_m2": float(each.area)}
        for each in tour.unreached
    ]
    return Made(roadmap, track, details={"seen": float(tour.seen), "unreached": unreached, "district": district})


def _listed(unreached: "list[Unreached]", axes: "Axes") -> Iterator[str]:
    objects, floors = ([each for each in unreached if bool(each.area) == is_floor] for is_floor in (False, True))
    for each in (*objects, *floors[:MOST_FLOORS_LISTED]):
        what = f"not reached: about {each.area:,.0f} m² of floor" if each.area else f'not shown: "{each.what}"'
        yield f"{what} at {as_typed(axes.to_file(each.position))}"
    if rest := floors[MOST_FLOORS_LISTED:]:
        yield f"not reached: {len(rest):,} smaller floors, of about {sum(each.area for each in rest):,.0f} m² together"
