"""A level's rays and clearances by Open3D, for checkers that must share no code with the product."""

import sys
from pathlib import Path

import numpy as np
import open3d

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # The checkers are there.


class Open3dLevel:
    def __init__(self, scene):
        self.solid = self._scene(scene.meshes)
        self.opaque = self._scene([mesh for mesh in scene.meshes if not mesh.see_through])

    @staticmethod
    def _scene(meshes):
        scene = open3d.t.geometry.RaycastingScene(nthreads=1)
        firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
        faces = np.vstack([mesh.faces + first for mesh, first in zip(meshes, firsts, strict=False)])
        scene.add_triangles(np.vstack([mesh.vertices for mesh in meshes]).astype(np.float32), faces.astype(np.uint32))
        return scene

    def blocked(self, starts, ends):
        rays = np.hstack([starts, ends - starts]).astype(np.float32)
        return self.opaque.test_occlusions(rays, tnear=0, tfar=1, nthreads=1).numpy()

    def clearance(self, points):
        return self.solid.compute_distance(points.astype(np.float32), nthreads=1).numpy()
