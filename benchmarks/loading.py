"""Reading levels, beside trimesh.

Both read the same file into placed triangles: `dg.load`, and `trimesh.load_scene(process=False).to_geometry()` with
materials skipped. Imports are done beforehand, and the best of several runs is shown. The generated levels are a
terrain of a million triangles, and 10,000 nodes that share a mesh of 100.
"""

import tempfile
from pathlib import Path

import numpy as np
import trimesh
from cases import data_folder, print_table, timed

import dollygrip as dg

ENOUGH_S, MOST_RUNS = 1.0, 7


def best(work, path):
    runs = []
    while len(runs) < MOST_RUNS and sum(runs) < ENOUGH_S:
        runs.append(timed(work, path)[1])
    return min(runs)


def peer(path):
    return trimesh.load_scene(path, process=False, skip_materials=True).to_geometry()


def terrain(rows, columns):
    x, y = np.meshgrid(np.arange(columns + 1.0), np.arange(rows + 1.0))
    low = np.arange(x.size).reshape(x.shape)[:-1, :-1].ravel()
    faces = (low[:, None] + [0, 1, columns + 2, 0, columns + 2, columns + 1]).reshape(-1, 3)
    return trimesh.Trimesh(np.column_stack([x.ravel(), y.ravel(), np.sin(x + y).ravel()]), faces, process=False)


def generated(folder):
    ground = terrain(1000, 500)
    for suffix in ("glb", "stl", "ply", "obj"):
        ground.export(folder / f"terrain.{suffix}")
        yield folder / f"terrain.{suffix}"
    crowd = trimesh.Scene({"tile": terrain(10, 5)})
    for index in range(1, 10_000):
        crowd.graph.update(f"tile {index}", geometry="tile", translation=[index, 0, 0])
    crowd.export(folder / "nodes.glb")
    yield folder / "nodes.glb"


def row(path):
    triangles = sum(len(mesh.faces) for mesh in dg.load(path).meshes)
    ours, theirs = best(dg.load, path), best(peer, path)
    figures = {"dollygrip, ms": 1000 * ours, "trimesh, ms": 1000 * theirs, "Times as fast": theirs / ours}
    return {"Level": path.name, "Triangles": f"{triangles:,}", **figures}


if __name__ == "__main__":
    real = sorted(
        path
        for path in data_folder().glob("data/levels/*/*")
        if path.suffix in (".glb", ".gltf", ".obj", ".dae", ".stl")
    )
    print_table(map(row, real))
    with tempfile.TemporaryDirectory() as scratch:
        print_table(map(row, generated(Path(scratch))))
