"""A USD camera, with its lens, focus and f-stop."""

import os
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from dollygrip.formats.cameras.take import FAR_M, VERSION, Take
from dollygrip.model.axes import Axes
from dollygrip.model.errors import BadInput
from dollygrip.model.extras import import_extra
from dollygrip.model.lens import sensor_height_mm


def write_usd(path: Path, take: Take) -> None:
    """The stage has the level's stated axes, because USD converts nothing when one file refers to another."""
    import_extra("pxr.Usd", "usd", "writing USD")
    from pxr import Sdf, Tf, Usd, UsdGeom

    stated = take.scene.stated_axes
    axes = Axes("y" if stated.up_name == "y" else "z", stated.scale)
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageUpAxis(stage, axes.up_name.upper())
    UsdGeom.SetStageMetersPerUnit(stage, axes.scale)
    stage.SetTimeCodesPerSecond(take.fps)
    stage.SetFramesPerSecond(take.fps)
    stage.GetRootLayer().customLayerData = {"dollygrip": {"version": VERSION}}
    _add_camera(stage, take, axes)
    try:
        if path.suffix.lower() != ".usdz":
            stage.GetRootLayer().Export(str(path))
            return
        with tempfile.TemporaryDirectory() as folder, Sdf.ZipFileWriter.CreateNew(str(path)) as package:
            stage.GetRootLayer().Export(f"{folder}/camera.usdc")
            dated = time.mktime((2000, 1, 1, 0, 0, 0, 0, 0, -1))  # The package records it, and must not vary.
            os.utime(f"{folder}/camera.usdc", (dated, dated))
            package.AddFile(f"{folder}/camera.usdc", "camera.usdc")
    except Tf.ErrorException as error:
        raise BadInput(f"cannot be written: {' '.join(str(error).split())}") from error


def _add_camera(stage: Any, take: Take, axes: Axes) -> None:
    from pxr import Gf, UsdGeom

    track, placed = take.track, take.beside_level(axes)
    times, frames = take.keys(np.float64)
    codes = times * take.fps
    whole = np.round(codes)
    codes = np.where((abs(codes - whole) < 1e-3) & np.isin(times, take.timeline), whole, codes).tolist()
    stage.SetStartTimeCode(codes[0])
    stage.SetEndTimeCode(codes[-1])
    camera = UsdGeom.Camera.Define(stage, "/dollygrip")
    stage.SetDefaultPrim(camera.GetPrim())

    def key(attribute: Any, values: list[Any]) -> None:
        if all(value == values[0] for value in values):
            attribute.Set(values[0])
            return
        for code, frame in zip(codes, frames.tolist(), strict=True):
            attribute.Set(values[frame], code)

    height = sensor_height_mm(track.aspect) * 0.01 / axes.scale  # Lenses are measured in tenths of a unit.
    camera.CreateVerticalApertureAttr(height)
    camera.CreateHorizontalApertureAttr(height * track.aspect)
    camera.CreateClippingRangeAttr(Gf.Vec2f(track.near * placed.units_per_metre, FAR_M * placed.units_per_metre))
    key(camera.AddTranslateOp().GetAttr(), [Gf.Vec3d(*position) for position in placed.positions.tolist()])
    turn = camera.AddOrientOp(UsdGeom.XformOp.PrecisionDouble).GetAttr()
    key(turn, [Gf.Quatd(w, x, y, z) for x, y, z, w in placed.rotations_xyzw.tolist()])
    key(camera.CreateFocalLengthAttr(), (height / 2 / np.tan(np.radians(track.fov_y_deg) / 2)).tolist())
    key(camera.CreateFocusDistanceAttr(), (track.focus_distance * placed.units_per_metre).tolist())
    key(camera.CreateFStopAttr(), track.f_stop.tolist())
