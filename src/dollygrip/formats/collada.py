"""COLLADA's geometry, hierarchy and diffuse colours, at rest."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from dollygrip.formats import polygons
from dollygrip.formats.contents import MOST_DEPTH, MOST_NODES, Contents, Node, check_count, transformed
from dollygrip.formats.source import Source, read_bytes
from dollygrip.formats.transforms import matrices_from_quaternions
from dollygrip.geometry.scene import PLAIN, Material, Mesh
from dollygrip.model.arrays import Floats, Ints, as_vec
from dollygrip.model.errors import BadInput

SURFACES = ("triangles", "polylist", "polygons", "tristrips", "trifans")


def read_collada(source: Source) -> Contents:
    try:
        root = ElementTree.fromstring(read_bytes(source.path))
    except ElementTree.ParseError as error:
        raise BadInput(f"is cut off, or is not XML: {error}") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    document = _Document(root, source)
    chosen = root.find("scene/instance_visual_scene")
    scenes = root.findall("library_visual_scenes/visual_scene")[:1] if chosen is None else [document.target(chosen)]
    for scene in scenes:
        for child in scene.iterfind("node"):
            document.add_node(child, None, 0)
    if root.find("library_animations/animation") is not None:
        source.notes.append("COLLADA animation is not played; export glTF or USD to use it")
    unit = root.find("asset/unit")
    scale = 1.0 if unit is None else float(unit.get("meter", "1").replace(",", "."))
    return Contents(document.nodes, up=(root.findtext("asset/up_axis", "").strip() or "Y")[0], scale=scale)


class _Document:
    def __init__(self, root: Element, source: Source) -> None:
        self.source = source
        self.nodes: list[Node] = []
        self._by_id = {element.get("id"): element for element in root.iterfind(".//*[@id]")}
        self._surfaces = functools.cache(lambda geometry: list(self._read_surfaces(geometry)))
        self._material = functools.cache(self._read_material)

    def target(self, element: Element, attribute: str = "url") -> Element:
        reference = element.attrib[attribute]
        if (found := self._by_id.get(reference.removeprefix("#"))) is None:
            raise BadInput(f'<{element.tag}> refers to "{reference}", which is not in this file')
        return found

    def add_node(self, element: Element, parent: Node | None, depth: int) -> None:
        check_count("levels of nested nodes, perhaps in a cycle,", depth, MOST_DEPTH)
        check_count("nodes", len(self.nodes), MOST_NODES)
        matrix = functools.reduce(np.matmul, map(_transform, element), parent.matrix if parent else np.eye(4))
        instances = [child for child in element if child.tag in ("instance_geometry", "instance_controller")]
        meshes = [mesh for instance in instances for mesh in self._meshes(instance)]
        node = Node(element.get("name") or element.get("id", ""), meshes, matrix, parent)
        self.nodes.append(node)
        for child in [*element.iterfind("node"), *map(self.target, element.iterfind("instance_node"))]:
            self.add_node(child, node, depth + 1)

    def _meshes(self, instance: Element) -> Iterator[Mesh]:
        geometry, bind_shape = self.target(instance), None
        for kind in ("skin", "morph"):
            if (controller := geometry.find(kind)) is not None:
                bind_shape = controller.findtext("bind_shape_matrix", bind_shape)
                geometry = self.target(controller, "source")
        bound = {each.get("symbol"): each.get("target", "")[1:] for each in instance.iter("instance_material")}
        for symbol, mesh in self._surfaces(geometry):
            if bind_shape:
                mesh = replace(mesh, vertices=transformed(_numbers(bind_shape).reshape(4, 4), mesh.vertices))
            material, clear = self._material(bound.get(symbol))
            yield replace(mesh, material=material, see_through=clear)

    def _read_surfaces(self, geometry: Element) -> Iterator[tuple[str | None, Mesh]]:
        name = geometry.get("name") or geometry.get("id", "")
        if geometry.find("brep") is not None:
            raise BadInput(f'"{name}" is a CAD solid, which is not read; export it as polygons')
        read_table = functools.cache(self._table)
        for surface in geometry.iterfind("mesh/*"):
            if surface.tag not in SURFACES or not any((each.text or "").strip() for each in surface.iter("p")):
                continue
            inputs = {each.get("semantic"): each for each in reversed(surface.findall("input"))}
            stride = 1 + max(int(each.get("offset", 0)) for each in surface.iterfind("input"))
            shared = {each.get("semantic"): each for each in self.target(inputs["VERTEX"], "source")}
            points = read_table(self.target(shared["POSITION"], "source"))[:, :3]
            column = int(inputs["VERTEX"].get("offset", 0))
            corners = _triangles(surface, stride, points, column)
            if (uv_input := inputs.get("TEXCOORD", shared.get("TEXCOORD"))) is None:
                yield surface.get("material"), Mesh(name, points, corners[:, column].reshape(-1, 3))
                continue
            uvs = read_table(self.target(uv_input, "source"))[corners[:, int(uv_input.get("offset", column))], :2]
            faces = np.arange(len(corners)).reshape(-1, 3)
            yield surface.get("material"), Mesh(name, points[corners[:, column]], faces, uvs=uvs * (1, -1) + (0, 1))

    def _table(self, source: Element) -> Floats:
        layout = source.findall("technique_common/accessor")[0]
        count, stride = int(layout.attrib["count"]), int(layout.get("stride", 1))
        values = _numbers(self.target(layout, "source").text)[int(layout.get("offset", 0)) :]
        return values[: count * stride].reshape(-1, stride)

    def _read_material(self, identity: str | None) -> tuple[Material, bool]:
        """A material, and whether it is see-through."""
        material = self._by_id.get(identity)
        if material is None or (instance := material.find("instance_effect")) is None:
            return PLAIN, False
        effect = self._by_id.get(instance.get("url", "")[1:], instance)
        colour, texture = PLAIN.colour, None
        if text := effect.findtext(".//diffuse/color"):
            colour = as_vec("a diffuse colour", _numbers(text)[:3])
        if (sampler := effect.find(".//diffuse/texture")) is not None:
            picture = self._picture(effect, sampler.get("texture", ""))
            if picture and (texture := self.source.texture(unquote(picture))):
                colour = (1.0, 1.0, 1.0)
        # Exporters disagree on which way <transparency> runs; the alpha of an A_ONE colour is unambiguous.
        tint = _numbers(effect.findtext(".//transparent[@opaque='A_ONE']/color"))
        return Material(material.get("name") or identity or "", colour, texture), len(tint) == 4 and 0 < tint[3] < 0.9

    def _picture(self, effect: Element, name: str) -> str:
        """Follows a sampler to its surface, that to its image, and gives the image's file."""
        steps = {each.get("sid"): each for each in effect.iter("newparam")}
        for _ in ("sampler", "surface"):
            if (step := steps.get(name)) is not None:
                links = (each.get("url", each.text) for each in step.iter() if each.tag in _PICTURE_LINKS)
                name = (next(links, "") or "").strip().removeprefix("#")
        image = self._by_id.get(name)
        return "" if image is None else (image.findtext(".//ref") or image.findtext("init_from", "")).strip()


