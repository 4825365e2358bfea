"""`dollygrip convert`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dollygrip.cli.console import note, say
from dollygrip.cli.options import Animation, LensOptions, LevelOptions, Scale, Up, described
from dollygrip.cli.outputs import PICTURE_SUFFIXES, OutputOptions
from dollygrip.model.errors import BadInput

FORMATS = "Our CSV or .npz, TUM, KITTI, EuRoC, RealEstate10K, COLMAP, nerfstudio, .chan or a glTF camera."


def convert(
    track: Annotated[Path, Argument(metavar="TRACK", help=FORMATS, show_default=False)],
    outputs: OutputOptions,
    lens: LensOptions,
    up: Up = None,
    scale: Scale = None,
    fps: Annotated[float | None, Option(metavar="N", help="The frame rate of a file that has no times.")] = None,
    level: Annotated[Path | None, Option(metavar="FILE", help="The level that the track goes with.")] = None,
    camera: Annotated[str | None, Option(metavar="NODE", help="Which of a glTF file's cameras.")] = None,
    animation: Animation = None,
    rotation_order: Annotated[str | None, Option(metavar="ZXY", help="A .chan file's, first turn first.")] = None,
) -> None:
    """Write a camera path in other formats, pose for pose."""
    from dollygrip.formats.recordings import load_recording
    from dollygrip.geometry.scene import Scene

    if not outputs.output:
        raise BadInput("say where to write with -o; the extension picks the format")
    if not level and (outputs.with_level or any(path.suffix.lower() in PICTURE_SUFFIXES for path in outputs.output)):
        raise BadInput("a preview, or --with-level, needs the level; give it with --level")
    scene = LevelOptions(level, up, scale).load() if level else None
    recording = load_recording(
        track,
        scene,
        up=None if level else up,
        scale=None if level else scale,
        fps=fps,
        lens=lens.lens(),
        camera=camera,
        animation=animation or (),
        rotation_order=rotation_order,
    )
    poses = recording.track
    outputs.check([*recording.files, *(scene.files if scene else ())])
    say(f"{track}: {recording.format}, {len(poses):,} poses, cuts: {len(poses.cuts)}, {described(recording.axes)}")
    for text in (*recording.notes, *(f"a new shot starts after {reason}" for reason in poses.cut_reasons.values())):
        note(text, track)
    lens.impose(poses)
    scene = scene or Scene([], axes=recording.axes, stated_axes=recording.axes)
    outputs.write(poses, scene, size=lens.pixels or recording.size)
