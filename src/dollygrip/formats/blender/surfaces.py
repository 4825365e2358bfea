"""The triangles and materials of an object that Blender has evaluated."""

from typing import Any, NamedTuple

import numpy as np

OPAQUE_FROM = 0.9
"""The least alpha that hides. An alpha of exactly 0 hides too: FBX exporters write it for solid walls."""
CLEAR_SHADERS = ("BSDF_GLASS", "BSDF_REFRACTION", "BSDF_TRANSPARENT")
GREY = (0.6, 0.6, 0.6)


class Surface(NamedTuple):
    name: str
    vertices: np.ndarray
    faces: np.ndarray
    slots: np.ndarray
    """For each face, its place in `materials`."""
    materials: list[dict[str, Any]]


def surface_of(evaluated: Any) -> Surface:
    """A skeleton is given as the ends of its bones, with no faces."""
    if evaluated.type == "ARMATURE":
        return Surface(evaluated.name, points_of(evaluated), np.zeros((0, 3), np.int32), np.zeros(0, np.int32), [])
    mesh = evaluated.data
    mesh.calc_loop_triangles()
    faces = _column(mesh.loop_triangles, "vertices", np.int32, 3)
    materials = [_looks(slot.material) for slot in evaluated.material_slots] or [_looks(None)]
    slots = _column(mesh.loop_triangles, "material_index", np.int32, 1)[:, 0].clip(0, len(materials) - 1)
    solid = ~np.array([each["fog"] for each in materials])[slots]
    return Surface(mesh.name, points_of(evaluated), faces[solid], slots[solid], materials)


def points_of(evaluated: Any) -> np.ndarray:
    if evaluated.type == "ARMATURE":
        return np.concatenate([_column(evaluated.pose.bones, end, np.float32, 3) for end in ("head", "tail")])
    return _column(evaluated.data.vertices, "co", np.float32, 3)


def _column(items: Any, name: str, dtype: type, width: int) -> np.ndarray:
    values: np.ndarray = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def _looks(material: Any) -> dict[str, Any]:
    """Only the shader that feeds the output is judged, and only by values that no other node drives."""
    if material is None:
        return {"name": "", "colour": GREY, "see_through": False, "fog": False}
    output = material.node_tree.get_output_node("ALL") if material.use_nodes and material.node_tree else None
    shader = next((link.from_node for link in output.inputs["Surface"].links), None) if output else None
    values = {"Color": material.diffuse_color, "Alpha": 1.0 if output else material.diffuse_color[3]}
    if shader and shader.type != "GROUP":
        plain = (each for each in shader.inputs if not each.is_linked and hasattr(each, "default_value"))
        values |= {each.name: each.default_value for each in plain}
    transmits = values.get("Transmission Weight", values.get("Transmission", 0.0)) > 0
    return {
        "name": material.name,
        "colour": tuple(values.get("Base Color", values["Color"]))[:3],
        "see_through": bool(
            0 < values["Alpha"] < OPAQUE_FROM or transmits or (shader and shader.type in CLEAR_SHADERS)
        ),
        "fog": bool(output and not shader and output.inputs["Volume"].is_linked),
    }
