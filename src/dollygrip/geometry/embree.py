"""Embree 4's C API: scenes are built through ctypes, and queried from kernels."""

import ctypes
import ctypes.util
import functools
import importlib.util
import weakref
from pathlib import Path

import llvmlite.binding
import numpy as np
from numba import types

from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import DollygripError

_VERSION_MAJOR = 1  # RTC_DEVICE_PROPERTY_VERSION_MAJOR
_ROBUST = 1 << 2  # RTC_SCENE_FLAG_ROBUST: no ray slips between adjoining triangles.
_MEDIUM, _HIGH = 1, 2  # RTC_BUILD_QUALITY_*
_TRIANGLES = 0  # RTC_GEOMETRY_TYPE_TRIANGLE
_INDEX, _VERTEX = 0, 1  # RTC_BUFFER_TYPE_*
_UINT3, _FLOAT3 = 0x5003, 0x9003  # RTC_FORMAT_*

MOST_FACES_TO_SPLIT = 300_000
"""Up to here a scene is built with spatial splits, which speed up queries among long triangles but build slowly."""

_address = types.intp
occluded_1 = types.ExternalFunction("rtcOccluded1", types.void(_address, _address, _address))
intersect_1 = types.ExternalFunction("rtcIntersect1", types.void(_address, _address, _address))
occluded_8 = types.ExternalFunction("rtcOccluded8", types.void(_address, _address, _address, _address))
intersect_8 = types.ExternalFunction("rtcIntersect8", types.void(_address, _address, _address, _address))
point_query = types.ExternalFunction("rtcPointQuery", types.int8(_address, _address, _address, _address, _address))


def _library_path() -> str:
    """The copy in embreex's wheel, or the system's where there is no wheel."""
    if (spec := importlib.util.find_spec("embreex")) and spec.origin:
        site = Path(spec.origin).parents[1]
        for pattern in ("embreex.libs/*embree4*", "embreex/.dylibs/*embree4*", "embreex/*embree4*"):
            for path in site.glob(pattern):
                return str(path)
    if found := ctypes.util.find_library("embree4"):
        return found
    raise DollygripError("Embree 4 was not found: install embreex, or on Linux for ARM the system's Embree 4")


def _load() -> ctypes.CDLL:
    path = _library_path()
    library = ctypes.CDLL(path)
    llvmlite.binding.load_library_permanently(path)
    handle, enum, size = ctypes.c_void_p, ctypes.c_int, ctypes.c_size_t
    for name, result, *arguments in (
        ("rtcNewDevice", handle, ctypes.c_char_p),
        ("rtcGetDeviceProperty", ctypes.c_ssize_t, handle, enum),
        ("rtcGetDeviceError", enum, handle),
        ("rtcNewScene", handle, handle),
        ("rtcSetSceneFlags", None, handle, enum),
        ("rtcSetSceneBuildQuality", None, handle, enum),
        ("rtcCommitScene", None, handle),
        ("rtcReleaseScene", None, handle),
        ("rtcNewGeometry", handle, handle, enum),
        ("rtcSetSharedGeometryBuffer", None, handle, enum, enum, enum, handle, size, size, size),
        ("rtcCommitGeometry", None, handle),
        ("rtcAttachGeometry", enum, handle, handle),
        ("rtcReleaseGeometry", None, handle),
    ):
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


rtc = _load()


@functools.cache
def device() -> int:
    handle = rtc.rtcNewDevice(None)
    if not handle or rtc.rtcGetDeviceProperty(handle, _VERSION_MAJOR) != 4:
        raise DollygripError(f"{_library_path()} is not an Embree 4 that runs on this processor")
    return handle


class TriangleTree:
    """An Embree scene of one mesh. Its `address` is good for as long as this object lives."""

    def __init__(self, vertices: Floats, faces: Ints) -> None:
        # Embree reads 16 bytes at a time, so each buffer has a spare row at its end.
        self._vertices = np.zeros((len(vertices) + 1, 3), np.float32)
        self._faces = np.zeros((len(faces) + 1, 3), np.int32)
        self._vertices[:-1], self._faces[:-1] = vertices, faces
        self.address: int = rtc.rtcNewScene(device())
        weakref.finalize(self, rtc.rtcReleaseScene, self.address).atexit = False
        rtc.rtcSetSceneFlags(self.address, _ROBUST)
        rtc.rtcSetSceneBuildQuality(self.address, _HIGH if len(faces) <= MOST_FACES_TO_SPLIT else _MEDIUM)
        mesh = rtc.rtcNewGeometry(device(), _TRIANGLES)
        for kind, layout, rows in ((_VERTEX, _FLOAT3, self._vertices), (_INDEX, _UINT3, self._faces)):
            rtc.rtcSetSharedGeometryBuffer(mesh, kind, 0, layout, rows.ctypes.data, 0, 12, len(rows) - 1)
        rtc.rtcCommitGeometry(mesh)
        rtc.rtcAttachGeometry(self.address, mesh)
        rtc.rtcReleaseGeometry(mesh)
        rtc.rtcCommitScene(self.address)
        if code := rtc.rtcGetDeviceError(device()):
            raise DollygripError(f"Embree could not index {len(faces):,} triangles (its error {code})")
