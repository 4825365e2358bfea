"""Builds a glTF file that needs no other, from nothing or from a copy of a user's."""

import base64
import copy
import json
import mimetypes
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from dollygrip.formats.gltf.document import (
    BINARY_CHUNK,
    COMPONENTS,
    GLB_MAGIC,
    JSON_CHUNK,
    MESHOPT,
    WIDTHS,
    Document,
    Json,
    extension,
)
from dollygrip.model.errors import BadInput

MOST_GLB_BYTES = (1 << 32) - 1


class Builder:
    def __init__(self, original: Document | None = None) -> None:
        self.json: Json = {"asset": {"version": "2.0", "generator": "dollygrip"}}
        self._data = bytearray()
        self._fallback_buffers: list[Json] = []
        if original:
            self._copy(original)

    def add(self, table: str, item: Json) -> int:
        self.json.setdefault(table, []).append(item)
        return len(self.json[table]) - 1

    def add_root(self, node: Json) -> int:
        """Adds a node to the default scene."""
        if not self.json.get("scenes"):
            children = {child for each in self.json.get("nodes", ()) for child in each.get("children", ())}
            self.add("scenes", {"nodes": sorted(set(range(len(self.json.get("nodes", ())))) - children)})
        index = self.add("nodes", node)
        self.json["scenes"][self.json.setdefault("scene", 0)].setdefault("nodes", []).append(index)
        return index

    def use(self, name: str) -> None:
        if name not in self.json.setdefault("extensionsUsed", []):
            self.json["extensionsUsed"].append(name)

    def view(self, data: bytes | memoryview, **more: int) -> int:
        return self.add("bufferViews", {"buffer": 0, "byteOffset": self._append(data), "byteLength": len(data), **more})

    def accessor(self, values: NDArray[Any], **view: int) -> int:
        """Of float32, or of uint32 for whole numbers."""
        rows = np.ascontiguousarray(values, "<u4" if values.dtype.kind in "iu" else "<f4").reshape(len(values), -1)
        accessor = {
            "bufferView": self.view(rows.tobytes(), **view),
            "componentType": next(code for code, kind in COMPONENTS.items() if rows.dtype == kind),
            "type": next(name for name, width in WIDTHS.items() if width == rows.shape[1]),
            "count": len(rows),
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        return self.add("accessors", accessor)

    def write(self, path: Path) -> None:
        self._append(b"")
        buffer: Json = {"byteLength": len(self._data)}
        self.json["buffers"] = [buffer, *self._fallback_buffers]
        if path.suffix.lower() == ".gltf":
            buffer["uri"] = f"data:application/octet-stream;base64,{base64.b64encode(self._data).decode()}"
            path.write_text(json.dumps(self.json))
            return
        text = json.dumps(self.json, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        if (length := 28 + len(text) + len(self._data)) > MOST_GLB_BYTES:
            raise BadInput("would be over the 4 GB that a .glb can hold")
        with path.open("wb") as file:
            file.write(struct.pack("<4sIII4s", GLB_MAGIC, 2, length, len(text), JSON_CHUNK) + text)
            file.write(struct.pack("<I4s", len(self._data), BINARY_CHUNK))
            file.write(self._data)

    def _append(self, data: bytes | memoryview) -> int:
        self._data += bytes(-len(self._data) % 4)
        self._data += data
        return len(self._data) - len(data)

    def _copy(self, original: Document) -> None:
        self.json = copy.deepcopy(original.json)
        moved = []
        for index, buffer in enumerate(self.json.get("buffers", ())):
            if any(extension(buffer, name).get("fallback") for name in MESHOPT):
                self._fallback_buffers.append({key: value for key, value in buffer.items() if key != "uri"})
                moved.append((len(self._fallback_buffers), 0))
            else:
                moved.append((0, self._append(original.buffer(index)[: buffer["byteLength"]])))
        for view in self.json.get("bufferViews", ()):
            for span in filter(None, [view, *(extension(view, name) for name in MESHOPT)]):
                span["buffer"], offset = moved[span["buffer"]]
                span["byteOffset"] = span.get("byteOffset", 0) + offset
        for image in self.json.get("images", ()):
            if (uri := image.get("uri", "data:")).startswith("data:"):
                continue
            try:
                image["bufferView"] = self.view(original.uri_bytes(uri))
            except BadInput:
                continue  # Loading has said that it is missing. The copy refers to it as the original does.
            suffix = Path(unquote(image.pop("uri"))).suffix.lower()
            image.setdefault("mimeType", mimetypes.types_map.get(suffix, f"image/{suffix[1:]}"))
