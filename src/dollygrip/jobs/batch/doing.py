"""Does jobs, inside a worker. The last level stays loaded, with its roadmaps."""

import os
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from dollygrip.formats.manifest import file_digest
from dollygrip.geometry.scene import Scene
from dollygrip.jobs.bakes import shared_roadmap
from dollygrip.jobs.batch.settings import filled, with_keys
from dollygrip.jobs.steps.filming import Filming, make_film
from dollygrip.jobs.steps.level import Level
from dollygrip.jobs.steps.made import Made
from dollygrip.jobs.steps.optics import Optics
from dollygrip.jobs.steps.outputs import Outputs
from dollygrip.jobs.steps.subjects import Subjects
from dollygrip.jobs.steps.touring import Touring, make_tour
from dollygrip.jobs.steps.transitions import Transition, make_transition
from dollygrip.jobs.steps.voice import Voice
from dollygrip.model.errors import DollygripError
from dollygrip.roadmap.roadmap import Roadmap


class _Notes(Voice):
    def __init__(self) -> None:
        self.kept: list[str] = []

    def note(self, text: str | None, about: object = None) -> None:
        if text:
            self.kept.append(with_keys(f"{about}: {text}" if about else text))


_NOTES = _Notes()


class _HeldLevel(Level):
    """Is read once, and baked once for each size of camera."""

    voice = _NOTES
    bakes: Path
    on_loading: Callable[[bool], None]

    def hold(self, bakes: Path, on_loading: Callable[[bool], None]) -> None:
        self.bakes, self.on_loading = bakes, on_loading
        self.digests: dict[str, str | None] = {}
        self._scene: Scene | None = None
        self._roadmaps: dict[float, Roadmap] = {}

    def load(self, subjects: Sequence[str] = (), forwards: Mapping[str, str] | None = None) -> Scene:
        asked = list(subjects), {name: axis for name, axis in (forwards or {}).items() if name in subjects}
        if self._scene is None or asked != self._asked:
            self._scene, self._roadmaps, started = None, {}, time.time_ns()
            self.on_loading(True)
            scene = super().load(subjects, forwards)
            self.digests = {self._named(path): _digest_since(path, started) for path in scene.files}
            self.on_loading(False)
            self._scene, self._notes = scene, list(_NOTES.kept)
            self._asked: object = asked
        _NOTES.kept = list(self._notes)
        return self._scene

    def roadmap(self, scene: Scene, camera_radius: float) -> Roadmap:
        if camera_radius not in self._roadmaps:
            self._roadmaps[camera_radius] = super().roadmap(scene, camera_radius)
        return self._roadmaps[camera_radius]

    def _baked(self, scene: Scene, camera_radius: float) -> Roadmap:
        return shared_roadmap(scene.world, camera_radius, self.bakes)

    def _named(self, path: Path) -> str:
        """As relative as the level's own path, so that a project can be moved with its results."""
        return (path if path == self.path or self.path.is_absolute() else Path(os.path.relpath(path))).as_posix()


class Doer:
    """`on_loading` is told when the reading of a level starts, and when it has ended well."""

    def __init__(self, scratch: Path, on_loading: Callable[[bool], None]) -> None:
        self._scratch, self._on_loading = scratch, on_loading
        self._held: dict[str, _HeldLevel] = {}

    def do(self, order: dict[str, Any]) -> dict[str, Any]:
        """Leaves the job's files in a new folder, the `stage` of the reply."""
        stage, _NOTES.kept = self._scratch / uuid.uuid4().hex, []
        try:
            return {"stage": str(stage), **self._done(order, stage)}
        except DollygripError as error:
            cause = with_keys(error)
        except MemoryError:
            cause = "ran out of memory; try fewer workers"
        except Exception as error:  # Whatever it is, the other jobs go on.
            cause = f"{type(error).__name__}: {error}"
        return {"stage": str(stage), "error": cause.replace(f"{stage}{os.sep}", "")}

    def _done(self, order: dict[str, Any], stage: Path) -> dict[str, Any]:
        settings = order["settings"] | {"output": [str(stage / name) for name in order["output"]]}
        settings |= {"overview": str(stage / order["overview"])} if order["overview"] else {}
        stage.mkdir()  # Not its parents: if the batch has gone, so has the scratch folder.
        for name in filter(None, [*order["output"], order["overview"]]):
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
        if order["scene"] not in self._held:
            self._held = {order["scene"]: filled(_HeldLevel, settings)}
            self._held[order["scene"]].hold(self._scratch / order["bakes"], self._on_loading)
        level = self._held[order["scene"]]
        named = [*map(Path, order["inputs"][1:]), *filled(Subjects, settings).files]
        inputs = {path.as_posix(): file_digest(path) for path in dict.fromkeys(named)}
        made = _make(order["kind"], level, settings, order["seed"])
        written = sorted(Path(folder, name) for folder, _, names in os.walk(stage) for name in names)
        return {
            "inputs": level.digests | inputs,
            "files": {path.relative_to(stage).as_posix(): file_digest(path) for path in written},
            "report": made.score.as_json(),
            "details": made.details,
            "notes": _NOTES.kept,
        }


def _make(kind: str, level: Level, settings: dict[str, Any], seed: int) -> Made:
    camera, outputs, subjects = filled(Optics, settings), filled(Outputs, settings), filled(Subjects, settings)
    if kind == "tour":
        return make_tour(level, filled(Touring, settings), camera, outputs, seed)
    if kind == "film":
        return make_film(level, subjects, filled(Filming, settings), camera, outputs, seed)
    return make_transition(level, subjects, filled(Transition, settings), camera, outputs, seed)


def _digest_since(path: Path, started_ns: int) -> str | None:
    """A file that was saved after the reading started may not be what was read."""
    digest = file_digest(path)
    return "changed" if digest and started_ns < path.stat().st_ctime_ns <= time.time_ns() else digest
