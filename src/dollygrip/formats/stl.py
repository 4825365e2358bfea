"""STL, binary or text."""

import re

import numpy as np

from dollygrip.formats.contents import Contents, Node
from dollygrip.formats.source import Source, read_bytes
from dollygrip.geometry.scene import Mesh
from dollygrip.model.arrays import Floats
from dollygrip.model.errors import BadInput

STL_HEADER_BYTES = 84
STL_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def read_stl(source: Source) -> Contents:
    data = read_bytes(source.path)
    count = int.from_bytes(data[STL_HEADER_BYTES - 4 : STL_HEADER_BYTES], "little")
    held = (len(data) - STL_HEADER_BYTES) // STL_FACET.itemsize
    if count <= held:
        solids = [("", np.frombuffer(data, STL_FACET, count, STL_HEADER_BYTES)["corners"].astype(float))]
    elif b"\0" not in data and re.search(rb"(?i)solid", data[:100]):
        solids = _text_solids(data.decode(errors="replace"))
    else:
        raise BadInput(f"is cut off, or is no STL: it promises {count:,} triangles and holds {max(held, 0):,}")
    meshes = (
        Mesh(name, corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3)) for name, corners in solids
    )
    return Contents([Node(mesh.name or source.path.stem, [mesh]) for mesh in meshes], up="z")


def _text_solids(text: str) -> list[tuple[str, Floats]]:
    *solids, rest = re.split(r"(?i)endsolid[^\r\n]*", text)
    if rest.strip():
        raise BadInput('is cut off: it does not end with "endsolid"')
    names = (solid.strip().splitlines()[0][len("solid") :].strip() for solid in solids)
    corners = (np.array(re.findall(r"(?i)vertex\s+(\S+)\s+(\S+)\s+(\S+)", solid), float) for solid in solids)
    return list(zip(names, corners, strict=True))
