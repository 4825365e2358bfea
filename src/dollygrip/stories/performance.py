"""A story played through without a viewer, to a track or to a clip."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import dollygrip as dg
from dollygrip.model.arrays import positive
from dollygrip.model.errors import BadInput
from dollygrip.model.store import PathLike
from dollygrip.model.track import frame_times
from dollygrip.stories.catalogue import story, story_type
from dollygrip.stories.story import Story

if TYPE_CHECKING:
    from dollygrip.geometry.threads import Progress
    from dollygrip.render.renderer import Frame
    from dollygrip.render.textures import Pixels

LONGEST_S, MOST_FRAMES = 3600.0, 250_000


class Change(NamedTuple):
    """A control that is set during play."""

    time_s: float
    name: str
    value: Any


class Performance:
    """Plays the story of that name for `seconds`, with `changes` on the way. Other options go to `Story`."""

    def __init__(
        self,
        name: str,
        seed: int = 0,
        *,
        seconds: float = 20.0,
        fps: float = 60.0,
        changes: Iterable[tuple[float, str, Any]] = (),
        progress: "Progress | None" = None,
        **options: Any,
    ) -> None:
        if positive("seconds", seconds) > LONGEST_S or seconds * positive("fps", fps) > MOST_FRAMES:
            raise BadInput(
                f"a story lasts at most {LONGEST_S:g} s and {MOST_FRAMES:,} frames, not {seconds:g} s at {fps:g} fps"
            )
        self._name, self._seed, self._fps, self._times = name, seed, fps, frame_times(0.0, seconds, fps)
        self._changes = sorted((Change(*each) for each in changes), key=lambda each: each.time_s)
        for change in self._changes:
            story_type(name).control(change.name).checked(change.value)
            if not 0.0 <= change.time_s <= seconds:
                raise BadInput(
                    f'"{change.name}" is set at {change.time_s:g} s, but the story is from 0 to {seconds:g} s'
                )
        settings = {
            **options.get("settings", {}),
            **{each.name: each.value for each in self._changes if not each.time_s},
        }
        played = story(name, seed, **options | {"settings": settings})
        self.scene, self.roadmap = played.scene, played.roadmap
        self._options = options | {"settings": settings, "bake": lambda scene, radius: self.roadmap}
        cameras, casts, labels = [], [], dict[int, str]()
        for frame in self._play(played):
            cameras.append(played.layout.main)
            casts.append(played.subjects)
            labels.setdefault(played.layout.main.shot, played.shot_label)
            if progress:
                progress((frame + 1) / len(self._times))
        self.track, self.motions = take_of(cameras, casts, fps)
        """The main view, without its insets; and each subject's path."""
        self.track.shot_labels = labels

    def pictures(self, frames: Sequence[int], size: tuple[int, int], **options: Any) -> "Iterator[Pixels]":
        """Plays it again, and draws those rising frames of the track. The options go to the renderer."""
        return (played.draw(renderer) for played, renderer in self._replay(frames, size, **options))

    def save_preview(
        self,
        path: PathLike,
        *,
        size: tuple[int, int] | None = None,
        fps: float | None = None,
        depth: bool = False,
        masks: bool = False,
        progress: "Progress | None" = None,
    ) -> None:
        """As `dg.save_preview` does, but with the story's own figures; and its insets and captions, if only colour."""
        from dollygrip.render.preview import default_size, save_drawn, save_traced

        pixels = size or default_size(self.track.aspect)

        def trace(frames: list[int]) -> "Iterator[Frame]":
            return (played.frame(renderer) for played, renderer in self._replay(frames, pixels))

        if depth or masks:
            save_traced(path, self.track, trace, depth, masks, fps, progress)
        else:
            save_drawn(path, self.track, lambda frames: self.pictures(frames, pixels), pixels, fps, progress)

    def _replay(
        self, frames: Sequence[int], size: tuple[int, int], **options: Any
    ) -> "Iterator[tuple[Story, dg.Renderer]]":
        played = story(self._name, self._seed, **self._options)
        renderer, playing, now = played.renderer(size, **options), self._play(played), -1
        for frame in frames:
            while now < frame:
                now = next(playing)
            yield played, renderer

    def _play(self, played: Story) -> Iterator[int]:
        """Gives the number of each frame while the story is at it."""
        waiting = self._changes[::-1]
        for frame, time_s in enumerate(self._times.tolist()):
            if frame:
                played.step(1.0 / self._fps)
            while waiting and waiting[-1].time_s <= time_s:
                played.set(*waiting.pop()[1:])
            yield frame


def take_of(
    cameras: "Sequence[dg.Camera]", casts: "Sequence[dict[str, dg.Subject]]", fps: float
) -> "tuple[dg.Track, dict[str, dg.Motion]]":
    times, motions = np.arange(len(cameras)) / fps, {}
    for name, first in casts[0].items():
        places, forwards = [cast[name].position for cast in casts], np.array([cast[name].forward for cast in casts])
        motions[name] = dg.Motion(times, places, forwards=forwards, height=first.height, radius=first.radius)
    return dg.Track.from_cameras(times, cameras), motions
