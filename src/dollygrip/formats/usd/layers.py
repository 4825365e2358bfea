"""Opens a stage, after checking every file that composing it would read."""

from pathlib import Path
from typing import Any

from pxr import Ar, Sdf, Usd, UsdUtils

from dollygrip.formats.contents import check_count
from dollygrip.formats.source import Source, check_size
from dollygrip.model.errors import BadInput

MOST_LAYERS = 100_000


def open_stage(source: Source) -> Any:
    check_size(source.path)
    if not source.path.stat().st_size:
        raise BadInput("is empty")
    layers: dict[str, Any] = {}
    waiting = [str(source.path.absolute())]
    while waiting:
        if (identifier := waiting.pop()) in layers:
            continue
        check_count("layers", len(layers), MOST_LAYERS)
        if not (layer := Sdf.Layer.FindOrOpen(identifier)):
            raise BadInput(f'"{Path(identifier).name}" is missing, cut off, or not USD')
        if not layer.dirty:
            layer.Reload()  # USD would reuse what it read before the file changed.
        layers[identifier] = layer
        waiting += [_checked(source, layer, reference) for reference in _layers_named_by(layer)]
    stage = Usd.Stage.Open(next(iter(layers.values())))
    if errors := stage.GetCompositionErrors():
        raise BadInput(f"part of it cannot be put together: {' '.join(str(errors[0]).split())}")
    return stage


def _layers_named_by(layer: Any) -> set[str]:
    """Sublayers, references and payloads, in every variant, and value clips."""
    assets = UsdUtils.ExtractExternalReferences(layer.identifier)[1]
    return {*layer.GetCompositionAssetDependencies(), *filter(Usd.Stage.IsSupportedFile, assets)} - {""}


def _checked(source: Source, layer: Any, reference: str) -> str:
    source.check_local(reference)
    identifier = Sdf.ComputeAssetPathRelativeToLayer(layer, reference)
    file = Ar.SplitPackageRelativePathOuter(identifier)[0]
    if not Path(file).is_absolute():  # USD would go on to look in the working folder.
        raise BadInput(f'needs "{reference}", which is missing')
    source.neighbour(file, reference)
    return identifier
