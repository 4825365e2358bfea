"""The scene from outside: the level, movers, subjects, frustums, paths and the roadmap."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from dollygrip.geometry.primitives import cylinder
from dollygrip.geometry.scene import Mesh, Scene, joined
from dollygrip.hosts.viewer.shows import Moment
from dollygrip.model.arrays import Bools, Floats
from dollygrip.model.camera import Camera
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track
from dollygrip.render.lettering import BAD, GOOD
from dollygrip.roadmap.roadmap import Roadmap

SUBJECT, INSET, ROADMAP = (230, 120, 20), (90, 90, 200), (70, 130, 220)

MOST_LINKS, MOST_STEPS = 300_000, 20_000
_OPENCV_AXES = Rotation.from_rotvec((math.pi, 0, 0))


class Outside:
    """Browsers draw in float32, so all is drawn relative to `origin`, a point in the level."""

    def __init__(self, canvas: Any, scene: Scene, origin: Floats, scale: float) -> None:
        self._canvas, self._scene, self.origin, self._scale = canvas, scene, origin, scale
        self._level: list[Any] = []
        self._placed: dict[str, Any] = {}
        self._ceiling = math.inf
        canvas.configure_default_lights(cast_shadow=False)
        self.cut_away(math.inf)
        for index, (mover, shape) in enumerate(zip(scene.movers.values(), scene.world.shapes[1:], strict=False)):
            self._placed[f"mover {index}"] = canvas.add_frame(f"/mover {index}", show_axes=False)
            self._add_meshes(f"/mover {index}", mover.meshes, shape.pivot, math.inf)

    def cut_away(self, above: float) -> None:
        """Leaves out the faces that lie wholly above that height, so that rooms can be seen into."""
        for handle in self._level:
            handle.remove()
        self._ceiling, self._level = above, self._add_meshes("/level", self._scene.meshes, self.origin, above)

    def picked(self, eye: Sequence[float], direction: Sequence[float]) -> tuple[Floats, str] | None:
        """The point and object that a click shows."""
        start, way = self.origin + eye, np.array(direction) / np.linalg.norm(direction)
        if start[2] > self._ceiling and way[2] < 0:
            start = start + way * (self._ceiling - start[2]) / way[2]
        hit = self._scene.world.first_hit(start, way)
        return None if hit.names[0] is None else (start + way * hit.distances, hit.names[0])

    def show_roadmap(self, roadmap: Roadmap) -> Any:
        """The links between spheres: the nearest ones, in a vast level."""
        ends = roadmap.centres[roadmap.links] - self.origin
        ends = ends[np.argsort(np.linalg.norm(ends[:, 0], axis=1))[:MOST_LINKS]]
        return self._canvas.add_line_segments("/roadmap", ends, ROADMAP, thickness=1.0, thickness_units="screen")

    def show_paths(self, track: Track, faulty: Bools, motions: Mapping[str, Motion]) -> None:
        """The camera's path, red where a frame is faulty and broken at cuts; and the subjects' paths."""
        frames = np.unique(np.r_[np.arange(0, len(track), 1 + len(track) // MOST_STEPS), len(track) - 1])
        pairs = np.column_stack([frames[:-1], frames[1:]])
        uncut = pairs[track.shots[pairs[:, 0]] == track.shots[pairs[:, 1]]]
        self._lines("/camera path", track.positions[uncut], np.where(faulty[uncut][..., None], BAD, GOOD))
        walks = [np.empty((0, 2, 3)), *(motion.positions[pairs] for motion in motions.values())]
        self._lines("/walks", np.concatenate(walks) + np.array([0, 0, 0.05 * self._scale]), np.array(SUBJECT))

    def show(self, moment: Moment) -> None:
        shown = {*self._show_cameras([moment.layout.main, *(inset.camera for inset in moment.layout.insets)])}
        for name, subject in moment.subjects.items():
            if (key := f"subject {name}") not in self._placed:
                # Names go in the label, which is text, and not in the path, which viser parses.
                path, shape = f"/subject {len(self._placed)}", cylinder((0, 0, 0), subject.radius, subject.height)
                self._placed[key] = self._canvas.add_mesh_simple(path, *shape, color=SUBJECT, flat_shading=True)
                self._canvas.add_label(
                    f"{path}/name", name, position=(0, 0, 1.1 * subject.height), anchor="bottom-center"
                )
            self._placed[key].position = subject.position - self.origin
            shown.add(key)
        for index, solid in enumerate(self._scene.world.solids_at(moment.time_s)[0, 1 : 1 + len(self._scene.movers)]):
            mover = self._placed[f"mover {index}"]
            mover.position, mover.wxyz = solid["centre"] - self.origin, np.roll(solid["rotation_xyzw"], 1)
            shown.add(f"mover {index}")
        for key, handle in self._placed.items():
            handle.visible = key in shown

    def _show_cameras(self, cameras: list[Camera]) -> Iterable[str]:
        for index, camera in enumerate(cameras):
            key, fov, aspect = f"camera {index}", math.radians(camera.lens.fov_y_deg), camera.lens.aspect
            if key not in self._placed:
                looks = {"color": INSET if index else (20, 20, 20), "thickness": 3.0, "thickness_units": "screen"}
                self._placed[key] = self._canvas.add_camera_frustum(
                    f"/{key}", fov, aspect, scale=self._scale / 2, **looks
                )
            frustum = self._placed[key]
            frustum.fov, frustum.aspect, frustum.position = fov, aspect, camera.position - self.origin
            frustum.wxyz = (Rotation.from_quat(camera.rotation_xyzw) * _OPENCV_AXES).as_quat(scalar_first=True)
            yield key

    def _lines(self, name: str, ends: Floats, colours: Any) -> None:
        looks = {"thickness": 3.0, "thickness_units": "screen"}
        self._canvas.add_line_segments(name, ends - self.origin, colours.astype(np.uint8), **looks)

    def _add_meshes(self, parent: str, meshes: Sequence[Mesh], origin: Floats, above: float) -> list[Any]:
        """One for each colour, since a browser slows with the number of meshes."""
        groups, handles = defaultdict(list), []
        for mesh in meshes:
            groups[_flat_colour(mesh), mesh.see_through].append(mesh)
        for index, ((colour, see_through), group) in enumerate(groups.items()):
            vertices, faces, _ = joined(group)
            faces = faces[vertices[faces, 2].min(axis=1) <= above]
            looks = {"color": colour, "opacity": 0.3 if see_through else None, "side": "double", "flat_shading": True}
            if len(faces):
                handles.append(self._canvas.add_mesh_simple(f"{parent}/{index}", vertices - origin, faces, **looks))
        return handles


def _flat_colour(mesh: Mesh) -> tuple[int, ...]:
    """About its mean colour, as coarse sRGB bytes."""
    linear = np.array(mesh.material.colour) * (1.0 if mesh.colours is None else mesh.colours.mean(axis=0))
    texture = mesh.material.texture
    shade = linear.clip(0, 1) ** (1 / 2.2) * (255 if texture is None else texture[::16, ::16].mean(axis=(0, 1)))
    return tuple((shade // 16 * 16 + 8).astype(int).tolist())
