"""What is filmed: nodes of the level, and files of motion."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from dollygrip.jobs.steps.level import Level
from dollygrip.jobs.steps.voice import Voice
from dollygrip.model.errors import BadInput

if TYPE_CHECKING:
    from dollygrip.geometry.scene import Scene
    from dollygrip.model.motion import Motion

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".bvh")


@dataclass
class Subjects:
    """Each of the last three is given once for all subjects, or once for each."""

    subject: list[str] | None = None
    subject_height: list[float] | None = None
    subject_scale: list[float] | None = None
    subject_forward: list[str] | None = None

    @property
    def files(self) -> list[Path]:
        return [Path(each) for each in self.subject or () if _is_file(each)]

    def load(self, level: Level) -> "tuple[Scene, dict[str, Motion]]":
        """The level without its subjects, and their motions by name, in the order given."""
        from dollygrip.formats.plausibility import stature_doubt
        from dollygrip.formats.subjects import load_motion
        from dollygrip.model.motion import Motion

        given = self.subject or []
        heights = self._each("--subject-height", self.subject_height)
        scales = self._each("--subject-scale", self.subject_scale)
        forwards = self._each("--subject-forward", self.subject_forward)
        nodes = [each for each in given if not _is_file(each)]
        scene = level.load(nodes, {each: axis for each, axis in zip(given, forwards, strict=True) if axis})
        motions: dict[str, Motion] = {}
        for each, height, scale, forward in zip(given, heights, scales, forwards, strict=True):
            if each in nodes:
                name, motion = each, scene.motions[each]
                if height is not None:
                    motion = Motion(motion.times, motion.positions, forwards=motion.forwards, height=height)
                elif level.scale is None:
                    level.voice.note(stature_doubt(name, motion), level.path)
            else:
                name = Path(each).stem if Path(each).stem not in (*motions, *nodes) else each
                motion = load_motion(each, scene.axes, height=height, scale=scale, forward=forward)
            motions[name] = motion
            span = f"from {motion.times[0]:g} s to {motion.times[-1]:g} s"
            level.voice.say(f'subject "{name}": {motion.height:.3g} m tall, {span}')
        return scene, motions

    def _each[Value](self, option: str, values: list[Value] | None) -> list[Value | None]:
        count = len(self.subject or ())
        if values and len(values) not in (1, count):
            raise BadInput(
                f"{option} is given {len(values)} times for {count} subjects; give it once, or once for each"
            )
        if wrong := [value for value in values or () if isinstance(value, float) and not 0 < value < float("inf")]:
            raise BadInput(f"{option} must be above 0, not {wrong[0]:g}")
        return [values[index % len(values)] if values else None for index in range(count)]


def check_footing(scene: "Scene", motions: "dict[str, Motion]", voice: Voice) -> None:
    from dollygrip.formats.plausibility import footing_doubt

    voice.before_kernels()
    for name, motion in motions.items():
        voice.note(footing_doubt(name, motion, scene))


def _is_file(subject: str) -> bool:
    return subject.lower().endswith(TABLE_SUFFIXES) or Path(subject).is_file()
