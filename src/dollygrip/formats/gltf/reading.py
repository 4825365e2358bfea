"""glTF's default scene."""

import functools

import numpy as np

from dollygrip.formats.contents import Contents, Node, repeated, sample_times
from dollygrip.formats.gltf.deforming import Deformation
from dollygrip.formats.gltf.document import MESHOPT, Document, Json, extension
from dollygrip.formats.gltf.meshes import Meshes
from dollygrip.formats.gltf.tree import AT_REST, Tree
from dollygrip.formats.source import Source
from dollygrip.formats.transforms import composed
from dollygrip.model.arrays import Floats
from dollygrip.model.errors import BadInput

UNDERSTOOD = (
    *MESHOPT,
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_animation_pointer",
    "KHR_node_visibility",
)
LOOKS_ONLY = ("_materials_", "_texture_", "_lights_", "_techniques_", "_audio", "_xmp")
"""An extension with one of these in its name does not bear on where surfaces are."""


def read_gltf(source: Source) -> Contents:
    document = Document(source)
    for name in document.json.get("extensionsRequired", ()):
        if name not in UNDERSTOOD and not any(kind in name for kind in LOOKS_ONLY):
            raise BadInput(f"requires the extension {name}, which is not read; export it without")
    tree, meshes = Tree(document), Meshes(document)
    nodes: dict[int, Node] = {}
    hidden: set[int] = set()
    skeletons = {}
    for index in tree.shown:
        item, parent = document.item("nodes", index), tree.parents.get(index, -1)
        if parent in hidden or not extension(item, "KHR_node_visibility").get("visible", True):
            hidden.add(index)
        node = nodes[index] = Node(item.get("name") or f"node {index}", (), tree.matrices[index], nodes.get(parent))
        if index in tree.moving:
            node.matrices_at = functools.partial(tree.matrices_at, index)
        if "mesh" not in item or index in hidden or not (primitives := meshes.primitives(item["mesh"])):
            continue
        node.meshes = [each.mesh for each in primitives]
        if attributes := extension(item, "EXT_mesh_gpu_instancing").get("attributes"):
            node.meshes = [repeated(mesh, _instances(document, attributes)) for mesh in node.meshes]
        elif (deformation := Deformation(document, tree, index, primitives)).needed:
            node.vertices_at, node.still = deformation.vertices_at, not deformation.moves
            skeletons[node] = deformation.joints
    for node, joints in skeletons.items():
        node.joints = [nodes[joint] for joint in joints if joint in nodes]
    times = sample_times([channel.times for channel in tree.channels.values()])
    return Contents(list(nodes.values()), "y", 1.0, times, tree.clips, tree.played, tree.rivals)


def _instances(document: Document, attributes: Json) -> Floats:
    parts = (
        document.accessor(attributes[part.upper()]) if part.upper() in attributes else [default]
        for part, default in AT_REST.items()
    )
    return composed(*(np.array(values, float) for values in parts))
