"""`dollygrip film`"""

from dollygrip.cli import head_start
from dollygrip.cli.filming import FilmOptions, film_and_write
from dollygrip.cli.options import CameraOptions, LevelOptions
from dollygrip.cli.outputs import OutputOptions
from dollygrip.cli.subjects import SubjectOptions, check_footing
from dollygrip.model.errors import BadInput


def film(
    level: LevelOptions, subjects: SubjectOptions, filming: FilmOptions, camera: CameraOptions, outputs: OutputOptions
) -> None:
    """Film one or more subjects as they move through a level."""
    if not subjects.subject:
        raise BadInput('say what to film with --subject: a t,x,y,z table, or a node that "dollygrip info" lists')
    if filming.style == "coverage" or (filming.style is None and subjects.subject[1:]):
        head_start.expect("solver")
    scene, motions = subjects.load(level)
    camera.default_to(scene)
    outputs.check([*scene.files, *subjects.files, *filming.files], [filming.overview], camera.pixels)
    wishes = filming.wishes(scene.axes, scene.fps)
    roadmap = level.roadmap(scene, camera.radius(motions))
    check_footing(scene, motions)
    film_and_write(scene, roadmap, motions, wishes, camera, outputs, filming.overview)
