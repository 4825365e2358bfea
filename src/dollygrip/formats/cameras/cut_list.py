"""The shots of a track, as an OpenTimelineIO timeline."""

import itertools
from pathlib import Path

from dollygrip.formats.cameras.take import VERSION, Take
from dollygrip.model.extras import import_extra


def write_cut_list(path: Path, take: Take) -> None:
    """One clip for each shot. Each clip's range is its place in a render of the whole track."""
    otio = import_extra("opentimelineio", "editing", "writing a cut list")

    def time(frames: int) -> object:
        return otio.opentime.RationalTime(int(frames), take.fps)

    frames = take.frames
    video = otio.schema.Track(name="dollygrip", kind=otio.schema.TrackKind.Video)
    for first, stop in itertools.pairwise([0, *take.track.cuts, len(frames)]):
        span = otio.opentime.TimeRange(time(frames[first]), time(frames[stop - 1] + 1 - frames[first]))
        about = {"version": VERSION, "cut_reason": take.track.cut_reasons.get(first, "")}
        name = f"shot {take.track.shots[first]}"
        video.append(otio.schema.Clip(name=name, source_range=span, metadata={"dollygrip": about}))
        if stop < len(frames) and (missing := frames[stop] - frames[stop - 1] - 1):
            video.append(otio.schema.Gap(duration=time(missing)))
    timeline = otio.schema.Timeline(name="dollygrip", tracks=[video], global_start_time=time(frames[0]))
    path.write_text(otio.core.serialize_json_to_string(timeline), encoding="utf-8")
