"""What Panda3D draws of a scene graph, as triangles."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from dollygrip.geometry.scene import PLAIN, Material, Mesh
from dollygrip.hosts.engines.surfaces import height_field
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.extras import import_extra

core = import_extra("panda3d.core", "panda3d", "The Panda3D adapter")

MOST_TERRAIN_SAMPLES = 1025
"""Along each side of a shader terrain: two million triangles. A finer one is sampled."""


def drawn(top: Any, stops: Collection[Any]) -> Iterator[Any]:
    """`top` and the nodes under it that are drawn in a fixed place, short of the `stops`."""
    waiting = [top]
    while waiting:
        path = waiting.pop()
        yield path
        node, children = path.node(), list(path.get_children())
        if isinstance(node, core.LODNode) and node.get_num_switches():
            children = children[node.get_highest_switch() :][:1]
        elif isinstance(node, core.SelectiveChildNode):
            children = children[node.get_visible_child() :][:1]
        waiting.extend(child for child in reversed(children) if child not in stops and _is_scenery(child))


def moves_by_itself(path: Any) -> bool:
    """Whether it is an actor, or a body that a physics engine moves."""
    node = path.node()
    if node.get_type().name == "BulletRigidBodyNode":
        return node.is_kinematic() or not node.is_static()
    return isinstance(node, core.Character) or node.get_type().name in ("ActorNode", "BulletCharacterControllerNode")


def meshes_under(top: Any, root: Any, stops: Collection[Any]) -> list[Mesh]:
    """The meshes of `drawn`, in their present pose and in the coordinates of `root`."""
    meshes = []
    for path in drawn(top, stops):
        if isinstance(path.node(), core.Character):
            path.node().force_update()
        for vertices, faces, state in _surfaces(path):
            root_from_node = np.array(path.get_mat(root), float)  # For row vectors.
            material, is_clear = _look(state)
            meshes.append(
                Mesh(
                    path.name or next((each.name for each in path.ancestors if each.name), ""),
                    vertices @ root_from_node[:3, :3] + root_from_node[3, :3],
                    faces,
                    material,
                    see_through=is_clear,
                    other_names=tuple(each.name for each in path.ancestors)[1:-1],
                )
            )
    return meshes


def _is_scenery(path: Any) -> bool:
    """Sprites turn to the camera and skies travel with it, so neither has a place."""
    is_sky = path.has_compass() or path.get_bin_name() == "background"
    return not (path.node().is_overall_hidden() or path.has_billboard() or is_sky)


def _surfaces(path: Any) -> Iterator[tuple[Floats, Ints, Any]]:
    node = path.node()
    if isinstance(node, core.ShaderTerrainMesh) and node.heightfield:
        yield *_terrain(node.heightfield), path.get_net_state()
    elif isinstance(node, core.GeomNode):
        for geom, state in zip(node.get_geoms(), node.get_geom_states(), strict=True):
            if geom.get_primitive_type() == core.Geom.PT_polygons and len(faces := _faces(geom)):
                posed = geom.get_animated_vertex_data(True).convert_to(core.GeomVertexFormat.get_v3())
                vertices = np.frombuffer(posed.get_array(0).get_handle().get_data(), np.float32).reshape(-1, 3)
                # Geoms often share one large table of vertices.
                used, faces = np.unique(faces, return_inverse=True)
                yield vertices[used].astype(float), faces.reshape(-1, 3), path.get_net_state().compose(state)


def _faces(geom: Any) -> Ints:
    runs = [np.empty(0, np.uint32)]
    for primitive in geom.get_primitives():
        if primitive.get_num_vertices():
            triangles = primitive.decompose().make_copy()
            triangles.make_indexed()
            triangles.set_index_type(core.Geom.NT_uint32)
            runs.append(np.frombuffer(triangles.get_vertices().get_handle().get_data(), np.uint32))
    return np.concatenate(runs)


def _terrain(texture: Any) -> tuple[Floats, Ints]:
    """A shader terrain fills the unit cube, and has no triangles until it is drawn."""
    kind, white = {1: ("u1", 255), 2: ("u2", 65535), 4: ("f4", 1)}[texture.get_component_width()]
    texels = np.frombuffer(texture.get_ram_image_as("R"), kind).reshape(texture.get_y_size(), texture.get_x_size())
    heights = texels / white
    # Its vertices lie on the corners between texels, where the shader reads the mean of four.
    edged = np.pad(heights, 1, mode="edge")
    corners = (edged[1:, 1:] + edged[1:, :-1] + edged[:-1, 1:] + edged[:-1, :-1]) / 4
    step = max(1, len(heights) // (MOST_TERRAIN_SAMPLES - 1))
    return height_field(corners[::step, ::step], (0, 0), (1, 1))


def _look(state: Any) -> tuple[Material, bool]:
    """The material, and whether it is see-through. What only a texture cuts out, such as leaves, still hides."""
    name, rgba = "", np.array([*PLAIN.colour, 1.0])
    flat, lit = state.get_attrib(core.ColorAttrib), state.get_attrib(core.MaterialAttrib)
    if flat and flat.color_type == core.ColorAttrib.T_flat:
        rgba = np.array(flat.color, float)
    if lit and lit.material:
        name = lit.material.name
        if lit.material.has_diffuse() or lit.material.has_base_color():
            rgba = np.array(lit.material.base_color, float)
    if scale := state.get_attrib(core.ColorScaleAttrib):
        rgba *= np.array(scale.scale)
    blend = state.get_attrib(core.TransparencyAttrib)
    blends = bool(blend) and blend.mode not in (core.TransparencyAttrib.M_none, core.TransparencyAttrib.M_binary)
    return Material(name, tuple(rgba[:3].tolist())), blends and bool(rgba[3] < 1)
