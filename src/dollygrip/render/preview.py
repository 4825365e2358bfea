"""A take as a clip, or as a contact sheet."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from dollygrip.geometry.scene import Scene
from dollygrip.geometry.threads import Progress
from dollygrip.model.arrays import positive
from dollygrip.model.motion import Motion
from dollygrip.model.store import PathLike
from dollygrip.model.track import Track, frame_times
from dollygrip.render.clips import check_clip_path, is_numbered, save_clip, save_picture
from dollygrip.render.figures import Mark
from dollygrip.render.lettering import PAPER, lettered
from dollygrip.render.passes import legend_path, save_passes
from dollygrip.render.renderer import SIZE, Frame, Renderer
from dollygrip.render.textures import Pixels

type Draw[Picture] = Callable[[list[int]], Iterator[Picture]]
"""Gives the pictures of some rising frames of a track."""

MOST_FPS = 30.0
"""A clip of a quicker track is at a half or a third of its rate, unless a rate is asked for."""

MOMENTS_OF_ONE_SHOT = 6
MOST_SHEET_PICTURES = 120
SHEET_WIDTH, SHEET_GAP = 1920, 6

RUN_UP_S = np.linspace(-0.5, 0.0, 8)
"""Figures are walked through these times before a frame that follows a gap, so that it catches them in their stride."""


def save_preview(
    path: PathLike,
    scene: Scene,
    track: Track,
    motions: Mapping[str, Motion] | None = None,
    *,
    size: tuple[int, int] | None = None,
    fps: float | None = None,
    marks: Iterable[Mark] = (),
    depth: bool = False,
    masks: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> None:
    """Draws a take to MP4, WebP or GIF, to PNG files numbered in place of `####`, or to one PNG as a contact sheet.

    Without a `size`, the longer side is 640 pixels and the aspect is the track's. Numbered files may have their
    `depth` and their objects' `masks` beside them. Other options go to `Renderer`.
    """
    check_clip_path(path)
    renderer = Renderer(scene, size or default_size(track.aspect), **options)
    take = renderer, track, motions or {}, list(marks)
    if depth or masks:
        save_traced(path, track, functools.partial(_drawn, renderer.frame, *take), depth, masks, fps, progress)
    else:
        save_drawn(path, track, functools.partial(_drawn, renderer.draw, *take), renderer.size, fps, progress)


def default_size(aspect: float) -> tuple[int, int]:
    height = SIZE[0] / max(aspect, 1.0)
    return max(round(height * aspect), 1), max(round(height), 1)


def save_drawn(
    path: PathLike,
    track: Track,
    draw: Draw[Pixels],
    size: tuple[int, int],
    fps: float | None = None,
    progress: Progress | None = None,
) -> None:
    """Writes what `draw` makes, which is of that `size`, as a clip or as a contact sheet, by the file's name."""
    check_clip_path(path)
    if Path(path).suffix.lower() == ".png" and not is_numbered(path):
        save_picture(path, contact_sheet(track, draw, size, progress))
    else:
        frames, fps = _frames_for(path, track, fps)
        save_clip(path, _reporting(draw(frames), len(frames), progress), fps, count=len(frames))


def save_traced(
    path: PathLike,
    track: Track,
    trace: Draw[Frame],
    depth: bool,
    masks: bool,
    fps: float | None = None,
    progress: Progress | None = None,
) -> None:
    """Writes what `trace` makes as numbered files, with depth, masks or both."""
    legend_path(path)
    frames = _frames_for(path, track, fps)[0]
    save_passes(path, _reporting(trace(frames), len(frames), progress), track.times[frames], depth=depth, masks=masks)


def _frames_for(path: PathLike, track: Track, fps: float | None) -> tuple[list[int], float]:
    """Numbered files match the rows of a camera file, one for one."""
    return (list(range(len(track))), MOST_FPS) if fps is None and is_numbered(path) else shown_frames(track, fps)


