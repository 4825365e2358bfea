"""Plays a scene in Blender, and records what it would render: modifiers, constraints, NLA and instances included.

The record is a `.sampled` file, in the container of model/store.py.
"""

import json
from collections.abc import Collection, Generator, Mapping
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .surfaces import Surface, points_of, surface_of
from .visibility import SHAPELESS, as_rendered, is_rendered

VERSION = 1
MOST_FRAMES = 500_000
MOST_TRACKED_POINTS = 300_000_000
"""Over all frames: 3.6 GB."""
TRACKED_VERTICES = 2048
"""Of a mesh that changes shape, an even share of about this many is recorded on every frame."""


class Refusal(Exception):
    """Something that the user can mend, in one line."""


class Part:
    """An object, or one instance that an object makes. Its pose and shape are kept for the frames that change them."""

    def __init__(self, name: str, parent: str | None, skeleton: str | None = None) -> None:
        self.name, self.parent, self.skeleton = name, parent, skeleton
        self.surface: int | None = None
        self.matrices: dict[int, np.ndarray] = {}
        self.shapes: dict[int, np.ndarray] = {}

    def place(self, step: int, matrix: Any) -> None:
        _keep_if_new(self.matrices, step, np.array(matrix, np.float32))

    def clothe(self, step: int, number: int, rest: np.ndarray) -> None:
        self.surface, self.rest, self.shown_from = number, rest, step

    def reshape(self, step: int, points: np.ndarray) -> int:
        """Gives the number of points that this adds. A mesh that gains or loses vertices carries its first shape."""
        if not self.shapes:
            even = np.arange(0, len(self.rest), 1 + len(self.rest) // TRACKED_VERTICES)
            self.tracked = np.unique(np.r_[even, self.rest.argmin(axis=0), self.rest.argmax(axis=0)])
            self.shapes[self.shown_from] = self.rest[self.tracked]
        if len(points) != len(self.rest):
            points = self.rest + (_middle(points) - _middle(self.rest))
        return len(self.tracked) * _keep_if_new(self.shapes, step, points[self.tracked])


class Sampler:
    def __init__(self, scene: Any, layer: Any, frames: range, left_out: Collection[str] = ()) -> None:
        if len(frames) > MOST_FRAMES:
            raise Refusal(f"its {len(frames):,} frames are over the limit of {MOST_FRAMES:,}")
        self.scene, self.layer, self.frames, self.left_out = scene, layer, frames, left_out
        self._objects: dict[str, Part] = {}
        self._instances: dict[tuple[Any, ...], Part] = {}
        self._surfaces: list[Surface] = []
        self._changed: dict[str, bool] = {}
        """The objects that the latest frame touched, and whether it touched their shape."""
        self._instanced: set[str] = set()
        """The objects that make instances, and those that they are made of."""
        self._settled: set[str] = set()
        """The objects that will bring no new mesh or instance, however they move."""
        self._notes: dict[str, None] = {}
        self._tracked_points = 0

    def play(self) -> Generator[float, None, None]:
        """Yields the share that is done after each frame. The scene is left as it was, even if this is closed early."""
        with as_rendered(self.scene, self.layer):
            bpy.app.handlers.frame_change_post.append(self._notice_changes)
            try:
                for step, frame in enumerate(self.frames):
                    self._changed.clear()
                    self.scene.frame_set(frame)
                    if not step:
                        self._list_objects()
                    self._record(step)
                    yield (step + 1) / len(self.frames)
            finally:
                bpy.app.handlers.frame_change_post.remove(self._notice_changes)

    def save(self, path: Path, more: Mapping[str, Any] | None = None) -> None:
        parts = [*self._objects.values(), *self._instances.values()]
        arrays: dict[str, Any] = {"matrices": np.array([next(iter(part.matrices.values())) for part in parts])}
        for number, surface in enumerate(self._surfaces):
            arrays |= {f"{name} {number}": getattr(surface, name) for name in ("vertices", "faces", "slots")}
        for number, part in enumerate(parts):
            for name, changes in (("matrices", part.matrices), ("shapes", part.shapes)):
                if len(changes) > 1:
                    arrays[f"{name} {number}"] = np.array(list(changes.values()))
                    arrays[f"{name} {number} steps"] = np.array(list(changes))
            if len(part.shapes) > 1:
                arrays[f"tracked {number}"] = part.tracked
        header = {
            "format": "dollygrip-sampled-scene",
            "version": VERSION,
            "scale": metres_per_unit(self.scene),
            "fps": frame_rate(self.scene),
            "size": picture_size(self.scene),
            "frames": (self.frames.start, self.frames.stop),
            "parts": [(part.name, part.parent, part.skeleton, part.surface) for part in parts],
            "surfaces": [(surface.name, surface.materials) for surface in self._surfaces],
            "notes": list(self._notes),
            **(more or {}),
        }
        with path.open("wb") as file:
            np.savez(file, header=np.array(json.dumps(header)), **arrays)

    def _notice_changes(self, _: Any, graph: Any) -> None:
        for update in graph.updates:
            if isinstance(update.id, bpy.types.Object):
                name = update.id.original.name_full
                self._changed[name] = update.is_updated_geometry or self._changed.get(name, False)

    def _list_objects(self) -> None:
        objects = [each for each in self.layer.objects if each.evaluated_get(self.layer.depsgraph).is_evaluated]
        for each in objects:
            skeleton = each.find_armature() if each.type == "MESH" else None
            names = (other.name_full if other else None for other in (each.parent, skeleton))
            self._objects[each.name_full] = Part(each.name_full, *names)
        dressed = {name for part in self._objects.values() for name in (part.parent, part.skeleton)}
        self._bare = {each.name_full for each in objects if each.type == "ARMATURE" and each.pose.bones} - dressed
        self._originals = {each.name_full: each for each in objects}

    def _record(self, step: int) -> None:
        for name in self._objects.keys() & self._changed if step else self._objects:
            part, evaluated = self._objects[name], self._originals[name].evaluated_get(self.layer.depsgraph)
            part.place(step, evaluated.matrix_world)
            if name in self._bare or part.surface is not None:
                self._record_shape(step, part, evaluated, self._changed.get(name, False), {})
            if evaluated.type == "MESH" and evaluated.hide_render and part.surface is not None:
                self._note_part_time(part)
        # Going through a forest's instances takes far longer than a frame does, so it is done only when needed.
        if not step or not self._settled.issuperset(self._changed):
            self._record_new_and_instanced(step)

    def _record_new_and_instanced(self, step: int) -> None:
        shared: dict[int, int] = {}
        for instance in self.layer.depsgraph.object_instances:
            evaluated = instance.object
            name = evaluated.original.name_full
            owner = instance.parent.original.name_full if instance.is_instance else name
            if step and owner not in self._changed and name not in self._changed:
                continue
            if instance.is_instance:
                self._instanced |= {owner, name}
            wanted = evaluated.type == "MESH" and owner in self._objects and owner not in self.left_out
            if not (wanted and is_rendered(instance)):
                continue
            part = self._instance(step, instance, owner, name) if instance.is_instance else self._objects[name]
            if part and (instance.is_instance or part.surface is None):
                if step and part.surface is None:
                    self._note_part_time(part)
                self._record_shape(step, part, evaluated, self._changed.get(name, False), shared)
        for name in self._objects.keys() & self._changed if step else self._objects:
            each = self._originals[name]
            may_emit = any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in each.modifiers)
            if (each.type in SHAPELESS or self._objects[name].surface is not None) and not may_emit:
                self._settled.add(name)
        self._settled -= self._instanced

    def _instance(self, step: int, instance: Any, owner: str, name: str) -> Part | None:
        key = (owner, name, *instance.persistent_id)
        if key not in self._instances:
            if step:
                self._notes[f'instances that "{owner}" makes after the first frame are left out'] = None
                return None
            self._instances[key] = Part(f"{owner}/{name}", owner)
        self._instances[key].place(step, instance.matrix_world)
        return self._instances[key]

    def _record_shape(self, step: int, part: Part, evaluated: Any, changed: bool, shared: dict[int, int]) -> None:
        if part.surface is None:
            if (address := evaluated.data.as_pointer()) not in shared:
                if not len((surface := surface_of(evaluated)).vertices):
                    return
                shared[address] = len(self._surfaces)
                self._surfaces.append(surface)
            part.clothe(step, shared[address], self._surfaces[shared[address]].vertices)
        elif changed and len(points := points_of(evaluated)):
            self._tracked_points += part.reshape(step, points)
            if len(points) != len(part.rest):
                self._notes[f'"{part.name}" gains or loses vertices; it keeps its first shape'] = None
            if self._tracked_points > MOST_TRACKED_POINTS:
                raise Refusal("too much changes shape for too long; shorten the frame range")

    def _note_part_time(self, part: Part) -> None:
        self._notes[f'"{part.name}" is rendered for part of the take; it blocks the camera for all of it'] = None


def frame_rate(scene: Any) -> float:
    return scene.render.fps / scene.render.fps_base


def metres_per_unit(scene: Any) -> float:
    """Blender keeps 0.01 as 0.0099999998."""
    return 1.0 if scene.unit_settings.system == "NONE" else float(f"{scene.unit_settings.scale_length:.7g}")


def picture_size(scene: Any) -> tuple[int, int]:
    """In square pixels."""
    render = scene.render
    return round(render.resolution_x * render.pixel_aspect_x / render.pixel_aspect_y), render.resolution_y


def _keep_if_new(changes: dict[int, np.ndarray], step: int, value: np.ndarray) -> bool:
    if new := not changes or not np.array_equal(next(reversed(changes.values())), value):
        changes[step] = value
    return new


def _middle(points: np.ndarray) -> np.ndarray:
    return (points.min(axis=0) + points.max(axis=0)) / 2
