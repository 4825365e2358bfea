"""Draws a scene through a camera, on the processor alone."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dollygrip.geometry.scene import Scene
from dollygrip.model.arrays import Floats, Vec, as_vec
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.layout import Layout, Viewport
from dollygrip.model.subject import Subject
from dollygrip.render.exposure import develop, expose
from dollygrip.render.figures import LIMB_COLUMNS, Figure, Mark, mark_rows
from dollygrip.render.focus import focused
from dollygrip.render.lettering import PAPER, lettered
from dollygrip.render.light import Lighting
from dollygrip.render.packets import Eye
from dollygrip.render.paints import as_paints, mesh_groups
from dollygrip.render.shading import Shot
from dollygrip.render.stage import Stage, glass_trees, rotation_matrix, staged
from dollygrip.render.textures import Pixels
from dollygrip.render.walker import SHIRTS, Walker

SIZE = (640, 360)
LONGEST_SIDE = 8192

SUN: Vec = (-0.42, -0.5, 0.76)
"""Towards the sun, which is in line with no axis."""

KEY_ASIDE_DEG = 50.0
"""A key light that follows the shot stands this far round from the camera, on its left."""

KEY_LIGHTS = ("sun", "shot")
SUPERSAMPLES = (1, 2, 3, 4)

_NO_LIMBS = np.empty((0, LIMB_COLUMNS))


class Frame(NamedTuple):
    """A picture, with what is in each of its pixels."""

    colour: Pixels
    depth: NDArray[np.float32]
    """Metres along the view axis; inf for the sky."""
    objects: NDArray[np.int32]
    """Indices into `names`; 0 for the sky."""
    names: list[str]
    """The sky, then the level's objects, the movers and the figures."""

    def mask(self, name: str) -> NDArray[np.bool_]:
        """The pixels that show the object, mover or subject of that name."""
        if name not in self.names:
            raise BadInput(f'the picture has no object "{name}"; {suggestion(name, self.names)}')
        return np.isin(self.objects, [index for index, each in enumerate(self.names) if each == name])


class _Exposed(NamedTuple):
    colour: Pixels
    depths: NDArray[np.float32]
    parts: NDArray[np.int32]
    cast: dict[str, Floats]
    """The limbs of each figure."""


def checked_size(size: tuple[int, int]) -> tuple[int, int]:
    if len(size) != 2 or not all(1 <= side <= LONGEST_SIDE and side == int(side) for side in size):
        raise BadInput(f"a picture's size must be a width and a height from 1 to {LONGEST_SIDE} pixels, not {size}")
    return int(size[0]), int(size[1])


