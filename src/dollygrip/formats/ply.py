"""PLY, binary or text: meshes with polygons of any size and vertex colours, point clouds and Gaussian splats."""

import codecs
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.formats.contents import Contents, Node
from dollygrip.formats.polygons import strip, triangulated
from dollygrip.formats.source import Source, read_bytes
from dollygrip.geometry.scene import PLAIN, Material, Mesh
from dollygrip.model.errors import BadInput

OLD_TYPE_NAMES = {"char": "i1", "uchar": "u1", "int": "i4", "uint": "u4", "float": "f4"}
"""Where PLY's name for a type means another to NumPy."""
BYTE_ORDERS: dict[str, Any] = {"binary_little_endian": "<", "binary_big_endian": ">", "ascii": "="}
TEXT_PIECE = 1 << 18


class _Property(NamedTuple):
    name: str
    kind: np.dtype[Any]
    length_kind: np.dtype[Any] | None
    """The type of the count that starts a list."""


class _Column(NamedTuple):
    values: NDArray[Any]
    lengths: NDArray[Any]


def read_ply(source: Source) -> Contents:
    elements, comments = _elements(read_bytes(source.path))
    points = _values(elements, "vertex")
    if not points:
        raise BadInput("has no vertices")
    if not any(name.startswith("vertex_ind") for kind in ("face", "tristrips") for name in elements.get(kind, ())):
        from dollygrip.formats.scans import properties, reading  # These import Numba, which a mesh does not need.

        cloud = properties.cloud_of(points, _values(elements, "chunk"))
        del elements, points  # They hold the whole file.
        return reading.scan_contents(source, cloud, properties.stated_up(comments))
    vertices = np.column_stack([points[axis] for axis in "xyz"]).astype(float)
    faces: list[NDArray[Any]] = [np.empty((0, 3), np.int64)]
    for name in ("vertex_indices", "vertex_index"):
        if polygons := elements.get("face", {}).get(name):
            indices = polygons.values.astype(np.int64)
            all_triangles = (polygons.lengths == 3).all()
            rows = None if all_triangles else triangulated(vertices[indices], polygons.lengths.astype(int))[0]
            faces.append(indices.reshape(-1, 3) if rows is None else indices[rows])
        if strips := elements.get("tristrips", {}).get(name):
            rows = strip(strips.values.astype(np.int64))
            faces.append(rows[rows.min(axis=1) >= 0])
    material, colours = PLAIN, None
    if "red" in points:
        given = np.column_stack([points[name] for name in ("red", "green", "blue")])
        material, colours = Material(colour=(1.0, 1.0, 1.0)), (given / (255 if given.max() > 1 else 1)) ** 2.2
    return Contents([Node(source.path.stem, [Mesh("", vertices, np.concatenate(faces), material, colours)])], up="z")


def _values(elements: dict[str, dict[str, _Column]], kind: str) -> dict[str, NDArray[Any]]:
    return {name.lower(): column.values for name, column in elements.get(kind, {}).items()}


def _elements(data: bytes) -> tuple[dict[str, dict[str, _Column]], list[str]]:
    """And the header's comments, in lower case."""
    end = re.search(rb"[\r\n][ \t]*end_header[ \t]*(?:\r\n?|\n)", data)
    if not data.startswith((b"ply", codecs.BOM_UTF8 + b"ply")) or not end:
        raise BadInput("is cut off, or is no PLY: its header is incomplete")
    lines = [line.split() for line in data[: end.start()].decode(errors="replace").splitlines() if line.strip()]
    order = BYTE_ORDERS[{words[0]: words[1:] for words in lines}["format"][0]]
    body = memoryview(data)[end.end() :]
    if order == "=":  # Text is read as if it were binary, with every value a double.
        body = _numbers(data, end.end()).data.cast("B")

    def kind(name: str) -> np.dtype[Any]:
        return np.dtype(float if order == "=" else OLD_TYPE_NAMES.get(name, name)).newbyteorder(order)

    layouts: list[tuple[str, int, list[_Property]]] = []
    for keyword, *words in lines:
        if keyword == "element":
            layouts.append((words[0], int(words[1]), []))
        elif keyword == "property":
            layouts[-1][2].append(_Property(words[-1], kind(words[-2]), kind(words[1]) if words[0] == "list" else None))
    elements, offset = {}, 0
    for name, count, properties in layouts:
        try:
            if count and properties:
                elements[name], offset = _rows(body, offset, count, properties)
        except (ValueError, IndexError):
            raise BadInput(
                f'is cut off: it holds fewer than the {count:,} "{name}" elements that it promises'
            ) from None
    return elements, [" ".join(words).lower() for keyword, *words in lines if keyword == "comment"]


def _numbers(data: bytes, start: int) -> NDArray[np.float64]:
    """A piece at a time, because the words of a whole scan would take many times its size."""
    pieces = [np.empty(0)]
    while start < len(data):
        stop = data.find(b"\n", start + TEXT_PIECE) + 1 or len(data)
        try:
            pieces.append(np.array(data[start:stop].split(), float))
        except ValueError:
            for number, line in enumerate(data[start:stop].split(b"\n"), data.count(b"\n", 0, start) + 1):
                try:
                    np.array(line.split(), float)
                except ValueError:
                    text = line.strip()[:80].decode(errors="replace")
                    raise BadInput(f'line {number} is not all numbers: "{text}"') from None
        start = stop
    return np.concatenate(pieces)


def _row(body: memoryview, offset: int, properties: list[_Property]) -> tuple[list[NDArray[Any]], int]:
    row = []
    for each in properties:
        length = 1
        if each.length_kind is not None:
            length = max(int(np.frombuffer(body, each.length_kind, 1, offset)[0]), 0)
            offset += each.length_kind.itemsize
        row.append(np.frombuffer(body, each.kind, length, offset))
        offset += row[-1].nbytes
    return row, offset


def _rows(body: memoryview, offset: int, count: int, properties: list[_Property]) -> tuple[dict[str, _Column], int]:
    """One element's columns, and where the next starts. Rows that are all like the first are read at once."""
    first, after = _row(body, offset, properties)
    end = offset + count * (after - offset)
    if end <= len(body):
        fields: list[Any] = []
        for each, values in zip(properties, first, strict=True):
            fields += [(f"{each.name} length", each.length_kind)] if each.length_kind is not None else []
            fields.append((each.name, each.kind, (len(values),)))
        table = np.frombuffer(body, fields, count, offset)
        lists = [each.name for each in properties if each.length_kind is not None]
        if all((table[f"{name} length"] == table[name].shape[1]).all() for name in lists):
            columns = {each.name: table[each.name] for each in properties}
            lengths = {name: np.broadcast_to(rows.shape[1], count) for name, rows in columns.items()}
            return {name: _Column(rows.reshape(-1), lengths[name]) for name, rows in columns.items()}, end
    if not any(each.length_kind is not None for each in properties):
        raise ValueError("too few rows")
    rows = []
    for _ in range(count):
        row, offset = _row(body, offset, properties)
        rows.append(row)
    pieces = zip(properties, zip(*rows, strict=True), strict=True)
    return {each.name: _Column(np.concatenate(part), np.array([*map(len, part)])) for each, part in pieces}, offset
