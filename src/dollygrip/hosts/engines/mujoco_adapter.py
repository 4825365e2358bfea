"""Rigs in MuJoCo."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import rotate, to_angles, view_direction
from dollygrip.geometry.vectors import moved
from dollygrip.hosts.engines.adapter import Adapter
from dollygrip.hosts.engines.bodies import Frames
from dollygrip.hosts.engines.mujoco_scene import named, survey
from dollygrip.model.arrays import Quat, Vec, positive
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput
from dollygrip.model.extras import import_extra
from dollygrip.model.layout import Viewport
from dollygrip.rigs.rig import Rig


class MuJoCo(Adapter):
    """Builds the world from a model as `data` has it posed, and drives a camera.

    `subjects` are bodies: one name, several, or a mapping from names of your own to theirs. `camera` is the name of
    one of the model's, or an `MjvCamera` such as a viewer's; by default it is a new free camera.
    """

    _own_forward = "x"

    def __init__(
        self,
        model: Any,
        data: Any,
        subjects: str | Iterable[str] | Mapping[str, str] = (),
        *,
        camera: Any = None,
        aspect: float = 16 / 9,
        groups: Collection[int] = (0, 1, 2),
        forward: str | Mapping[str, str | None] | None = _own_forward,
        height: float | Mapping[str, float] | None = None,
        ignore: Iterable[str] = (),
        see_through: Iterable[str] = (),
        camera_radius: float | None = None,
    ) -> None:
        self._mujoco = mujoco = import_extra("mujoco", "mujoco", "The MuJoCo adapter")
        if not isinstance(model, mujoco.MjModel) or not isinstance(data, mujoco.MjData):
            raise BadInput(f"MuJoCo takes an MjModel and its MjData, not {type(model).__name__}, {type(data).__name__}")
        self._model, self._data, self._aspect = model, data, positive("aspect", aspect)
        self._clipping, self._free_lens, self._statistics = model.vis.map, model.vis.global_, model.stat
        self._fixed = _plain_camera(model, camera) if isinstance(camera, str) else None
        self.camera = mujoco.MjvCamera() if camera is None or isinstance(camera, str) else camera
        """The `MjvCamera` to draw with."""
        if not isinstance(self.camera, mujoco.MjvCamera):
            raise BadInput(f"camera must be a name or an MjvCamera, not {type(camera).__name__}")
        self._kind = int(mujoco.mjtCamera.mjCAMERA_FREE if self._fixed is None else mujoco.mjtCamera.mjCAMERA_FIXED)
        self._time_s: float | None = None
        self._shown: tuple[Camera, Sequence[Viewport]] | None = None
        if not isinstance(subjects, Mapping):
            subjects = {name: name for name in ([subjects] if isinstance(subjects, str) else subjects)}
        mujoco.mj_kinematics(model, data)  # New data has no poses yet.
        mujoco.mj_comPos(model, data)
        mujoco.mj_camlight(model, data)
        super().__init__(
            survey(model, data, subjects, groups),
            forward=forward,
            height=height,
            ignore=ignore,
            see_through=see_through,
            camera_radius=camera_radius,
        )

    @property
    def aspect(self) -> float:
        return self._aspect

    def update(self, rig: Rig, dt: float | None = None) -> Camera:
        """One frame: reads the bodies, updates the rig and sets the camera. By default `dt` is the simulated time."""
        now_s, before_s = self._data.time, self._time_s
        if dt is None:
            dt = 0.0 if before_s is None else max(now_s - before_s, 0.0)
            if before_s is not None and now_s < before_s:  # The simulation was reset.
                rig.teleport()
        camera = self._step(rig, dt)
        self._time_s = now_s
        return camera

    def render(self, renderer: Any, scene_option: Any = None) -> NDArray[Any]:
        """What a `mujoco.Renderer` draws of the last frame, with the camera's roll and the director's insets."""
        if self._shown is None:
            raise BadInput("there is no picture before the first update")
        (main, insets), rows, columns = self._shown, renderer.height, renderer.width
        picture = self._draw(renderer, main, scene_option)
        for inset in insets:
            # A renderer has one size, so the inset is the middle of a wider view.
            top, left = round(inset.top * rows), round(inset.left * columns)
            place = picture[top : top + round(inset.height * rows), left : left + round(inset.width * columns)]
            tall, wide = place.shape[:2]
            fov_y_deg = 2 * math.degrees(math.atan(inset.camera.lens.half_height * rows / max(tall, 1)))
            wider = replace(inset.camera, lens=replace(inset.camera.lens, fov_y_deg=fov_y_deg))
            middle = np.s_[(rows - tall) // 2 : (rows + tall) // 2, (columns - wide) // 2 : (columns + wide) // 2]
            place[:] = self._draw(renderer, wider, scene_option)[middle]
        self._aim(main, self._aspect)
        return picture

    def _draw(self, renderer: Any, camera: Camera, scene_option: Any) -> NDArray[Any]:
        self._aim(camera, renderer.width / renderer.height)
        renderer.update_scene(self._data, self.camera, scene_option)
        for eye in renderer.scene.camera:  # A free camera has no roll of its own.
            eye.up = rotate(tuple(camera.rotation_xyzw.tolist()), (0.0, 1.0, 0.0))
        return renderer.render()

    def _reader(self, handles: Sequence[Any]) -> Callable[[], Frames]:
        bodies, positions, rotations = np.array(handles, np.intp), self._data.xpos, self._data.xquat
        return lambda: Frames(positions.take(bodies, 0), rotations.take(bodies, 0))

    def _show(self, camera: Camera, insets: Sequence[Viewport]) -> None:
        self._shown = camera, insets
        self._aim(camera, self._aspect)

    def _aim(self, camera: Camera, aspect: float) -> None:
        model, view, lens, fixed = self._model, self.camera, camera.lens, self._fixed
        position, (x, y, z, w) = tuple(camera.position.tolist()), camera.rotation_xyzw.tolist()
        self._clipping.znear = self._near(lens, aspect) / self._statistics.extent
        view.type = self._kind
        if fixed is None:
            view.distance = lens.focus_distance
            view.azimuth, view.elevation, view.lookat = _orbit(position, (x, y, z, w), float(lens.focus_distance))
            self._free_lens.fovy = lens.fov_y_deg
        else:
            view.fixedcamid = fixed
            model.cam_pos[fixed] = self._data.cam_xpos[fixed] = position
            model.cam_quat[fixed], model.cam_fovy[fixed] = (w, x, y, z), lens.fov_y_deg
            self._mujoco.mju_quat2Mat(self._data.cam_xmat[fixed], model.cam_quat[fixed])


@kernel
def _orbit(position: Vec, rotation: Quat, distance: float) -> tuple[float, float, Vec]:
    """A free camera's azimuth, its elevation and the point that it looks at."""
    yaw, pitch, _ = to_angles(rotation)
    return math.degrees(yaw), math.degrees(pitch), moved(position, view_direction(rotation), distance)


def _plain_camera(model: Any, name: str) -> int:
    """The number of a camera that nothing else moves or shapes."""
    index = named(model, "cam", name)
    settings = ("cam_bodyid", "cam_mode", "cam_sensorsize", "cam_projection", "cam_orthographic")
    if any(np.any(getattr(model, setting)[index]) for setting in settings if hasattr(model, setting)):
        raise BadInput(f'camera "{name}" must be a plain <camera name="{name}"/>, directly in the <worldbody>')
    return index