class Renderer:
    """Draws frames of one scene. A lens's vertical field of view is kept, and `size` decides the aspect.

    `sun` points towards the key light. With `key_light="shot"` it is moved round, at each cut, to light the new shot
    from beside the camera. With `supersample`, each pixel is the mean of so many across and down: slower, and finer.
    """

    def __init__(
        self,
        scene: Scene,
        size: tuple[int, int] = SIZE,
        *,
        sun: Vec = SUN,
        key_light: Literal["sun", "shot"] = "sun",
        depth_of_field: bool = True,
        supersample: int = 1,
    ) -> None:
        if key_light not in KEY_LIGHTS:
            raise BadInput(f'there is no key light "{key_light}"; {suggestion(key_light, KEY_LIGHTS)}')
        if not any(as_vec("sun", sun)):
            raise BadInput("sun must be a direction, not (0, 0, 0)")
        if supersample not in SUPERSAMPLES:
            raise BadInput(f"supersample must be one of {SUPERSAMPLES}, not {supersample}")
        self.scene, self.size = scene, checked_size(size)
        self._depth_of_field, self._supersample = depth_of_field, supersample
        checked_size((size[0] * supersample, size[1] * supersample))
        self._sun, self._follows_shot = np.array(sun) / math.hypot(*sun), key_light == "shot"
        self._lit_shot: int | None = None
        self._walkers: dict[str, Walker] = {}
        self._paint()

    def draw(
        self,
        view: Camera | Layout,
        subjects: Mapping[str, Subject] | None = None,
        *,
        label: str = "",
        caption: str = "",
        **others: Any,
    ) -> Pixels:
        """The picture, as (height, width, 3) sRGB bytes. The other options are those of `frame`."""
        return lettered(self._frame(view, subjects, **others).colour, label=label, caption=caption)

    def frame(
        self,
        view: Camera | Layout,
        subjects: Mapping[str, Subject] | None = None,
        *,
        time_s: float | None = None,
        figures: Mapping[str, Figure] | None = None,
        marks: Iterable[Mark] = (),
    ) -> Frame:
        """The picture with its depths and objects, which are those of the main view.

        With `time_s`, movers that have poses are drawn where they are then, and the subjects walk from call to call.
        A subject is drawn as a person, unless `figures` has a figure of the same name.
        """
        colour, depths, parts, cast = self._frame(view, subjects, time_s=time_s, figures=figures, marks=marks)
        names = ["sky", *self._names, *cast]
        limbs = np.repeat(np.arange(len(names) - len(cast), len(names)), [len(rows) for rows in cast.values()])
        return Frame(colour, depths, np.r_[0, self._object_of_part, limbs].astype(np.int32)[parts + 1], names)

    def pose(self, time_s: float, subjects: Mapping[str, Subject]) -> dict[str, Figure]:
        """Walks the subjects' figures on to that time, without drawing."""
        for name in subjects:
            if name not in self._walkers:
                self._walkers[name] = Walker(SHIRTS[len(self._walkers) % len(SHIRTS)])
        return {name: self._walkers[name].pose(time_s, subject) for name, subject in subjects.items()}

    def _paint(self) -> None:
        groups, self._movers = mesh_groups(self.scene), self.scene.world.movers
        self._paints, self._glass = as_paints(self.scene), glass_trees(self.scene.world)
        level = {name: index for index, name in enumerate(dict.fromkeys(mesh.name for mesh in groups[0]), 1)}
        self._names = [*level, *self._movers]
        solids = len(level) + np.arange(len(groups))
        of_movers = np.repeat(solids[1:], [len(group) for group in groups[1:]])
        self._object_of_part = np.r_[[level[mesh.name] for mesh in groups[0]], of_movers, solids]

    def _frame(
        self,
        view: Camera | Layout,
        subjects: Mapping[str, Subject] | None,
        *,
        time_s: float | None = None,
        figures: Mapping[str, Figure] | None = None,
        marks: Iterable[Mark] = (),
    ) -> _Exposed:
        world, subjects, figures = self.scene.world, subjects or {}, figures or {}
        layout = view if isinstance(view, Layout) else Layout(view)
        if world.movers != self._movers:
            self._paint()
        people = self.pose(time_s or 0.0, {name: each for name, each in subjects.items() if name not in figures})
        cast = {name: figure.rows() for name, figure in {**people, **figures}.items()}
        solids = world.solids.copy() if time_s is None else world.solids_at(time_s)[0]
        scale = max((subject.scale for subject in subjects.values()), default=1.0)
        lighting = Lighting(self._key_light(layout.main), True, scale)
        discs = mark_rows(marks)

        def shoot(camera: Camera, width: int, height: int) -> _Exposed:
            # A camera in a subject is that subject's own view, which its figure would fill.
            shown = cast | {name: _NO_LIMBS for name, subject in subjects.items() if _holds(subject, camera)}
            fine = self._supersample
            with staged(solids, self._glass, np.concatenate([_NO_LIMBS, *shown.values()]), discs) as stage:
                eye = _eye(stage, camera, fine * width, fine * height)
                film = expose(Shot(stage, self._paints, eye, lighting), fine * width, fine * height)
            if self._depth_of_field:
                film = film._replace(colours=focused(camera.lens, film.colours, film.depths))
            pixels = develop(film) if fine == 1 else np.array(Image.fromarray(develop(film)).reduce(fine))
            middles = np.s_[fine // 2 :: fine, fine // 2 :: fine]
            return _Exposed(pixels, film.depths[middles], film.parts[middles], shown)

        main = shoot(layout.main, *self.size)
        for inset in layout.insets:
            if (window := _framed(main.colour, inset)).size:
                window[:] = shoot(inset.camera, window.shape[1], window.shape[0]).colour
        return main

    def _key_light(self, camera: Camera) -> Vec:
        if self._follows_shot and camera.shot != self._lit_shot:
            right = rotation_matrix(camera.rotation_xyzw)[:, 0]
            bearing, level = math.atan2(-right[0], right[1]) - math.radians(KEY_ASIDE_DEG), math.hypot(*self._sun[:2])
            self._sun[:2], self._lit_shot = (level * math.cos(bearing), level * math.sin(bearing)), camera.shot
        return as_vec("sun", self._sun)


def _holds(subject: Subject, camera: Camera) -> bool:
    x, y, z = camera.position - subject.position
    return math.hypot(x, y) < subject.radius and 0 < z < subject.height


def _eye(stage: Stage, camera: Camera, width: int, height: int) -> Eye:
    right, up, back = rotation_matrix(camera.rotation_xyzw).T
    pixel = 2 * camera.lens.half_height / height
    corner = pixel * (up * height - right * width) / 2
    vectors = camera.position - stage.solids[0]["centre"], -back, corner, pixel * right, -pixel * up
    position, forward, to_corner, across, down = (as_vec("a camera's pose", each) for each in vectors)
    return Eye(position, forward, to_corner, across, down, False, np.full((1, 1), float(camera.lens.near)))


def _framed(picture: Pixels, inset: Viewport) -> Pixels:
    """Draws an inset's border, and gives the part of the picture inside it."""
    height, width = picture.shape[:2]
    edges = np.array([[inset.top, inset.top + inset.height], [inset.left, inset.left + inset.width]]).clip(0, 1)
    (top, bottom), (left, right) = np.rint(edges * [[height], [width]]).astype(int)
    border = max(height // 180, 1)
    picture[max(top - border, 0) : bottom + border, max(left - border, 0) : right + border] = PAPER
    return picture[top:bottom, left:right]
