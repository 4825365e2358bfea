"""`dollygrip blender-addon`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from dollygrip.cli.console import say
from dollygrip.cli.outputs import check_places
from dollygrip.model.errors import BadInput


def blender_addon(
    output: Annotated[Path, Option("--output", "-o", metavar="ZIP", help="Where to write it.")] = Path(
        "dollygrip-blender.zip"
    ),
) -> None:
    """Build the add-on for Blender."""
    from dollygrip.hosts.blender.packing import pack_addon

    if output.suffix.lower() != ".zip":
        raise BadInput(f"{output}: an add-on is a .zip file")
    check_places([output], ())
    pack_addon(output)
    say(f"wrote {output}; drag it into Blender's window to install it")
