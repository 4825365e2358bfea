"""The options that say what is filmed."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from dollygrip.jobs.steps.subjects import Subjects


@dataclass
class SubjectOptions(Subjects):
    subject: Annotated[
        list[str] | None, Option(metavar="FILE_OR_NODE", help="A t,x,y,z table, a BVH file, or a node of the level.")
    ] = None
    subject_height: Annotated[
        list[float] | None, Option(metavar="M", help="In metres.  [default: as measured; 1.8 for a table]")
    ] = None
    subject_scale: Annotated[
        list[float] | None, Option(metavar="M", help="Metres per unit of a subject's own file.")
    ] = None
    subject_forward: Annotated[
        list[str] | None, Option(metavar="AXIS", help="The axis that a node or skeleton faces along.")
    ] = None
