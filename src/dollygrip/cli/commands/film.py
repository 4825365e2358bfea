"""`dollygrip film`"""

from dollygrip.cli import head_start
from dollygrip.cli.console import note
from dollygrip.cli.filming import FilmOptions
from dollygrip.cli.options import CameraOptions, LevelOptions, Seed
from dollygrip.cli.outputs import OutputOptions
from dollygrip.cli.subjects import SubjectOptions
from dollygrip.jobs.steps.filming import make_film
from dollygrip.model.errors import BadInput


def film(
    level: LevelOptions,
    subjects: SubjectOptions,
    filming: FilmOptions,
    camera: CameraOptions,
    outputs: OutputOptions,
    seed: Seed = 0,
) -> None:
    """Film one or more subjects as they move through a level."""
    if not subjects.subject:
        raise BadInput('say what to film with --subject: a t,x,y,z table, or a node that "dollygrip info" lists')
    if filming.style == "coverage" or (filming.style is None and subjects.subject[1:]):
        head_start.expect("solver")
    if seed and not filming.is_random:
        note('--seed changes nothing here: only the style "moves" leaves anything to chance')
    make_film(level, subjects, filming, camera, outputs, seed)
