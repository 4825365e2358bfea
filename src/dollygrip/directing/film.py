"""Camera work for a finished scene."""

from collections.abc import Mapping

from dollygrip.directing.rehearsal import rehearse
from dollygrip.geometry.threads import Progress
from dollygrip.model.arrays import positive
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.lens import Lens
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track, frame_times
from dollygrip.planning.hindsight.pins import Pins, checked_pins
from dollygrip.planning.hindsight.shoot import shoot
from dollygrip.planning.hindsight.take import Wish
from dollygrip.roadmap.roadmap import Roadmap

STYLES = ("follow", "coverage", "moves")
DISTANCE = 4.0


def film(
    roadmap: Roadmap,
    motions: Mapping[str, Motion],
    *,
    fps: float = 60.0,
    live: bool = False,
    style: str | None = None,
    lens: Lens | None = None,
    distance: float | None = None,
    pins: Pins | None = None,
    progress: Progress | None = None,
) -> Track:
    """Films `motions` from the first one's start to the last one's end."""
    import dollygrip as dg

    if not motions:
        raise BadInput("there is nothing to film: give at least one motion")
    if style not in (None, *STYLES):
        raise BadInput(f'there is no style "{style}"; {suggestion(str(style), STYLES)}')
    name, lead = next(iter(motions.items()))
    start, end = min(each.times[0] for each in motions.values()), max(each.times[-1] for each in motions.values())
    times, lens = frame_times(start, end, fps), lens or Lens()
    if live:
        rig = dg.Follow(roadmap, name, distance=distance or DISTANCE * lead.scale, lens=lens)
        return rehearse(rig, roadmap.world, motions, times, progress)
    wish = Wish(distance=DISTANCE if distance is None else positive("distance", distance) / lead.scale)
    held = checked_pins(pins or {}, roadmap, motions, times)
    return shoot(roadmap, motions, name, times, wish=wish, lens=lens, pins=held, progress=progress)
