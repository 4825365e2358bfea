"""Fewer, larger triangles for the same shape. Lengths are in cells.

Vertices merge into neighbours while the quadric error (Garland and Heckbert) stays small. Rounds with a rising
tolerance stand in for the usual priority queue, so the time is linear.
"""

from typing import NamedTuple

import numpy as np

from dollygrip.formats.scans.skin import Skin
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import ZERO, add, cross, dot, norm, row, set_row, sub, unit
from dollygrip.model.arrays import Floats, Ints

TOLERANCE = 0.3
MOST_ROUNDS, MOST_FACES_AT_A_VERTEX = 40, 24


class _Mesh(NamedTuple):
    vertices: Floats
    faces: Ints
    """One that has gone starts with -1."""
    quadrics: Floats
    """For each vertex: xx, yy, zz, xy, yz, zx, then x, y, z, the constant, and the area that it stands for."""
    starts: Ints
    around: Ints
    """The faces at each vertex, from its start to the next one's."""
    marks: Ints


def simplified(skin: Skin) -> Skin:
    (vertices, faces), quadrics = skin, np.zeros((len(skin.vertices), 11))
    for step in range(MOST_ROUNDS):
        lists = np.zeros(len(vertices) + 2, np.int32), np.empty(faces.size, np.int32), np.zeros(len(vertices), np.int64)
        mesh, ramp = _Mesh(vertices, faces, quadrics, *lists), min(0.3 + 0.1 * step, 1.0)
        gone = _round(mesh, step == 0, (ramp * TOLERANCE) ** 2)
        vertex_count, face_count = _compact(mesh)
        vertices, quadrics, faces = vertices[:vertex_count], quadrics[:vertex_count], faces[:face_count]
        if ramp == 1.0 and gone < 0.01 * vertex_count:
            break
    return Skin(vertices.copy(), faces.copy())


@kernel
def _round(mesh: _Mesh, first: bool, tolerance: float) -> int:
    """Merges each vertex into its best neighbour, and counts them. One that has taken another in waits a round."""
    _list_faces(mesh)
    if first:
        _add_quadrics(mesh)
    gone = 0
    for vertex in range(len(mesh.vertices)):
        if mesh.marks[vertex] < 0:
            continue
        best, least = -1, np.inf
        for index in range(mesh.starts[vertex], mesh.starts[vertex + 1]):
            other = _next_corner(mesh, mesh.around[index], vertex, 1)
            if other >= 0 and mesh.marks[other] >= 0:
                edge = sub(row(mesh.vertices, other), row(mesh.vertices, vertex))
                error = _error(mesh, vertex, other) / tolerance
                cost = (error + 0.05) * dot(edge, edge)
                if error < 1.0 and cost < least and _may_merge(mesh, vertex, other):
                    best, least = other, cost
        if best >= 0:
            _merge(mesh, vertex, best)
            gone += 1
    return gone


@kernel
def _list_faces(mesh: _Mesh) -> None:
    for face in range(len(mesh.faces)):
        for corner in range(3):
            mesh.starts[mesh.faces[face, corner] + 2] += 1
    for vertex in range(len(mesh.vertices)):
        mesh.starts[vertex + 2] += mesh.starts[vertex + 1]
    for face in range(len(mesh.faces)):
        for corner in range(3):
            vertex = mesh.faces[face, corner]
            mesh.around[mesh.starts[vertex + 1]] = face
            mesh.starts[vertex + 1] += 1


@kernel
def _add_quadrics(mesh: _Mesh) -> None:
    for face in mesh.faces:
        a, b, c = row(mesh.vertices, face[0]), row(mesh.vertices, face[1]), row(mesh.vertices, face[2])
        normal = cross(sub(b, a), sub(c, a))
        area, normal = norm(normal) / 6, unit(normal)
        offset = -dot(normal, a)
        for vertex in face:
            quadric = mesh.quadrics[vertex]
            for axis in range(3):
                quadric[axis] += area * normal[axis] ** 2
                quadric[3 + axis] += 2 * area * normal[axis] * normal[(axis + 1) % 3]
                quadric[6 + axis] += 2 * area * normal[axis] * offset
            quadric[9] += area * offset**2
            quadric[10] += area


