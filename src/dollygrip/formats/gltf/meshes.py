"""glTF's primitives and materials."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from dollygrip.formats import polygons
from dollygrip.formats.gltf.document import Document, Json, extension, normalised
from dollygrip.formats.source import lazy_texture
from dollygrip.geometry.scene import PLAIN, Material, Mesh, Texture
from dollygrip.model.arrays import Floats, Ints, as_vec
from dollygrip.model.errors import BadInput
from dollygrip.model.extras import import_extra

TRIANGLES, STRIP, FAN = 4, 5, 6


class Primitive(NamedTuple):
    mesh: Mesh
    attribute: Callable[[str], NDArray[Any] | None]
    targets: list[Json]
    """Morph targets."""


class _Look(NamedTuple):
    material: Material
    see_through: bool
    mapping: Json
    """Which texture coordinates the texture takes, and their transform."""


class Meshes:
    """Reads each mesh and material once, however many nodes use it."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.primitives = functools.cache(self._primitives)
        self._look = functools.cache(self._read_look)
        self._picture = functools.cache(self._read_picture)

    def _primitives(self, index: int) -> list[Primitive]:
        """Points and lines have no area, so they block nothing and are left out."""
        mesh = self._document.item("meshes", index)
        surfaces = (each for each in mesh["primitives"] if each.get("mode", TRIANGLES) >= TRIANGLES)
        return [self._primitive(mesh.get("name", ""), each) for each in surfaces if "POSITION" in each["attributes"]]

    def _primitive(self, name: str, primitive: Json) -> Primitive:
        document, accessors = self._document, primitive["attributes"]
        decoded, faces = _draco(document, primitive)

        def attribute(key: str) -> NDArray[Any] | None:
            return decoded[key] if key in decoded else document.accessor(accessors[key]) if key in accessors else None

        vertices = np.asarray(attribute("POSITION"))
        if faces is None:
            indexed = "indices" in primitive
            indices = document.accessor(primitive["indices"]).ravel() if indexed else np.arange(len(vertices))
            unfold = {STRIP: polygons.strip, FAN: polygons.fan}.get(primitive.get("mode", TRIANGLES))
            faces = unfold(indices) if unfold else indices[: len(indices) // 3 * 3].reshape(-1, 3)
        material, see_through, mapping = self._look(primitive.get("material"))
        uvs = attribute(f"TEXCOORD_{mapping.get('texCoord', 0)}") if mapping else None
        if uvs is not None and (transform := extension(mapping, "KHR_texture_transform")):
            uvs = _mapped(uvs, transform)
        if (colours := attribute("COLOR_0")) is not None:
            colours = colours[:, :3]
            material = Material(colour=(1.0, 1.0, 1.0)) if material is PLAIN else material
        mesh = Mesh(name, vertices, faces, material, colours, uvs, see_through)
        return Primitive(mesh, attribute, primitive.get("targets", []))

    def _read_look(self, index: int | None) -> _Look:
        if index is None:
            return _Look(PLAIN, False, {})
        material = self._document.item("materials", index)
        metal, gloss = (
            material.get("pbrMetallicRoughness", {}),
            extension(material, "KHR_materials_pbrSpecularGlossiness"),
        )
        factor = gloss.get("diffuseFactor") or metal.get("baseColorFactor", (1, 1, 1))
        mapping = gloss.get("diffuseTexture") or metal.get("baseColorTexture", {})
        texture = None
        if mapping:
            sampled = self._document.item("textures", mapping["index"])
            image = sampled.get("source", extension(sampled, "EXT_texture_webp").get("source"))
            texture = None if image is None else self._picture(image)
        transmits = extension(material, "KHR_materials_transmission").get("transmissionFactor", 0) > 0
        plain = Material(material.get("name", ""), as_vec(f"the colour of materials[{index}]", factor[:3]), texture)
        return _Look(plain, transmits or material.get("alphaMode") == "BLEND", mapping)

    def _read_picture(self, index: int) -> Callable[[], Texture | None] | None:
        document = self._document
        image = document.item("images", index)
        if "uri" not in image:
            data = document.view(image["bufferView"])
            return lazy_texture(lambda: data)
        if image["uri"].startswith("data:"):
            return lazy_texture(lambda: document.uri_bytes(image["uri"]))
        return document.source.texture(unquote(image["uri"]))


def _mapped(uvs: NDArray[Any], transform: Json) -> Floats:
    cosine, sine = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
    turn = np.array([[cosine, -sine], [sine, cosine]])
    return (uvs * np.array(transform.get("scale", (1, 1)), float)) @ turn + transform.get("offset", (0, 0))


def _draco(document: Document, primitive: Json) -> tuple[dict[str, NDArray[Any]], Ints | None]:
    """A compressed primitive's attributes and faces."""
    packed = extension(primitive, "KHR_draco_mesh_compression")
    if not packed or "bufferView" in document.item("accessors", primitive["attributes"]["POSITION"]):
        return {}, None
    draco = import_extra("DracoPy", "compressed", f"{document.source.path}: Draco compression")
    data = bytes(document.view(packed["bufferView"]))
    try:
        mesh = draco.decode(data)
    except Exception as error:
        raise BadInput(f"its Draco data is damaged: {error}") from error
    attributes = {}
    for name, identity in packed["attributes"].items():
        accessor = document.item("accessors", primitive["attributes"][name])
        attributes[name] = normalised(np.asarray(mesh.get_attribute_by_unique_id(identity)["data"]), accessor)
    return attributes, np.asarray(mesh.faces).reshape(-1, 3)
