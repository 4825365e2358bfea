"""The files that a command writes: checked before the work, and written after it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from dollygrip.jobs.steps.voice import Voice
from dollygrip.model.errors import BadInput

if TYPE_CHECKING:
    from dollygrip.geometry.scene import Scene
    from dollygrip.model.motion import Motion
    from dollygrip.model.track import Track

PICTURE_SUFFIXES = (".mp4", ".webp", ".gif", ".png")


@dataclass
class Outputs:
    output: list[Path] | None = None
    with_level: bool = False
    depth: bool = False
    masks: bool = False
    voice: ClassVar[Voice] = Voice()

    def check(
        self,
        inputs: Iterable[Path | None] = (),
        others: Iterable[Path | None] = (),
        size: tuple[int, int] | None = None,
    ) -> None:
        """Refuses now whatever could not be written later. `others` are the command's further outputs."""
        self.check_formats(size)
        check_places([*(self.output or ()), *self._legends(), *others], inputs)

    def check_formats(self, size: tuple[int, int] | None = None) -> None:
        from dollygrip.formats.tracks import WRITERS, check_format

        paths = self.output or []
        for path in paths:
            if is_picture(path):
                from dollygrip.render.clips import check_clip_path
                from dollygrip.render.renderer import checked_size

                check_clip_path(path)
                if size:
                    checked_size(size)
            elif path.suffix.lower() in WRITERS:
                check_format(path)
            else:
                raise BadInput(f"{path}: its extension is not one of {' '.join((*WRITERS, *PICTURE_SUFFIXES))}")
        if self.with_level and not any(path.suffix.lower() in (".glb", ".gltf") for path in paths):
            raise BadInput("--with-level needs a .glb or .gltf output")
        if (self.depth or self.masks) and not self._legends():
            option = "--depth" if self.depth else "--masks"
            raise BadInput(f'{option} needs numbered frames among the outputs, such as "frame-####.png"')

    def passes(self, path: Path) -> dict[str, Any]:
        """What is to be written beside that picture output, as options of `save_preview`."""
        from dollygrip.render.clips import is_numbered

        return {"depth": self.depth, "masks": self.masks} if is_numbered(path) else {}

    def say_written(self, path: Path) -> None:
        beside = [name for name, wanted in self.passes(path).items() if wanted] if is_picture(path) else []
        self.voice.say(f"wrote {path}" + (f", with {', '.join(beside)} and a legend" if beside else ""))

    def _legends(self) -> list[Path]:
        if not (self.depth or self.masks):
            return []
        from dollygrip.render.passes import legend_path

        return [legend_path(path) for path in self.output or () if self.passes(path)]

    def write(
        self,
        track: "Track",
        scene: "Scene",
        motions: "Mapping[str, Motion] | None" = None,
        size: tuple[int, int] | None = None,
    ) -> None:
        """Cameras go first, so that they are safe if a long preview is interrupted."""
        from dollygrip.formats.tracks import save_track

        for path in sorted(self.output or (), key=is_picture):
            if is_picture(path):
                self.voice.before_kernels()
                from dollygrip.render.preview import save_preview

                with self.voice.progress(f"Drawing {path.name}") as done:
                    save_preview(path, scene, track, motions, size=size, progress=done, **self.passes(path))
            else:
                save_track(path, track, scene, size=size, with_level=self.with_level)
            self.say_written(path)
        if not self.output:
            self.voice.note("no camera was written; name a file with -o")


def check_places(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Each output must be in a folder that can be written to, and be no input and no other output."""
    from dollygrip.formats.tracks import check_not_input

    seen, read = set(), tuple(filter(None, inputs))
    for path in filter(None, outputs):
        check_not_input(path, read)
        if path.resolve() in seen:
            raise BadInput(f"{path}: is named as an output twice")
        seen.add(path.resolve())
        if path.exists() and not (path.is_dir() if path.suffix.lower() == ".colmap" else path.is_file()):
            raise BadInput(f"{path}: is there already, and is {'a folder' if path.is_dir() else 'something else'}")
        if not path.parent.is_dir():
            raise BadInput(f"{path}: cannot be written: there is no folder {path.parent}")
        if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise BadInput(f"{path}: cannot be written: permission denied")


def check_overview(path: Path | None) -> None:
    if path and path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
        raise BadInput(f"{path}: an overview is a .png, .jpg or .webp file")


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES
