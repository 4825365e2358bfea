"""`dollygrip report`"""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from dollygrip.cli.console import announce_compiling, note, say
from dollygrip.cli.options import CameraOptions, LevelOptions
from dollygrip.cli.outputs import Overview, check_overview, check_places
from dollygrip.cli.subjects import SubjectOptions
from dollygrip.model.errors import BadInput

FAULTS_FOUND = 3
"""The exit status of a track with faults; 1 and 2 are bad input and bad usage."""

OUTPUTS = (".json", ".txt", ".png")


def report(
    level: LevelOptions,
    track: Annotated[Path, Argument(metavar="TRACK", help="Any camera file that convert reads.", show_default=False)],
    subjects: SubjectOptions,
    camera: CameraOptions,
    follow: Annotated[bool, Option("--follow", help="Also fault a camera too near, far or steep to follow.")] = False,
    allow: Annotated[
        list[str] | None, Option(metavar="KIND", help="A kind of fault to let pass, such as jolt.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON in place of the table.")] = False,
    output: Annotated[
        list[Path] | None, Option("--output", "-o", metavar="FILE", help="May repeat: .json, .txt, or a .png timeline.")
    ] = None,
    overview: Overview = None,
    fps: Annotated[float | None, Option(metavar="N", help="The frame rate of a track that has no times.")] = None,
    node: Annotated[str | None, Option("--camera", metavar="NODE", help="Which of a glTF file's cameras.")] = None,
) -> None:
    """Score a camera track, and list its faults with their times. If it has any, the exit status is 3."""
    check_overview(overview)
    for path in (path for path in output or () if path.suffix.lower() not in OUTPUTS):
        raise BadInput(f"{path}: its extension is not one of {' '.join(OUTPUTS)}")
    announce_compiling()
    from dollygrip.formats.recordings import load_recording
    from dollygrip.report.files import save_report, save_take_overview
    from dollygrip.report.score import checked_kinds, score

    allowed = checked_kinds(kind for kinds in allow or () for kind in kinds.split(","))
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        scene, motions = subjects.load(level)
        recording = load_recording(track, scene, fps=fps, lens=camera.lens(), camera=node)
        check_places([*(output or ()), overview], [*scene.files, *subjects.files, *recording.files])
        for text in recording.notes:
            note(text, track)
        take = recording.track
        camera.impose(take)
        for name, motion in motions.items():
            if len(motion.times) > 1 and (motion.times[-1] < take.times[0] or take.times[-1] < motion.times[0]):
                span = f"runs from {take.times[0]:.12g} s to {take.times[-1]:.12g} s"
                raise BadInput(f'{track}: {span}, and shares no time with subject "{name}"')
        result = score(scene.world, take, motions, camera_radius=camera.radius(motions), follow=follow, allow=allowed)
        for path in output or ():
            save_report(path, result)
            say(f"wrote {path}")
        if overview:
            save_take_overview(overview, scene, result, motions)
            say(f"wrote {overview}")
    say(json.dumps(result.as_json(), indent=2) if as_json else result.table())
    if not result.passed:
        raise Exit(FAULTS_FOUND)