_PICTURE_LINKS = ("source", "init_from", "instance_image")


def _numbers(text: str | None) -> Floats:
    return np.array((text or "").split(), float)


def _triangles(surface: Element, stride: int, points: Floats, column: int) -> Ints:
    """The `stride` indices of each triangle's corners, a row for each corner."""

    def rows(element: Element) -> Ints:
        return np.array((element.text or "").split(), np.int64).reshape(-1, stride)

    lists = [rows(each) for each in surface.iterfind("p")]
    corners = np.concatenate([np.empty((0, stride), np.int64), *lists])
    if surface.tag == "triangles":
        return corners
    if surface.tag in ("tristrips", "trifans"):
        unfold = polygons.strip if surface.tag == "tristrips" else polygons.fan
        return np.concatenate([each[unfold(np.arange(len(each))).ravel()] for each in lists])
    sizes = _numbers(surface.findtext("vcount")) if surface.tag == "polylist" else [len(each) for each in lists]
    found = [corners[polygons.triangulated(points[corners[:, column]], np.array(sizes, np.int64))[0].ravel()]]
    for holed in surface.iterfind("ph"):
        rings = [rows(ring) for ring in holed]
        outline = np.concatenate(rings)
        found.append(outline[polygons.ears(points[outline[:, column]], np.cumsum([*map(len, rings)]).tolist()).ravel()])
    return np.concatenate(found)


def _transform(element: Element) -> Floats:
    matrix = np.eye(4)
    if element.tag == "matrix":
        return _numbers(element.text).reshape(4, 4)
    if element.tag == "translate":
        matrix[:3, 3] = _numbers(element.text)
    elif element.tag == "scale":
        matrix[:3, :3] *= _numbers(element.text)
    elif element.tag == "rotate" and (values := _numbers(element.text))[:3].any():
        axis, half = values[:3] / np.linalg.norm(values[:3]), np.radians(values[3]) / 2
        matrix[:3, :3] = matrices_from_quaternions(np.append(axis * np.sin(half), np.cos(half)))
    elif element.tag == "lookat":
        eye, interest, up = _numbers(element.text).reshape(3, 3)
        right = np.cross(up, eye - interest)
        basis = np.column_stack([right, np.cross(eye - interest, right), eye - interest])
        matrix[:3] = np.column_stack([basis / np.linalg.norm(basis, axis=0), eye])
    elif element.tag == "skew":
        raise BadInput("<skew> is not read; export with transforms as matrices")
    return matrix
