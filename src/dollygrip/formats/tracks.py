"""Writes a track in the format that a file's name asks for."""

import pkgutil
from pathlib import Path

from dollygrip.formats.cameras.take import Take
from dollygrip.geometry.scene import Scene
from dollygrip.model.errors import BadInput
from dollygrip.model.extras import import_extra
from dollygrip.model.store import PathLike, whole_file
from dollygrip.model.track import Track

USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
WRITERS = {
    ".csv": "cameras.track_csv:write_csv",
    ".glb": "gltf.writing:write_gltf",
    ".gltf": "gltf.writing:write_gltf",
    **dict.fromkeys(USD_SUFFIXES, "cameras.usd_camera:write_usd"),
    ".chan": "cameras.chan:write_chan",
    ".tum": "cameras.datasets:write_tum",
    ".txt": "cameras.datasets:write_tum",
    ".json": "cameras.nerfstudio:write_camera_path",
    ".colmap": "cameras.colmap:write_colmap",
    ".npz": "cameras.opencv:write_opencv",
    ".otio": "cameras.cut_list:write_cut_list",
}
EXTRAS = {**dict.fromkeys(USD_SUFFIXES, ("pxr.Usd", "usd")), ".otio": ("opentimelineio", "editing")}
LONGER_SIDE_PX = 1920


def save_track(
    path: PathLike,
    track: Track,
    scene: Scene | None = None,
    *,
    size: tuple[int, int] | None = None,
    with_level: bool = False,
) -> None:
    """Writes `track` so that it lines up with the file that `scene` was loaded from. The extension picks the format.

    `size` is the picture's, in pixels, for formats that have one. `with_level` puts the level in a glTF file too.
    """
    target, scene = Path(path), scene or Scene([])
    check_format(target)
    check_not_input(target, scene.files)
    height = LONGER_SIDE_PX / max(track.aspect, 1.0)
    take = Take(track, scene, size or (round(height * track.aspect), round(height)), with_level)
    suffix, writer = target.suffix.lower(), WRITERS[target.suffix.lower()]
    if suffix == ".json" and "transforms" in target.stem.lower():
        writer = "cameras.nerfstudio:write_transforms"
    write = pkgutil.resolve_name(f"dollygrip.formats.{writer}")
    if suffix == ".colmap":
        write(target, take)
        return
    with whole_file(target) as draft:
        write(draft, take)


def check_format(path: Path) -> None:
    """Refuses a name that no writer takes, or whose writer needs an extra that is not installed."""
    suffix = path.suffix.lower()
    if suffix not in WRITERS:
        raise BadInput(f'{path}: "{suffix}" is not a track format; use {", ".join(WRITERS)}')
    if suffix in EXTRAS:
        import_extra(*EXTRAS[suffix], f"writing {path}")


def check_not_input(path: Path, inputs: tuple[Path, ...]) -> None:
    for each in inputs if path.exists() else ():
        if each.exists() and (path.samefile(each) or path.samefile(each.parent)):
            raise BadInput(f"{path}: is an input, and would be lost; choose another name")
