"""Wavefront OBJ, with its material library."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from dollygrip.formats.contents import Contents, Node
from dollygrip.formats.polygons import triangulated
from dollygrip.formats.source import Source, read_text
from dollygrip.geometry.scene import PLAIN, Material, Mesh
from dollygrip.model.arrays import Floats, Ints, as_vec
from dollygrip.model.errors import BadInput

MOST_SPARE_VERTICES = 8
MOST_TYPED_VERTICES = 100
CLEAR_BELOW_OPACITY = 0.9


@dataclass
class _Lines:
    """The text after one keyword, with line numbers."""

    texts: list[str] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)


def read_obj(source: Source) -> Contents:
    text = read_text(source.path)
    lines = _by_keyword(text)
    if lines["surf"].texts:
        raise BadInput(f"line {lines['surf'].numbers[0]}: free-form surfaces are not read; export them as polygons")
    faces = lines["f"]
    if not faces.texts:
        raise BadInput(f"has {len(lines['v'].texts):,} vertices and no faces; it is cut off, or is no mesh")
    points = _table(lines["v"], "vertex", 3)
    sizes = np.array([len(face.split()) for face in faces.texts])
    if sizes[-1] < 3:
        raise BadInput(f"line {faces.numbers[-1]}: the last face has under three corners; the file is cut off")
    corners = " ".join(faces.texts)
    indices = _indices(re.sub(r"/\S*", "", corners).split(), sizes, faces, lines["v"])
    _check_whole(source, text, indices, 0 if lines["l"].texts else len(points))

    materials = _materials(source, lines["mtllib"].texts)
    uvs = None
    if materials and lines["vt"].texts:
        uv_indices = [index or "1" for index in re.findall(r"[^\s/]+/?(-?\d*)\S*", corners)]
        uvs = _table(lines["vt"], "texture point", 2)[_indices(uv_indices, sizes, faces, lines["vt"]), :2]
        uvs[:, 1] = 1 - uvs[:, 1]

    triangles, polygons = triangulated(points[indices, :3], sizes)
    nodes: dict[str, Node] = {}
    for (name, group, material_name), rows in _runs(lines, np.array(faces.numbers)[polygons]).items():
        used = triangles[rows].ravel()
        kept, renumbered = np.unique(indices[used] if uvs is None else used, return_inverse=True)
        vertices = points[kept if uvs is None else indices[kept]]
        material, clear = materials.get(material_name) or (Material(material_name), False)
        mesh = Mesh(
            group,
            vertices[:, :3],
            renumbered.reshape(-1, 3),
            material,
            colours=vertices[:, 3:6] ** 2.2 if vertices.shape[1] >= 6 else None,
            uvs=None if uvs is None else uvs[kept],
            see_through=clear,
        )
        name = name or group or source.path.stem
        node = nodes.setdefault(name, Node(name))
        node.meshes = [*node.meshes, mesh]
    return Contents(list(nodes.values()), up="y")


def _check_whole(source: Source, text: str, indices: Ints, vertex_count: int) -> None:
    """OBJ has no end mark. Programs end its last line, though, and seldom write vertices that no face uses."""
    unused = vertex_count - np.count_nonzero(np.bincount(indices))
    mid_line = text.rpartition("\n")[2].startswith(("f", "v")) and "\n" in text
    if mid_line and unused > MOST_SPARE_VERTICES:
        raise BadInput(f"is cut off in mid-line, with {unused:,} vertices unused; if it is whole, end its last line")
    if (mid_line and vertex_count > MOST_TYPED_VERTICES) or vertex_count - indices.max() > MOST_SPARE_VERTICES:
        source.notes.append("it ends in mid-line, or no face uses its last vertices; is it cut off?")


def _by_keyword(text: str) -> dict[str, _Lines]:
    found: dict[str, _Lines] = defaultdict(_Lines)
    joined = re.sub(r"\\\r?\n", " ", re.sub(r"#[^\r\n]*", "", text)).replace("\t", " ").replace("\xa0", " ")
    for number, line in enumerate(joined.splitlines(), 1):
        keyword, _, rest = line.strip().partition(" ")
        lines = found[keyword.lower()]
        lines.texts.append(rest)
        lines.numbers.append(number)
    return found


def _table(lines: _Lines, what: str, width: int) -> Floats:
    """One row of at least `width` finite numbers for each line."""
    if lines.texts and all(lines.texts):
        for columns in (None, range(width)):
            try:
                table = np.loadtxt(lines.texts, ndmin=2, usecols=columns)
            except ValueError:
                continue
            if table.shape[1] >= width and np.isfinite(table[:, :width]).all():
                return table
    rows = [(*text.split(), "0")[:2] if width == 2 else text.split()[:3] for text in lines.texts]
    padded = ((*row, 0) if width == 2 else row for row in rows)
    checked = [as_vec(f"line {number}: a {what}", row) for number, row in zip(lines.numbers, padded, strict=True)]
    return np.array(checked).reshape(-1, 3)


def _indices(tokens: list[str], sizes: Ints, faces: _Lines, targets: _Lines) -> Ints:
    """Indices from 0. The file counts from 1, or back from the line that it has reached."""
    numbers = np.repeat(faces.numbers, sizes)
    try:
        given = np.array(tokens, np.int64).reshape(len(numbers))
    except (ValueError, OverflowError):
        corner = next((index for index, token in enumerate(tokens) if not re.fullmatch(r"-?\d{1,18}", token)), -1)
        raise BadInput(f"line {numbers[corner]}: a face's corners must be whole numbers") from None
    indices = np.where(given < 0, np.searchsorted(targets.numbers, numbers) + given, given - 1)
    if len(wrong := np.flatnonzero((indices < 0) | (indices >= len(targets.numbers)))):
        raise BadInput(f"line {numbers[wrong[0]]}: a face uses point {given[wrong[0]]} of {len(targets.numbers):,}")
    return indices


def _runs(lines: dict[str, _Lines], line_numbers: Ints) -> dict[tuple[str, ...], Ints]:
    """The triangles under each object, group and material."""
    keywords = ("o", "g", "usemtl")
    changes = sorted(
        (number, slot, text.strip())
        for slot, keyword in enumerate(keywords)
        for number, text in zip(lines[keyword].numbers, lines[keyword].texts, strict=True)
    )
    starts = [0, *np.searchsorted(line_numbers, [number for number, _, _ in changes]), len(line_numbers)]
    names, runs = ["", "", ""], defaultdict(list)
    for (_, slot, name), start, stop in zip([(0, 0, ""), *changes], starts, starts[1:], strict=False):
        names[slot] = name
        if stop > start:
            runs[tuple(names)].append(np.arange(start, stop))
    return {key: np.concatenate(rows) for key, rows in runs.items()}


def _materials(source: Source, libraries: list[str]) -> dict[str, tuple[Material, bool]]:
    """Each material, and whether it is see-through."""
    materials = {}
    for library in libraries:
        try:
            for block in re.split(r"(?m)^\s*newmtl\s+", read_text(source.neighbour(library.strip())))[1:]:
                name = block.partition("\n")[0].strip()
                materials[name] = _material(source, name, block)
        except ValueError:
            source.notes.append(f'its materials, "{library.strip()}", are missing or unreadable; it is drawn in grey')
    return materials


def _material(source: Source, name: str, block: str) -> tuple[Material, bool]:
    said = {key.lower(): value.strip() for key, value in re.findall(r"(?m)^[ \t]*(\w+)[ \t]+(.+)", block)}
    picture = said.get("map_kd", "")
    texture = source.texture(picture.split()[-1] if picture.startswith("-") else picture) if picture else None
    colour = as_vec("Kd", (said["kd"].split() * 3)[:3]) if "kd" in said else PLAIN.colour
    opacity = float(said.get("d", "1").split()[-1])
    # Exporters write `d 0` for opaque as often as for invisible, and a wall taken for glass is the worse mistake.
    return Material(name, (1.0, 1.0, 1.0) if texture else colour, texture), 0 < opacity < CLEAR_BELOW_OPACITY
