"""What every engine's adapter shares: the world, the subjects, and the order of work in a frame."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from dollygrip.geometry.scene import Mesh, Mover, Scene
from dollygrip.hosts.engines.bodies import Build, Frames, in_own_frame, measured, place_bodies
from dollygrip.model.arrays import positive
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.layout import Layout, Viewport
from dollygrip.model.lens import CAMERA_RADIUS, Lens
from dollygrip.model.subject import HUMAN_HEIGHT, Subject
from dollygrip.rigs.rig import Rig
from dollygrip.roadmap.roadmap import Roadmap


class Part(NamedTuple):
    """Something that moves: the engine's own handle on it, and its meshes where they now stand."""

    handle: Any
    meshes: Sequence[Mesh]


class Survey(NamedTuple):
    """An engine's scene, sorted."""

    level: Sequence[Mesh]
    movers: Mapping[str, Part]
    subjects: Mapping[str, Part]


class Adapter(ABC):
    """Joins rigs to an engine. A subclass surveys the engine's scene, reads its poses and sets its camera."""

    def __init__(
        self,
        survey: Survey,
        *,
        forward: str | Mapping[str, str | None] | None,
        height: float | Mapping[str, float] | None,
        ignore: Iterable[str],
        see_through: Iterable[str],
        camera_radius: float | None,
    ) -> None:
        movers = {name: Mover(self._own_meshes(part)) for name, part in survey.movers.items() if part.meshes}
        self.scene = Scene(survey.level, movers).marked(ignore=ignore, see_through=see_through)
        self.world = self.scene.world
        self._movers = {name: survey.movers[name].handle for name in self.scene.movers}
        self._rig: Rig | None = None
        self._cast: dict[str, tuple[Any, Build]] = {}
        forwards = _for_each("forward", forward, survey.subjects, self._own_forward)
        heights = _for_each("height", height, survey.subjects, None)
        for name, part in survey.subjects.items():
            self._enlist(name, part, forwards[name], heights[name])
        smallest = min((build.height for _, build in self._cast.values()), default=HUMAN_HEIGHT)
        fitting = CAMERA_RADIUS * smallest / HUMAN_HEIGHT
        self.camera_radius = fitting if camera_radius is None else positive("camera_radius", camera_radius)
        self._index()
        self.subjects()

    _own_forward: str
    """The way that things face in this engine, by custom."""

    @property
    @abstractmethod
    def aspect(self) -> float:
        """The width of the engine's picture over its height."""

    @abstractmethod
    def _reader(self, handles: Sequence[Any]) -> Callable[[], Frames]:
        """A quick way to fetch the present poses of these bodies."""

    @abstractmethod
    def _show(self, camera: Camera, insets: Sequence[Viewport]) -> None: ...

    @functools.cached_property
    def roadmap(self) -> Roadmap:
        """Baked on first use. Assign one that was loaded for `world`, to skip that."""
        return Roadmap.bake(self.world, camera_radius=self.camera_radius)

    @property
    def lens(self) -> Lens:
        """The default lens in the shape of the engine's picture, for a rig to compose with."""
        # A near plane that grows with the scene keeps the depth buffer's precision in one modelled in centimetres.
        return Lens(aspect=self.aspect, near=Lens().near * self.camera_radius / CAMERA_RADIUS)

    def subjects(self) -> dict[str, Subject]:
        """Puts the world's movers where the engine now has them, and gives the subjects."""
        if self.world.solids is not self._solids:  # A mover was added or removed.
            self._index()
        lost = place_bodies(self._solids, self._slots, *self._read(), self._anchors, self._stances)
        if lost >= 0:
            raise BadInput(f'the pose of "{[*self._movers, *self._cast][lost]}" is not finite')
        return {
            name: Subject(feet, build.forward and forward, height=build.height, radius=build.radius)
            for (name, (_, build)), (feet, forward) in zip(self._cast.items(), self._stances.tolist(), strict=True)
        }

    def show(self, view: Camera | Layout) -> None:
        """Sets the engine's camera to any camera, such as a frame of a track, or to a layout with insets."""
        if isinstance(view, Layout):
            self._show(view.main, view.insets)
        else:
            self._show(view, ())

    def _step(self, rig: Rig, dt: float) -> Camera:
        if rig is not self._rig:
            if not isinstance(rig, Rig) or rig.roadmap.world is not self.world:
                raise BadInput("an adapter drives a rig or a director that was made with the adapter's own roadmap")
            self._rig, self.camera_radius = rig, rig.roadmap.camera_radius
        camera = rig.update(dt, self.subjects())
        self.show(getattr(rig, "layout", camera))
        return camera

    def _near(self, lens: Lens, aspect: float) -> float:
        """The near distance that keeps a picture of the engine's real shape inside the camera's sphere."""
        return min(lens.near, lens.furthest_near(self.camera_radius, aspect))

    def _own_meshes(self, part: Part) -> list[Mesh]:
        return in_own_frame(part.meshes, self._reader([part.handle])())

    def _enlist(self, name: str, part: Part, forward: str | None, height: float | None) -> None:
        self._cast[name] = part.handle, measured(name, part.meshes, self._reader([part.handle])(), forward, height)

    def _index(self) -> None:
        """Lays out what `place_bodies` takes. Movers that the caller added to the world are the caller's to place."""
        slot_of = {name: slot for slot, name in enumerate(self.world.movers, 1)}
        self._movers = {name: handle for name, handle in self._movers.items() if name in slot_of}
        self._solids, self._slots = self.world.solids, np.array([slot_of[name] for name in self._movers], np.int64)
        self._handles = [*self._movers.values(), *(handle for handle, _ in self._cast.values())]
        self._read = self._reader(self._handles)
        self._anchors, self._stances = np.zeros((len(self._handles), 3, 3)), np.zeros((len(self._cast), 2, 3))
        shapes = self.world.shapes
        for anchors, slot in zip(self._anchors, self._slots, strict=False):
            anchors[0] = shapes[slot].pivot
        for anchors, (_, build) in zip(self._anchors[len(self._slots) :], self._cast.values(), strict=True):
            anchors[0], anchors[1], anchors[2] = build.centre, build.forward or 0.0, build.drop


def unique(name: str, taken: Mapping[str, Any]) -> str:
    """Engines let things share a name, and the world does not."""
    numbered = (f"{name}.{number}" for number in range(len(taken), 2 * len(taken) + 1))
    return next(each for each in numbered if each not in taken) if name in taken else name


def _for_each[Value](option: str, given: Any, names: Mapping[str, Part], default: Value) -> dict[str, Value]:
    """An option that is one value for all subjects, or a value for some by name."""
    if not isinstance(given, Mapping):
        return dict.fromkeys(names, given)
    for name in given:
        if name not in names:
            raise BadInput(f'{option}: there is no subject "{name}"; {suggestion(name, names)}')
    return {name: given.get(name, default) for name in names}
