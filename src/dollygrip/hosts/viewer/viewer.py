"""Opens a level, a take or a story in the browser."""

import math
import threading
from collections.abc import Mapping

import numpy as np

from dollygrip.geometry.scene import Scene
from dollygrip.hosts.viewer.outside import Outside
from dollygrip.hosts.viewer.panels import Sandbox, add_outside_controls, add_story_controls
from dollygrip.hosts.viewer.player import Player
from dollygrip.hosts.viewer.server import HOST, local_server
from dollygrip.hosts.viewer.shows import Finished, Playing
from dollygrip.model.arrays import Floats
from dollygrip.model.lens import CAMERA_RADIUS, Lens
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track
from dollygrip.planning.floors import place_to_stand
from dollygrip.render.preview import default_size
from dollygrip.render.renderer import Renderer
from dollygrip.roadmap.roadmap import Roadmap
from dollygrip.stories.story import Story

PORT = 8080
_STAND_BACK = np.array([-7.0, -11.0, 17.0])
"""Where the outside view starts, from what is of interest, for a person-sized scene."""


class Viewer:
    """Serves a page at `url`, on 127.0.0.1. `run` plays it until `stop`, or Ctrl-C.

    Give it a `Story`; or a `Scene`, with a `track` and `motions` to play, or alone to try routes and `Follow` in.
    """

    def __init__(
        self,
        shown: Scene | Story,
        track: Track | None = None,
        motions: Mapping[str, Motion] | None = None,
        *,
        roadmap: Roadmap | None = None,
        lens: Lens | None = None,
        size: tuple[int, int] | None = None,
        port: int = PORT,
    ) -> None:
        self._stopped = threading.Event()
        self._server = local_server(port)
        self.url = f"http://{HOST}:{self._server.get_port()}"
        lens = lens or Lens()
        try:
            if isinstance(shown, Story):
                self._open_story(shown, size or default_size(shown.layout.main.lens.aspect))
            else:
                renderer = Renderer(shown, size or default_size(lens.aspect if track is None else track.aspect))
                take = None if track is None else Finished(track, motions)
                self._open_level(shown, roadmap or Roadmap.bake(shown.world), renderer, lens, take)
        except BaseException:
            self._server.stop()
            raise

    def run(self) -> None:
        try:
            self._player.run(self._stopped.is_set)
        finally:
            self._server.stop()

    def stop(self) -> None:
        """Ends `run`, from any thread."""
        self._stopped.set()

    def _open_story(self, story: Story, size: tuple[int, int]) -> None:
        middle = np.mean([subject.position for subject in story.subjects.values()], axis=0)
        self._start(story.scene, story.roadmap, story.renderer(size), middle, 3.0)
        add_story_controls(self._player, story)
        add_outside_controls(self._player, story.roadmap, math.inf)
        self._player.play(Playing(story))

    def _open_level(
        self, scene: Scene, roadmap: Roadmap, renderer: Renderer, lens: Lens, take: Finished | None
    ) -> None:
        opening = None if take is None else take.at(take.span_s[0])
        start = place_to_stand(roadmap, None if opening is None else opening.layout.main.position)
        middle = start if opening is None else opening.layout.main.position
        self._start(scene, roadmap, renderer, scene.world.bounds.mean(axis=0) if middle is None else middle, 1.0)
        if start is not None:
            Sandbox(self._player, roadmap, lens, start, take)
        elif take is not None:
            self._player.play(take)
        else:
            self._player.say("The level has no floor to stand on; check its up axis and scale.")
        add_outside_controls(self._player, roadmap, math.inf if start is None else _under_roof(roadmap, start))

    def _start(self, scene: Scene, roadmap: Roadmap, renderer: Renderer, middle: Floats, wide: float) -> None:
        scale = roadmap.camera_radius / CAMERA_RADIUS
        outside = Outside(self._server.scene, scene, middle, scale)
        self._player = Player(self._server, scene, outside, renderer, roadmap.camera_radius)
        view = self._server.initial_camera
        view.position, view.look_at = wide * scale * _STAND_BACK, (0.0, 0.0, 0.0)
        view.near, view.far = 0.1 * scale, 5000 * scale


def _under_roof(roadmap: Roadmap, place: Floats) -> float:
    """A height that takes off the roof over a place; inf under the sky."""
    lift = 1.7 * roadmap.camera_radius / CAMERA_RADIUS
    headroom = float(roadmap.world.first_hit(place + np.array([0, 0, lift]), (0, 0, 1)).distances)
    return float(place[2]) + lift + min(headroom / 2, lift) if headroom < math.inf else math.inf
