"""The controls beside the picture: a story's, or those for trying cameras in a level."""

import functools
from typing import Any

import numpy as np

from dollygrip.hosts.viewer.errand import Errand
from dollygrip.hosts.viewer.player import Player
from dollygrip.hosts.viewer.shows import Finished, Show
from dollygrip.model.arrays import Floats
from dollygrip.model.lens import CAMERA_RADIUS, Lens
from dollygrip.planning.floors import floor_round
from dollygrip.planning.transition import plan
from dollygrip.render.figures import Figure
from dollygrip.roadmap.roadmap import Roadmap
from dollygrip.stories.controls import Slider
from dollygrip.stories.story import Story

TAKE, ROUTE, FOLLOW = "Play the take", "Plan a route", "Follow a runner"
_EYE_HEIGHT, _FIRST_ROUTE = 1.5, 9.0
_FOCUS_COLOUR = (1.0, 0.7, 0.0)


def add_story_controls(player: Player, story: Story) -> None:
    gui = player.server.gui
    with gui.add_folder(story.title):
        for control in story.controls:
            value, label = story.settings[control.name], control.name.replace("_", " ").replace("-", " ").capitalize()
            if isinstance(control, Slider):
                handle = gui.add_slider(label, control.least, control.most, 0.05, value, hint=control.unit)
            else:
                handle = gui.add_dropdown(label, control.choices, initial_value=value)
            player.when(handle.on_update, functools.partial(_set, story, control.name))


def add_outside_controls(player: Player, roadmap: Roadmap, above: float) -> None:
    """`above` is the height at which the level is first cut away, if it is."""
    gui, outside, (low, high) = player.server.gui, player.outside, player.scene.world.bounds[:, 2].round(1).tolist()
    with gui.add_folder("From outside"):
        cut = gui.add_slider(
            "Cut away above (m)", low, round(high + 0.1, 1), 0.1, round(min(max(above, low), high + 0.1), 1)
        )
        player.when(cut.on_update, lambda event: outside.cut_away(event.target.value))
        links = functools.cache(lambda: outside.show_roadmap(roadmap))
        player.when(gui.add_checkbox("Roadmap", False).on_update, lambda event: _reveal(links(), event.target.value))
    outside.cut_away(above)


class Sandbox:
    """Drag a route's start, end and focus, or click where a runner should go."""

    def __init__(self, player: Player, roadmap: Roadmap, lens: Lens, start: Floats, take: Show | None) -> None:
        self._player, self._roadmap, self._lens, self._start, self._take = player, roadmap, lens, start, take
        self._errand: Errand | None = None
        self._planned: list[Any] = []
        gui, canvas, scale = player.server.gui, player.server.scene, roadmap.camera_radius / CAMERA_RADIUS
        self._mode = gui.add_dropdown("Mode", (TAKE, ROUTE, FOLLOW)[take is None :], order=-1.0)
        self._handles = []
        for name, point in zip(("start", "end", "focus"), _first_route(roadmap, start, scale), strict=True):
            looks = {"disable_rotations": True, "depth_test": False, "translation_limits": ((-1e9, 1e9),) * 3}
            handle = canvas.add_transform_controls(
                f"/{name}", 1.5 * scale, position=point - player.outside.origin, **looks
            )
            canvas.add_label(f"/{name}/name", name, anchor="top-right")
            player.when(handle.on_update, lambda _: self._replan())
            self._handles.append(handle)
        player.when(self._mode.on_update, lambda _: self._enter())
        player.when(canvas.on_click(), self._clicked)
        player.attempt(self._enter)

    def _enter(self) -> None:
        player, self._planned = self._player, []
        for handle in self._handles:
            handle.visible = self._mode.value == ROUTE
        if self._mode.value == ROUTE:
            self._replan()
        elif self._mode.value == FOLLOW:
            self._errand = self._errand or Errand(self._roadmap, self._start, self._lens)
            player.play(self._errand)
            player.say("Click the floor to send the runner there.")
        elif self._take is not None:
            player.play(self._take)
            player.say("Click an object for its name.")

    def _replan(self) -> None:
        """A drag queues many calls, of which the first sees where the handle is now."""
        points = [(self._player.outside.origin + handle.position).tolist() for handle in self._handles]
        if points != self._planned and self._mode.value == ROUTE:
            self._planned = points
            route = plan(self._roadmap, *points[:2], focus=points[2])
            track = route.track(lens=self._lens)
            marker = Figure()
            marker.ball(points[2], self._roadmap.camera_radius / 2, _FOCUS_COLOUR)
            self._player.play(Finished(track, props={"focus": marker}))
            self._player.outside.show_paths(track, self._roadmap.world.blocked(points[2], track.positions), {})
            self._player.say(f"{route.length:.1f} m, with the focus hidden (red) for {route.hidden_length:.1f} m.")

    def _clicked(self, event: Any) -> None:
        if picked := self._player.outside.picked(event.ray_origin, event.ray_direction):
            point, name = picked
            text = f'"{name}" at ' + ",".join(f"{part:.2f}" for part in self._player.scene.axes.to_file(point))
            if self._mode.value == FOLLOW and self._errand is not None:
                short = self._errand.send(point)
                text = f"Running to {text}" + (f", or as near as one can walk: {short:.1f} m" if short > 1 else "")
                self._player.resume()
            self._player.say(text)


def _first_route(roadmap: Roadmap, start: Floats, scale: float) -> list[Floats]:
    """To somewhere a short walk away, out of sight if there is such a place, looking at a spot beside it."""
    places = floor_round(roadmap.world, start[None], scale)[0] + np.array([0, 0, _EYE_HEIGHT * scale])
    eye = start + np.array([0, 0, _EYE_HEIGHT * scale])
    misses = abs(np.linalg.norm(places - eye, axis=1) / scale - _FIRST_ROUTE) - 3.0 * roadmap.world.blocked(eye, places)
    end = places[misses.argmin()]
    misses = abs(np.linalg.norm(places - end, axis=1) / scale - _FIRST_ROUTE / 3) + 9 * roadmap.world.blocked(
        end, places
    )
    return [roadmap.nearest_free(eye), roadmap.nearest_free(end), places[misses.argmin()]]


def _set(story: Story, name: str, event: Any) -> None:
    story.set(name, event.target.value)


def _reveal(handle: Any, visible: bool) -> None:
    handle.visible = visible
