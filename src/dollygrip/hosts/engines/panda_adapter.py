"""Rigs in Panda3D."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from dollygrip.geometry.scene import joined
from dollygrip.hosts.engines.adapter import Adapter, Part, Survey, unique
from dollygrip.hosts.engines.bodies import Frames
from dollygrip.model.arrays import Bools, Floats, Ints
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.extras import import_extra
from dollygrip.model.layout import Viewport
from dollygrip.model.subject import Subject
from dollygrip.rigs.rig import Rig

TASK_SORT = 45
"""After the game's own tasks, its intervals (20) and its collisions (30); before the frame is drawn (50)."""

INSET_SORT = 5
"""Over the main view (0), and under the game's 2D layer (10)."""


class Panda3D(Adapter):
    """Builds the world from what is drawn under `base.render`, and takes over `base.camera`.

    `subjects` maps names to nodes. `movers` are nodes, or their names or globs, that the game will move; actors and
    physics bodies are found unasked.
    """

    _own_forward = "y"

    def __init__(
        self,
        base: Any,
        subjects: Mapping[str, Any] | None = None,
        *,
        movers: Iterable[Any] = (),
        forward: str | Mapping[str, str | None] | None = _own_forward,
        height: float | Mapping[str, float] | None = None,
        ignore: Iterable[str] = (),
        see_through: Iterable[str] = (),
        camera_radius: float | None = None,
    ) -> None:
        self._core = core = import_extra("panda3d.core", "panda3d", "The Panda3D adapter")
        if getattr(base, "cam", None) is None or not isinstance(base.cam.node().get_lens(), core.PerspectiveLens):
            raise BadInput("Panda3D takes a ShowBase that has a window or a buffer, and a perspective lens")
        if core.get_default_coordinate_system() != core.CS_zup_right:
            raise BadInput("Panda3D's coordinate-system must be zup-right, which is its default")
        if not isinstance(subjects or {}, Mapping):
            raise BadInput(f'subjects must be like {{"hero": node}}, not {type(subjects).__name__}')
        self._base, self._root, self._task = base, base.render, None
        self._region, self._eye = base.cam.node().get_display_region(0), base.cam.node()
        self._insets: list[tuple[Any, Any]] = []
        self._hidden: dict[str, tuple[Any, Floats, Ints, Bools]] = {}
        super().__init__(
            self._survey(subjects or {}, [movers] if isinstance(movers, str | core.NodePath) else movers),
            forward=forward,
            height=height,
            ignore=ignore,
            see_through=see_through,
            camera_radius=camera_radius,
        )
        base.disable_mouse()
        base.camera.wrt_reparent_to(self._root)
        base.camera.set_scale(1)
        base.cam.clear_transform()

    @property
    def aspect(self) -> float:
        return (self._region.get_pixel_width() or 1) / (self._region.get_pixel_height() or 1)

    def attach(self, rig: Rig) -> None:
        """Updates the rig on every frame from now on, in place of any other. One that has run before starts afresh."""
        if getattr(rig, "camera", None) is not None:
            rig.teleport()
        self.update(rig, 0.0)
        self.detach()

        def each_frame(task: Any) -> Any:
            self.update(rig)
            return task.cont

        self._task = self._base.task_mgr.add(each_frame, "dollygrip", sort=TASK_SORT)

    def detach(self) -> None:
        """Leaves the camera where it is, and closes any insets."""
        if self._task is not None:
            self._task.remove()
        self._task = None
        self._show_insets(())

    def update(self, rig: Rig, dt: float | None = None) -> Camera:
        """One frame: reads the nodes, updates the rig and sets the camera. By default `dt` is the global clock's."""
        return self._step(rig, self._core.ClockObject.get_global_clock().dt if dt is None else dt)

    def add_subject(self, name: str, node: Any, *, forward: str | None = "y", height: float | None = None) -> None:
        """Adds a subject that has been spawned since the world was built, or gives a name to a new node."""
        path = self._in_scene(node)
        self._enlist(name, self._part(path, ()), forward, height)
        for mover in [mover for mover, handle in self._movers.items() if path.is_ancestor_of(handle)]:
            self.world.remove_mover(mover)
        self._index()

    def add_mover(self, node: Any) -> None:
        """Adds a mover that has been spawned since the world was built."""
        path = self._in_scene(node)
        if path in self._handles:
            return
        part = self._part(path, self._handles)
        if not part.meshes:
            raise BadInput(f'mover "{path.name}" shows nothing that could block a camera')
        name = unique(path.name, dict.fromkeys([*self.world.movers, *self._hidden]))
        self._hidden[name] = path, *joined(self._own_meshes(part))
        self.subjects()

    def subjects(self) -> dict[str, Subject]:
        is_here = self._root.is_ancestor_of
        if self._hidden or not all(map(is_here, self._handles)) or any(map(_is_unseen, self._movers.values())):
            self._take_attendance()
        return super().subjects()

    def _take_attendance(self) -> None:
        """Forgets what has left the scene, and keeps movers out of the world while they are hidden."""
        is_here = self._root.is_ancestor_of
        for name, path in self._movers.items():
            if (_is_unseen(path) or not is_here(path)) and name in self.world.movers:
                shape = self.world.shapes[1 + self.world.movers.index(name)]
                self._hidden[name] = path, shape.vertices, shape.faces, shape.see_through
                self.world.remove_mover(name)
        for name, (path, vertices, faces, see_through) in list(self._hidden.items()):
            if not is_here(path):
                del self._hidden[name]
            elif not _is_unseen(path):
                self.world.add_mover(name, vertices, faces, see_through=see_through)
                self._movers[name] = self._hidden.pop(name)[0]
        if gone := [name for name, (path, _) in self._cast.items() if not is_here(path)]:
            self._cast = {name: member for name, member in self._cast.items() if name not in gone}
            self._index()

    def _survey(self, subjects: Mapping[str, Any], movers: Iterable[Any]) -> Survey:
        from dollygrip.hosts.engines.panda_scene import drawn, meshes_under, moves_by_itself

        cast = {name: self._in_scene(node) for name, node in subjects.items()}
        apart = {self._base.camera, *cast.values()}
        asked = [path for mover in movers for path in self._found(mover)]
        # What a subject carries is part of it, even if it is listed as a mover.
        loose = [path for path in asked if apart.isdisjoint(path.ancestors)]
        loose += filter(moves_by_itself, drawn(self._root, apart))
        stops = apart | set(loose)
        parts: dict[str, Part] = {}
        for path in dict.fromkeys(loose):
            parts[unique(path.name, parts)] = self._part(path, stops)
        level = meshes_under(self._root, self._root, stops)
        return Survey(level, parts, {name: self._part(path, apart) for name, path in cast.items()})

    def _part(self, path: Any, stops: Iterable[Any]) -> Part:
        from dollygrip.hosts.engines.panda_scene import meshes_under

        return Part(path, meshes_under(path, self._root, {self._base.camera, *stops}))

    def _found(self, mover: Any) -> list[Any]:
        if not isinstance(mover, str):
            return [self._in_scene(mover)]
        if not (paths := list(self._root.find_all_matches(f"**/{mover};+i"))):
            names = (path.name for path in self._root.find_all_matches("**/*"))
            raise BadInput(f'no node is called "{mover}"; {suggestion(mover, filter(None, names))}')
        return paths

    def _in_scene(self, node: Any) -> Any:
        """A handle of our own, which the game's `remove_node` does not empty."""
        if not isinstance(node, self._core.NodePath) or node.is_empty():
            raise BadInput(f"a subject or a mover must be a NodePath that is not empty, not {node!r}")
        if not self._root.is_ancestor_of(node):
            raise BadInput(f'"{node.name}" is not in the scene; reparent it to render first')
        return self._core.NodePath(node)

    def _reader(self, handles: Sequence[Any]) -> Callable[[], Frames]:
        # Panda3D copies a vector into its own arrays much more quickly than Python unpacks one.
        count, root, rows = max(len(handles), 1), self._root, list(enumerate(handles))
        positions, rotations = (
            self._core.PTA_LVecBase3f.empty_array(count),
            self._core.PTA_LVecBase4f.empty_array(count),
        )
        views = [np.asarray(memoryview(array))[: len(handles)] for array in (positions, rotations)]

        def read() -> Frames:
            for index, path in rows:
                transform = path.get_transform(root)
                positions[index], rotations[index] = transform.get_pos(), transform.get_norm_quat()
            return Frames(views[0].astype(float), views[1].astype(float))

        return read

    def _show(self, camera: Camera, insets: Sequence[Viewport]) -> None:
        self._aim(self._base.camera, self._eye.get_lens(), camera, self.aspect)
        if insets or self._insets:
            self._show_insets(insets)

    def _show_insets(self, insets: Sequence[Viewport]) -> None:
        window, main = self._base.win, self._eye
        while len(self._insets) > len(insets):
            region, path = self._insets.pop()
            window.remove_display_region(region)
            path.remove_node()
        while len(self._insets) < len(insets):
            path = self._root.attach_new_node(self._core.Camera("inset", main.get_lens().make_copy()))
            path.node().set_camera_mask(main.get_camera_mask())
            region = window.make_display_region()
            region.sort, region.camera, region.clear_color = INSET_SORT, path, window.get_clear_color()
            region.set_clear_color_active(True)
            region.set_clear_depth_active(True)
            self._insets.append((region, path))
        for (region, path), inset in zip(self._insets, insets, strict=True):
            region.set_dimensions(inset.left, inset.left + inset.width, 1 - inset.top - inset.height, 1 - inset.top)
            self._aim(path, path.node().get_lens(), inset.camera, self.aspect * inset.width / inset.height)

    def _aim(self, path: Any, lens: Any, camera: Camera, aspect: float) -> None:
        (x, y, z, w), optics = camera.rotation_xyzw.tolist(), camera.lens
        # A quarter turn about its own X, because Panda3D's camera looks along +Y with +Z up.
        rotation = self._core.Quat(w + x, x - w, y - z, z + y)
        rotation.normalize()
        path.set_pos_quat(tuple(camera.position.tolist()), rotation)
        lens.set_fov(2 * math.degrees(math.atan(optics.half_height * aspect)), optics.fov_y_deg)
        lens.set_near(self._near(optics, aspect))


def _is_unseen(path: Any) -> bool:
    return path.is_hidden() or path.is_stashed()
