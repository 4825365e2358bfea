"""Wavefront OBJ, with its material library."""

import contextlib
import functools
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
FACE_MARK = 1 << 40
"""Stands for the keyword while all faces are read as one list of numbers. A slash becomes 0, which is no index."""
_RUN = re.compile(r"^ *(\w+)\b.*\n(?: *\1 .*\n)*+", re.MULTILINE)


@dataclass
class _Lines:
    """The lines that start with one keyword, in runs."""

    runs: list[str] = field(default_factory=list)
    spans: list[range] = field(default_factory=list)

    @functools.cached_property
    def numbers(self) -> Ints:
        starts, counts = np.array([(span.start, len(span)) for span in self.spans], np.int64).reshape(-1, 2).T
        return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())

    @property
    def whole(self) -> list[str]:
        return "".join(self.runs).split("\n")[:-1]

    @property
    def texts(self) -> list[str]:
        """What follows the keyword on each."""
        return [line.strip().partition(" ")[2].strip() for line in self.whole]


def read_obj(source: Source) -> Contents:
    text = read_text(source.path)
    lines = _by_keyword(text)
    if lines["surf"].runs:
        raise BadInput(f"line {lines['surf'].numbers[0]}: free-form surfaces are not read; export them as polygons")
    faces = lines["f"]
    if not faces.runs:
        raise BadInput(f"has {len(lines['v'].numbers):,} vertices and no faces; it is cut off, or is no mesh")
    points = _table(lines["v"], "vertex", 3)
    sizes, corners, uv_corners = _corners(faces)
    if sizes[-1] < 3:
        raise BadInput(f"line {faces.numbers[-1]}: the last face has under three corners; the file is cut off")
    indices = _indices(corners, sizes, faces, lines["v"])
    _check_whole(source, text, indices, 0 if lines["l"].runs else len(points))

    materials = _materials(source, lines["mtllib"].texts)
    uvs = None
    if materials and lines["vt"].runs:
        uvs = _table(lines["vt"], "texture point", 2)[_indices(uv_corners, sizes, faces, lines["vt"]), :2]
        uvs[:, 1] = 1 - uvs[:, 1]

    triangles, polygons = triangulated(points[indices, :3], sizes)
    nodes: dict[str, Node] = {}
    for (name, group, material_name), rows in _runs(lines, faces.numbers[polygons]).items():
        used = triangles[rows].ravel()
        kept, renumbered = _renumbered(indices[used] if uvs is None else used)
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


def _renumbered(indices: Ints) -> tuple[Ints, Ints]:
    """The indices in use, and each one's place among those."""
    if indices.max() > 4 * len(indices):
        return np.unique(indices, return_inverse=True)
    used = np.bincount(indices) > 0
    return np.flatnonzero(used), (np.cumsum(used) - 1)[indices]


def _check_whole(source: Source, text: str, indices: Ints, vertex_count: int) -> None:
    """OBJ has no end mark. Programs end its last line, though, and seldom write vertices that no face uses."""
    unused = vertex_count - np.count_nonzero(np.bincount(indices))
    mid_line = text.startswith(("f", "v"), text.rfind("\n") + 1) and "\n" in text
    if mid_line and unused > MOST_SPARE_VERTICES:
        raise BadInput(f"is cut off in mid-line, with {unused:,} vertices unused; if it is whole, end its last line")
    if (mid_line and vertex_count > MOST_TYPED_VERTICES) or vertex_count - indices.max() > MOST_SPARE_VERTICES:
        source.notes.append("it ends in mid-line, or no face uses its last vertices; is it cut off?")


def _by_keyword(text: str) -> dict[str, _Lines]:
    for old, new in (("\r\n", "\n"), ("\r", "\n"), ("\\\n", " "), ("\t", " "), ("\xa0", " ")):
        text = text.replace(old, new) if old[0] in text else text
    text = re.sub("#.*", "", text) + "\n"
    found: dict[str, _Lines] = defaultdict(_Lines)
    number, end = 1, 0
    for run in _RUN.finditer(text):
        first = number + text.count("\n", end, run.start())
        number, end = first + text.count("\n", *run.span()), run.end()
        lines = found[run[1].lower()]
        lines.runs.append(run[0])
        lines.spans.append(range(first, number))
    return found


def _table(lines: _Lines, what: str, width: int) -> Floats:
    """One row of at least `width` finite numbers for each line, and a colour too if all have one."""
    whole = lines.whole
    for count in (6, width) if whole else ():
        with contextlib.suppress(ValueError):
            table = np.loadtxt(whole, ndmin=2, usecols=range(1, 1 + count))
            if np.isfinite(table).all():
                return table
    rows = ([*text.split(), "0", "0"][:3] if width == 2 else text.split()[:3] for text in lines.texts)
    checked = [as_vec(f"line {number}: a {what}", row) for number, row in zip(lines.numbers, rows, strict=True)]
    return np.array(checked).reshape(-1, 3)


def _corners(faces: _Lines) -> tuple[Ints, Ints, Ints]:
    """Each face's number of corners, and each corner's vertex and texture point as the file numbers them."""
    text = "".join(faces.runs)
    if "/" in text:
        text = re.sub(r"/(?:/|0)*(?=\s)", "", text).replace("/0/", "//")  # Empty slots.
    try:
        values = np.fromstring(f"{text.lower()}f".replace("f", f"{FACE_MARK} ").replace("/", " 0 "), np.int64, sep=" ")
    except ValueError:
        values = np.empty(0, np.int64)
    slashes, marks = values == 0, values == FACE_MARK
    if marks.sum() != len(faces.numbers) + 1 or slashes.sum() != text.count("/"):
        corner = r"[-+]?0*[1-9]\d{0,11}"
        sound = [bool(re.fullmatch(rf"(?:{corner}(?:/(?:{corner})?)* *)*+", face)) for face in faces.texts]
        raise BadInput(f"line {faces.numbers[np.argmin(sound)]}: a face's corners must be whole numbers other than 0")
    is_vertex = ~(slashes | marks | np.roll(slashes, 1))
    places = np.flatnonzero(is_vertex)
    after = values.take(places + 2, mode="clip")
    return np.diff(np.cumsum(is_vertex)[marks]), values[places], np.where(slashes[places + 1] & (after != 0), after, 1)


def _indices(given: Ints, sizes: Ints, faces: _Lines, targets: _Lines) -> Ints:
    """Indices from 0. The file counts from 1, or back from the line that it has reached."""
    if len(given) and 0 < given.min() <= given.max() <= len(targets.numbers):
        return given - 1
    numbers, indices = np.repeat(faces.numbers, sizes), given - 1
    back = np.flatnonzero(given < 0)
    indices[back] = np.searchsorted(targets.numbers, numbers[back]) + given[back]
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
