"""Plays a show in the page: the picture, the clock, the timeline and export.

viser calls back on threads of its own. They only queue work, and one thread does it all, between frames.
"""

import contextlib
import functools
import math
import queue
import tempfile
import time
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from dollygrip.formats.tracks import save_track
from dollygrip.geometry.scene import Scene
from dollygrip.hosts.viewer.outside import Outside
from dollygrip.hosts.viewer.shows import FPS, Show
from dollygrip.hosts.viewer.timeline import timeline_html
from dollygrip.model.errors import DollygripError, NoRoute
from dollygrip.render.renderer import Renderer
from dollygrip.report.score import score

EXPORTS = (".csv", ".glb", ".usda", ".chan", ".tum", ".json", ".npz", ".otio")

_LONGEST_STEP_S = 0.25
_SCORED_S, _SCORE_EVERY_S = 60.0, 2.0
"""A live show's last minute is scored again this often."""
_SLIDER_STEPS = 1000


class Player:
    def __init__(self, server: Any, scene: Scene, outside: Outside, renderer: Renderer, camera_radius: float) -> None:
        self.server, self.scene, self.outside = server, scene, outside
        self._renderer, self._camera_radius = renderer, camera_radius
        self._work: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self.show: Show | None = None
        self._time_s, self._scored_s, self._is_stale = 0.0, -math.inf, True
        gui = server.gui
        self._picture = gui.add_image(np.zeros((*renderer.size[::-1], 3), np.uint8), format="jpeg")
        self._playing = gui.add_checkbox("Play", True)
        self._slider = gui.add_slider("Scrub (%)", 0.0, 100.0, 100 / _SLIDER_STEPS, 0.0)
        self._timeline, self._readout, self._message = gui.add_html(""), gui.add_html(""), gui.add_html("")
        self._full = gui.add_checkbox("Through the lens", False)
        self._format = gui.add_dropdown("Format", EXPORTS)
        self._slider.on_update(self._on_slider)
        self.when(self._full.on_update, self._fill_page)
        self.when(gui.add_button("Export the camera").on_click, self._export)

    def when(self, register: Callable[[Any], object], act: Callable[[Any], object]) -> None:
        """Has `act(event)` done between frames, whenever the user, and not the program, does something."""
        register(lambda event: None if event.client is None else self._work.put(lambda: act(event)))

    def play(self, show: Show) -> None:
        self.show, self._time_s, self._is_stale = show, show.span_s[1 if show.is_live else 0], True
        self._score()

    def resume(self) -> None:
        """Goes to a live show's present, and plays."""
        self._scrub(1.0)
        self._playing.value = True

    def say(self, text: str) -> None:
        self._message.content = _paragraph("message", text)

    def attempt(self, work: Callable[[], object]) -> None:
        """Does it, and puts any refusal in the page."""
        try:
            work()
        except DollygripError as error:
            self.say(error.describe(self.scene.axes.to_file) if isinstance(error, NoRoute) else str(error))

    def run(self, until: Callable[[], bool]) -> None:
        before = time.monotonic()
        while not until():
            with contextlib.suppress(queue.Empty):
                self.attempt(self._work.get(timeout=max(before + 1 / FPS - time.monotonic(), 0.0)))
                while True:
                    self.attempt(self._work.get_nowait())
            now = time.monotonic()
            if self.server.get_clients():
                self._advance(min(now - before, _LONGEST_STEP_S))
            before = now

    def _advance(self, dt: float) -> None:
        if self.show is None or not (self._playing.value or self._is_stale):
            return
        if self._playing.value:
            first_s, last_s = self.show.span_s
            self._time_s = self._time_s + dt if self.show.is_live or self._time_s < last_s else first_s
        moment, was_stale, self._is_stale = self.show.at(self._time_s), self._is_stale, False
        drawn: dict[str, Any] = {"figures": moment.figures, "marks": moment.marks, "caption": moment.caption}
        picture = self._renderer.draw(moment.layout, moment.subjects, time_s=moment.time_s, **drawn)
        camera, (first_s, last_s) = moment.layout.main, self.show.span_s
        place = ", ".join(f"{part:.2f}" for part in self.scene.axes.to_file(camera.position))
        optics = (
            f"{camera.lens.focal_length_mm:.0f} mm, f/{camera.lens.f_stop:g}, focus {camera.lens.focus_distance:.1f} m"
        )
        with self.server.atomic():
            self._picture.image = picture
            if self._full.value:
                self.server.scene.set_background_image(picture, format="jpeg")
            self.outside.show(moment)
            self._readout.content = _paragraph("camera", f"{moment.time_s:.2f} s. Camera at {place}; {optics}")
            if self._playing.value or was_stale:
                self._slider.value = round(100 * (moment.time_s - first_s) / max(last_s - first_s, 1e-9), 1)
        if self.show.is_live and last_s > self._scored_s + _SCORE_EVERY_S:
            self._score()

    async def _on_slider(self, event: Any) -> None:
        """A coroutine is called as the message arrives, before the next frame can move the slider on."""
        if event.client is not None:
            self._work.put(functools.partial(self._scrub, event.target.value / 100))

    def _scrub(self, share: float) -> None:
        if self.show is not None:
            self._playing.value, self._is_stale = False, True
            self._time_s = float(np.interp(share, (0, 1), self.show.span_s))

    def _score(self) -> None:
        assert self.show is not None
        track, motions = self.show.take(_SCORED_S)
        result = score(self.scene.world, track, motions, camera_radius=self._camera_radius)
        self._timeline.content, self._scored_s = timeline_html(result, self.show.span_s), self.show.span_s[1]
        self.outside.show_paths(track, result.spoiled, motions)

    def _fill_page(self, event: Any) -> None:
        self.server.scene.set_global_visibility(not event.target.value)
        self.server.scene.set_background_image(None)
        self._is_stale = True

    def _export(self, event: Any) -> None:
        """As a download, so that the page can write no file on its own."""
        if self.show is not None and self._format.value in EXPORTS:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"camera{self._format.value}")
                save_track(path, self.show.take()[0], self.scene)
                event.client.send_file_download(path.name, path.read_bytes(), save_immediately=True)


def _paragraph(name: str, text: str) -> str:
    return f'<div id="{name}" style="padding: 0 0.8em 0.6em; font-size: 0.75em">{escape(text)}</div>'