def shown_frames(track: Track, fps: float | None = None) -> tuple[list[int], float]:
    """The frames of a track that are nearest to even times, and their rate."""
    if fps is None:
        rate = (len(track) - 1) / np.ptp(track.times) if len(track) > 1 else MOST_FPS
        fps = rate / math.ceil(rate / MOST_FPS - 0.01) if rate > MOST_FPS else rate
    times = frame_times(track.times[0], track.times[-1], positive("fps", fps))
    return np.rint(np.interp(times, track.times, np.arange(len(track)))).astype(int).tolist(), float(fps)


def _drawn[Picture](
    shoot: Callable[..., Picture],
    renderer: Renderer,
    track: Track,
    motions: Mapping[str, Motion],
    marks: list[Mark],
    frames: list[int],
) -> Iterator[Picture]:
    """The pictures of those rising `frames` of a take, one at a time."""
    moving, last_s = {name: motion.resampled(track.times) for name, motion in motions.items()}, -math.inf
    for frame in frames:
        time_s = float(track.times[frame])
        if time_s + RUN_UP_S[0] > last_s:
            run_up = {name: motion.resampled(time_s + RUN_UP_S) for name, motion in motions.items()}
            for step, before_s in enumerate(RUN_UP_S):
                renderer.pose(time_s + before_s, {name: motion.subject(step) for name, motion in run_up.items()})
        subjects, last_s = {name: motion.subject(frame) for name, motion in moving.items()}, time_s
        yield shoot(track.camera(frame), subjects, time_s=time_s, marks=marks)


def contact_sheet(
    track: Track, draw: Draw[Pixels], size: tuple[int, int], progress: Progress | None = None
) -> Image.Image:
    """The middle of each shot, labelled with its times. A take of one shot is shown at several moments."""
    stills = _stills(track)
    columns = math.ceil(math.sqrt(len(stills)))
    shrink = min(SHEET_WIDTH / (columns * size[0]), 1.0)
    width, height = (max(round(side * shrink), 1) for side in size)
    across, down = width + SHEET_GAP, height + SHEET_GAP
    sheet = Image.new("RGB", (SHEET_GAP + columns * across, SHEET_GAP + math.ceil(len(stills) / columns) * down), PAPER)
    pictures = _reporting(draw([frame for frame, _, _ in stills]), len(stills), progress)
    for index, (picture, (_, label, caption)) in enumerate(zip(pictures, stills, strict=True)):
        small = Image.fromarray(picture).resize((width, height), Image.Resampling.LANCZOS)
        tile = lettered(np.array(small), label=label, caption=caption)
        sheet.paste(Image.fromarray(tile), (SHEET_GAP + index % columns * across, SHEET_GAP + index // columns * down))
    return sheet


def _stills(track: Track) -> list[tuple[int, str, str]]:
    """The frame, label and caption of each picture. Past the limit, shots are picked evenly."""
    if not track.cuts:
        return [(frame, f"{track.times[frame]:.1f} s", "") for frame in _evenly(len(track), MOMENTS_OF_ONE_SHOT)]
    firsts, stops = [0, *track.cuts], [*track.cuts, len(track)]
    times = track.times[[*firsts, -1]]
    stills = []
    for shot in _evenly(len(firsts), MOST_SHEET_PICTURES):
        middle = (firsts[shot] + stops[shot] - 1) // 2
        about = track.shot_labels.get(int(track.shots[middle]), "")
        stills.append((middle, f"{shot + 1}: {times[shot]:.1f} to {times[shot + 1]:.1f} s", about))
    return stills


def _evenly(count: int, most: int) -> list[int]:
    return np.rint(np.linspace(0, count - 1, min(count, most))).astype(int).tolist()


def _reporting[Picture](pictures: Iterator[Picture], count: int, progress: Progress | None) -> Iterator[Picture]:
    for done, picture in enumerate(pictures, 1):
        if progress:
            progress(done / count)
        yield picture
