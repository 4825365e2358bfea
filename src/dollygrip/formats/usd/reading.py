"""USD levels. The other modules here need the usd extra as soon as they are imported."""

from dollygrip.formats.contents import Contents
from dollygrip.formats.source import Source
from dollygrip.model.errors import BadInput
from dollygrip.model.extras import import_extra


def read_usd(source: Source) -> Contents:
    tf = import_extra("pxr.Tf", "usd", f"{source.path}: reading USD")
    from dollygrip.formats.usd.layers import open_stage
    from dollygrip.formats.usd.stage import StageReader

    try:
        return StageReader(open_stage(source), source).contents()
    except tf.ErrorException as error:
        cause = " ".join(getattr(error.args[0], "commentary", str(error)).split())
        raise BadInput(f"is cut off or damaged: {cause[:200]}") from error