@kernel
def _next_corner(mesh: _Mesh, face: int, vertex: int, steps: int) -> int:
    """-1 if the face has gone."""
    corner = 0 if mesh.faces[face, 0] == vertex else 1 if mesh.faces[face, 1] == vertex else 2
    return -1 if mesh.faces[face, 0] < 0 else int(np.int64(mesh.faces[face, (corner + steps) % 3]))


@kernel
def _error(mesh: _Mesh, vertex: int, other: int) -> float:
    """Between the mean squared distance, which lets a wide floor swallow a post, and the sum, which noise fills."""
    (x, y, z), q = row(mesh.vertices, other), mesh.quadrics[vertex]
    total = x * (q[0] * x + q[3] * y + q[6]) + y * (q[1] * y + q[4] * z + q[7]) + z * (q[2] * z + q[5] * x + q[8])
    return max(total + q[9], 0.0) / np.sqrt(q[10] + 1e-9)


@kernel
def _may_merge(mesh: _Mesh, vertex: int, other: int) -> bool:
    """No face may turn over, and no tube be pinched flat, as it is if the two have a third neighbour in common."""
    first, stop = mesh.starts[vertex], mesh.starts[vertex + 1]
    if stop - first + mesh.starts[other + 1] - mesh.starts[other] > MOST_FACES_AT_A_VERTEX:
        return False
    here, there, outward = row(mesh.vertices, vertex), row(mesh.vertices, other), ZERO
    for checking in range(2):
        for index in range(first, stop):
            b, c = _next_corner(mesh, mesh.around[index], vertex, 1), _next_corner(mesh, mesh.around[index], vertex, 2)
            if b >= 0:
                old = cross(sub(row(mesh.vertices, b), here), sub(row(mesh.vertices, c), here))
                if not checking:
                    outward = add(outward, old)
                elif b != other and c != other:
                    new = cross(sub(row(mesh.vertices, b), there), sub(row(mesh.vertices, c), there))
                    if dot(new, old if dot(old, outward) > 0.0 else outward) <= 0.0:
                        return False
    shared = 0
    for index in range(first, stop):
        b = _next_corner(mesh, mesh.around[index], vertex, 1)
        for theirs in range(mesh.starts[other], mesh.starts[other + 1] if b >= 0 else 0):
            shared += b == _next_corner(mesh, mesh.around[theirs], other, 1)
    return shared <= 2


@kernel
def _merge(mesh: _Mesh, vertex: int, other: int) -> None:
    for index in range(mesh.starts[vertex], mesh.starts[vertex + 1]):
        face = mesh.faces[mesh.around[index]]
        if face[0] == other or face[1] == other or face[2] == other:
            face[0] = -1
        for corner in range(3):
            if face[corner] == vertex:
                face[corner] = other
    for column in range(11):
        mesh.quadrics[other, column] += mesh.quadrics[vertex, column]
    mesh.marks[vertex], mesh.marks[other] = -2, -1


@kernel
def _compact(mesh: _Mesh) -> tuple[int, int]:
    """Moves what is left to the front, and counts its vertices and faces."""
    vertices, faces = 0, 0
    for vertex in range(len(mesh.vertices)):
        if mesh.marks[vertex] != -2:
            set_row(mesh.vertices, vertices, row(mesh.vertices, vertex))
            for column in range(11):
                mesh.quadrics[vertices, column] = mesh.quadrics[vertex, column]
            mesh.marks[vertex] = vertices
            vertices += 1
    for face in range(len(mesh.faces)):
        if mesh.faces[face, 0] >= 0:
            for corner in range(3):
                mesh.faces[faces, corner] = mesh.marks[mesh.faces[face, corner]]
            faces += 1
    return vertices, faces
