"""Writes small glTF files by the specification, with none of the package's code."""

import base64
import json

import numpy as np

CODES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 2, 0)]


class Gltf:
    def __init__(self):
        self.json, self.data = {"asset": {"version": "2.0"}}, b""

    def add(self, table, **item):
        self.json.setdefault(table, []).append(item)
        return len(self.json[table]) - 1

    def view(self, array):
        offset, self.data = len(self.data), self.data + array.tobytes() + bytes(-array.nbytes % 4)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=array.nbytes)

    def accessor(self, values, kind="float32", **more):
        rows = np.array(values, kind).reshape(len(values), -1)
        layout = {"componentType": CODES[kind], "type": TYPES[rows.shape[1]], "count": len(rows)}
        ends = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self.add("accessors", bufferView=self.view(rows), **layout | ends | more)

    def mesh(self, vertices=TRIANGLE, faces=None, attributes=None, **primitive):
        if faces is not None:
            primitive["indices"] = self.accessor(np.ravel(faces), "uint32")
        attributes = {"POSITION": self.accessor(vertices)} | (attributes or {})
        return self.add("meshes", primitives=[{"attributes": attributes, **primitive}])

    def node(self, name, **node):
        return self.add("nodes", name=name, **node)

    def clip(self, name, node, path, times, values, interpolation="LINEAR"):
        sampler = {"input": self.accessor(times), "output": self.accessor(values), "interpolation": interpolation}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        self.add("animations", name=name, samplers=[sampler], channels=[channel])

    def save(self, path):
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        path.write_text(json.dumps({"buffers": [{"byteLength": len(self.data), "uri": uri}]} | self.json))
        return path


def corners(scene):
    """(n, 3, 3): the fixed level's triangles, in the file's coordinates."""
    return scene.axes.to_file(np.concatenate([mesh.vertices[mesh.faces] for mesh in scene.meshes]))


def area(scene):
    first, second, third = corners(scene).transpose(1, 0, 2)
    return np.linalg.norm(np.cross(second - first, third - first), axis=1).sum() / 2
