"""`dollygrip view`"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dollygrip.cli.console import announce_compiling, note, progress, say
from dollygrip.cli.options import CameraOptions, LevelOptions, Seed, roadmap_of
from dollygrip.cli.subjects import SubjectOptions
from dollygrip.model.errors import BadInput
from dollygrip.model.extras import import_extra
from dollygrip.stories.catalogue import STORIES

if TYPE_CHECKING:
    from dollygrip.geometry.scene import Scene
    from dollygrip.model.motion import Motion
    from dollygrip.model.track import Track

DEMO = "demo"


@dataclass
class Shown(LevelOptions):
    path: Annotated[
        Path, Argument(metavar="[WHAT]", help=f"A level, a track, or one of: {', '.join((DEMO, *STORIES))}.")
    ] = Path(DEMO)


def view(
    shown: Shown,
    subjects: SubjectOptions,
    camera: CameraOptions,
    track: Annotated[Path | None, Option(metavar="FILE", help="A camera to play in the level.")] = None,
    seed: Seed = 0,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="If it is taken, the next free one is used.")
    ] = 8080,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
) -> None:
    """Open a level, a track or a story in the browser. Subjects with no --track are filmed first."""
    import_extra("viser", "viewer", "The viewer")
    announce_compiling()
    import webbrowser

    import dollygrip as dg
    from dollygrip.formats.levels import READERS

    if (name := str(shown.path)) in (DEMO, *STORIES) and (track or subjects.subject):
        raise BadInput(f"--track and --subject need a level file, not {name}")
    if name in STORIES:
        story = dg.story(name, seed, lens=camera.lens(), zoom=camera.may_zoom, bake=roadmap_of)
        viewer = dg.Viewer(story, size=camera.pixels, port=port)
    else:
        motions: dict[str, Motion] = {}
        if name == DEMO:
            scene, motions = dg.demo_level(), {"runner": dg.demo_run(seed=seed)}
        elif track or subjects.subject or shown.path.suffix.lower() in READERS:
            scene, motions = subjects.load(shown)
        else:
            scene, track = dg.Scene([]), shown.path
        scene, take = _read(track, scene, shown, camera) if track else (scene, None)
        radius = camera.radius(motions)
        roadmap = shown.roadmap(scene, radius) if scene.files else roadmap_of(scene, radius)
        if motions and take is None:
            with progress("Filming") as done:
                take = dg.film(roadmap, motions, lens=camera.lens(), progress=done)
        viewer = dg.Viewer(scene, take, motions, roadmap=roadmap, lens=camera.lens(), size=camera.pixels, port=port)
    say(f"serving {viewer.url}; Ctrl-C stops it")
    if browser:
        webbrowser.open(viewer.url)
    viewer.run()


def _read(path: Path, scene: "Scene", shown: Shown, camera: CameraOptions) -> "tuple[Scene, Track]":
    from dataclasses import replace

    from dollygrip.formats.recordings import load_recording

    alone = not scene.meshes
    recording = load_recording(path, None if alone else scene, up=shown.up, scale=shown.scale, lens=camera.lens())
    for text in recording.notes:
        note(text, path)
    camera.impose(recording.track)
    return (replace(scene, axes=recording.axes) if alone else scene), recording.track
