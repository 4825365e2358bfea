"""A take as a clip, or as a contact sheet."""

import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from dollygrip.geometry.scene import Scene
from dollygrip.geometry.threads import Progress
from dollygrip.model.arrays import Ints, positive
from dollygrip.model.motion import Motion
from dollygrip.model.store import PathLike
from dollygrip.model.track import Track, frame_times
from dollygrip.render.clips import FRAME_NUMBER, check_clip_path, save_clip, save_picture
from dollygrip.render.figures import Mark
from dollygrip.render.lettering import PAPER, lettered
from dollygrip.render.renderer import SIZE, Renderer
from dollygrip.render.textures import Pixels

MOST_FPS = 30.0
"""A quicker track is previewed at a half or a third of its rate, unless a rate is asked for."""

MOMENTS_OF_ONE_SHOT = 6
MOST_SHEET_PICTURES = 120
SHEET_WIDTH, SHEET_GAP = 1920, 6

RUN_UP_S = np.linspace(-0.5, 0.0, 8)
"""Figures are walked through these times before a still, so that it catches them in their stride."""


def save_preview(
    path: PathLike,
    scene: Scene,
    track: Track,
    motions: Mapping[str, Motion] | None = None,
    *,
    size: tuple[int, int] | None = None,
    fps: float | None = None,
    marks: Iterable[Mark] = (),
    progress: Progress | None = None,
    **options: Any,
) -> None:
    """Draws a take to MP4, WebP or GIF, to PNG files numbered in place of `####`, or to one PNG as a contact sheet.

    Without a `size`, the longer side is 640 pixels and the aspect is the track's. Other options go to `Renderer`.
    """
    check_clip_path(path)
    longer = SIZE[0] / max(track.aspect, 1.0)
    renderer = Renderer(scene, size or (max(round(longer * track.aspect), 1), max(round(longer), 1)), **options)
    if Path(path).suffix.lower() == ".png" and not FRAME_NUMBER.search(Path(path).name):
        save_picture(path, contact_sheet(renderer, track, motions, marks=marks))
        return
    frames, fps = shown_frames(track, fps)
    pictures = draw_take(renderer, track, motions, frames, marks=list(marks))
    save_clip(path, _reporting(pictures, len(frames), progress), fps, count=len(frames))


def shown_frames(track: Track, fps: float | None = None) -> tuple[Ints, float]:
    """The frames of a track that are nearest to even times, and their rate."""
    if fps is None:
        rate = (len(track) - 1) / np.ptp(track.times) if len(track) > 1 else MOST_FPS
        fps = rate / math.ceil(rate / MOST_FPS - 0.01) if rate > MOST_FPS else rate
    times = frame_times(track.times[0], track.times[-1], positive("fps", fps))
    return np.rint(np.interp(times, track.times, np.arange(len(track)))).astype(int), float(fps)


def draw_take(
    renderer: Renderer,
    track: Track,
    motions: Mapping[str, Motion] | None = None,
    frames: Iterable[int] | None = None,
    **options: Any,
) -> Iterator[Pixels]:
    """The pictures of those `frames` of a take, or of all, one at a time. Other options go to `Renderer.draw`."""
    moving = {name: motion.resampled(track.times) for name, motion in (motions or {}).items()}
    for frame in range(len(track)) if frames is None else frames:
        subjects = {name: motion.subject(frame) for name, motion in moving.items()}
        yield renderer.draw(track.camera(frame), subjects, time_s=float(track.times[frame]), **options)


def contact_sheet(
    renderer: Renderer, track: Track, motions: Mapping[str, Motion] | None = None, *, marks: Iterable[Mark] = ()
) -> Image.Image:
    """The middle of each shot, labelled with its times. A take of one shot is shown at several moments."""
    stills, marks = _stills(track), list(marks)
    columns = math.ceil(math.sqrt(len(stills)))
    shrink = min(SHEET_WIDTH / (columns * renderer.size[0]), 1.0)
    width, height = (max(round(side * shrink), 1) for side in renderer.size)
    across, down = width + SHEET_GAP, height + SHEET_GAP
    sheet = Image.new("RGB", (SHEET_GAP + columns * across, SHEET_GAP + math.ceil(len(stills) / columns) * down), PAPER)
    for index, (frame, label, caption) in enumerate(stills):
        times = track.times[frame] + RUN_UP_S
        moving = {name: motion.resampled(times) for name, motion in (motions or {}).items()}
        for step, time_s in enumerate(times):
            subjects = {name: motion.subject(step) for name, motion in moving.items()}
            renderer.pose(time_s, subjects)
        picture = Image.fromarray(renderer.draw(track.camera(frame), subjects, time_s=times[-1], marks=marks))
        tile = lettered(
            np.array(picture.resize((width, height), Image.Resampling.LANCZOS)), label=label, caption=caption
        )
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


def _reporting(pictures: Iterator[Pixels], count: int, progress: Progress | None) -> Iterator[Pixels]:
    for done, picture in enumerate(pictures, 1):
        if progress:
            progress(done / count)
        yield picture
