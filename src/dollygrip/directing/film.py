"""Camera work for a finished scene."""

from collections.abc import Mapping

from dollygrip.directing.rehearsal import rehearse
from dollygrip.geometry.threads import Progress
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.lens import Lens
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track, frame_times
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
    rig = dg.Follow(roadmap, name, distance=distance or DISTANCE * lead.scale, lens=lens or Lens())
    return rehearse(rig, roadmap.world, motions, frame_times(start, end, fps), progress)
