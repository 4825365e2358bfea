"""A file's nodes as meshes in Z-up metres, where they stand at the start of the take."""

import numpy as np

from dollygrip.formats.contents import Node, transformed
from dollygrip.geometry.scene import Mesh
from dollygrip.model.arrays import Floats
from dollygrip.model.axes import Axes
from dollygrip.model.errors import BadInput


def world_from_file(axes: Axes) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = axes.world_from_file * axes.scale
    return matrix


def placed(node: Node, axes: Axes, time_s: float) -> list[Mesh]:
    """The node's meshes, named after it, where they are at that time."""
    counts = [len(mesh.vertices) for mesh in node.meshes]
    if node.vertices_at:
        posed = axes.to_world(node.vertices_at(np.array([time_s]), np.arange(sum(counts)))[0])
        points = np.split(posed, np.cumsum(counts)[:-1])
    else:
        matrix = world_from_file(axes) @ (node.matrices_at(np.array([time_s]))[0] if node.matrices_at else node.matrix)
        points = [transformed(matrix, np.asarray(mesh.vertices, float)) for mesh in node.meshes]
    parents = tuple(each.name for each in node.lineage)[1:]
    meshes = []
    for mesh, vertices in zip(node.meshes, points, strict=True):
        if len(mesh.faces):
            _check(node.name, mesh, vertices)
            looks = mesh.material, mesh.colours, mesh.uvs, mesh.see_through
            meshes.append(Mesh(node.name, vertices, mesh.faces, *looks, (mesh.name, *mesh.other_names, *parents)))
    return meshes


def _check(name: str, mesh: Mesh, vertices: Floats) -> None:
    if not np.isfinite(vertices.sum()):
        row = np.argmin(np.isfinite(vertices).all(axis=1))
        raise BadInput(f'vertex {row} of "{name}" is NaN or infinite; every coordinate must be a number')
    if not 0 <= mesh.faces.min() <= mesh.faces.max() < len(vertices):
        worst = mesh.faces.min() if mesh.faces.min() < 0 else mesh.faces.max()
        raise BadInput(f'a face of "{name}" uses vertex {worst}, but there are {len(vertices):,}')
    if any(values is not None and len(values) != len(vertices) for values in (mesh.colours, mesh.uvs)):
        raise BadInput(f'"{name}" does not have one colour or texture coordinate for each vertex')
