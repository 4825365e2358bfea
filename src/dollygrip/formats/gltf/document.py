"""A glTF file's JSON, and the arrays that its accessors describe."""

import base64
import functools
import json
import struct
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from dollygrip.formats.contents import MOST_TRIANGLES, check_count
from dollygrip.formats.source import Source, read_bytes
from dollygrip.model.errors import BadInput
from dollygrip.model.extras import import_extra

type Json = dict[str, Any]

GLB_MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
MOST_DECODED_BYTES = 2 << 30
MOST_IMPLIED_ZEROS = 10_000_000
"""Rows of an accessor that has no data, and so costs a file nothing."""


class Document:
    def __init__(self, source: Source) -> None:
        self.source = source
        data = read_bytes(source.path)
        chunks = _chunks(memoryview(data)) if data.startswith(GLB_MAGIC) else {JSON_CHUNK: memoryview(data)}
        try:
            self.json: Json = json.loads(bytes(chunks[JSON_CHUNK]))
        except (ValueError, RecursionError) as error:
            raise BadInput(f"is cut off, or is not glTF: {error}") from error
        if not str(version := self.json["asset"]["version"]).startswith("2"):
            raise BadInput(f"is glTF {version}; only glTF 2 is read")
        self._binary = chunks.get(BINARY_CHUNK, memoryview(b""))
        self.buffer = functools.cache(self._buffer)
        self.view = functools.cache(self._view)
        self.accessor = functools.cache(self._accessor)

    def item(self, table: str, index: int) -> Json:
        items = self.json.get(table, ())
        if type(index) is not int or not 0 <= index < len(items):
            raise BadInput(f"refers to {table}[{index}], but has {len(items)} of those")
        return items[index]

    def uri_bytes(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return read_bytes(self.source.neighbour(unquote(uri)))

    def _buffer(self, index: int) -> memoryview:
        buffer = self.item("buffers", index)
        data = memoryview(self.uri_bytes(buffer["uri"])) if "uri" in buffer else self._binary
        if len(data) < buffer["byteLength"]:
            raise BadInput(f"buffers[{index}] is cut off: it has {len(data):,} of {buffer['byteLength']:,} bytes")
        return data

    def _view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        packed = next((extension(view, name) for name in MESHOPT if extension(view, name)), None)
        span = packed or view
        start, length = span.get("byteOffset", 0), span["byteLength"]
        data = self.buffer(span["buffer"])[start : start + length]
        if start < 0 or len(data) != length:
            raise BadInput(f"bufferViews[{index}] runs past the end of its buffer")
        return _unpacked(data, packed, self.source) if packed else data

    def _accessor(self, index: int) -> NDArray[Any]:
        """(count, width), not to be written to. Normalised integers become floats."""
        accessor = self.item("accessors", index)
        most = 3 * MOST_TRIANGLES if "bufferView" in accessor else MOST_IMPLIED_ZEROS
        check_count(f"elements in accessors[{index}]", accessor["count"], most)
        kind, shape = np.dtype(COMPONENTS[accessor["componentType"]]), (accessor["count"], WIDTHS[accessor["type"]])
        values = self._array(index, accessor, kind, shape) if "bufferView" in accessor else np.zeros(shape, kind)
        if sparse := accessor.get("sparse"):
            index_kind = np.dtype(COMPONENTS[sparse["indices"]["componentType"]])
            rows = self._array(index, sparse["indices"], index_kind, (sparse["count"], 1))[:, 0]
            values = values.copy()
            values[rows] = self._array(index, sparse["values"], kind, (sparse["count"], shape[1]))
        return normalised(values, accessor)

    def _array(self, index: int, place: Json, kind: np.dtype[Any], shape: tuple[int, int]) -> NDArray[Any]:
        data = self.view(place["bufferView"])
        stride = self.item("bufferViews", place["bufferView"]).get("byteStride") or kind.itemsize * shape[1]
        try:
            return np.ndarray(shape, kind, data, place.get("byteOffset", 0), (stride, kind.itemsize))
        except (ValueError, TypeError):
            raise BadInput(f"accessors[{index}] runs past the end of its buffer") from None


def extension(item: Json, name: str) -> Json:
    return item.get("extensions", {}).get(name) or {}


def normalised(values: NDArray[Any], accessor: Json) -> NDArray[Any]:
    if accessor.get("normalized") and values.dtype.kind in "iu":
        return np.maximum(values / np.iinfo(values.dtype).max, -1.0)
    return values


def _chunks(data: memoryview) -> dict[bytes, memoryview]:
    length = int.from_bytes(data[8:12], "little")
    if len(data) < max(length, 20):
        raise BadInput(f"is cut off: it has {len(data):,} of {max(length, 20):,} bytes")
    if data[4] != 2:
        raise BadInput(f"is glTF {data[4]}; only glTF 2 is read")
    chunks: dict[bytes, memoryview] = {}
    offset = 12
    while offset + 8 <= length and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", data, offset)
        chunks[kind] = data[offset + 8 : offset + 8 + size]
        offset += 8 + size
    return chunks


def _unpacked(data: memoryview, packed: Json, source: Source) -> memoryview:
    meshopt = import_extra("meshopt", "compressed", f"{source.path}: meshopt compression")
    count, stride = packed["count"], packed["byteStride"]
    check_count("bytes of unpacked data", count * stride, MOST_DECODED_BYTES)
    try:
        values = meshopt.decode_gltf_buffer(bytes(data), count, stride, packed["mode"], packed.get("filter"))
    except Exception as error:
        raise BadInput(f"its meshopt data is damaged: {error}") from error
    return memoryview((values if packed["mode"] == "ATTRIBUTES" else values.astype(f"<u{stride}")).tobytes())
