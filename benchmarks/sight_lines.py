"""Batched sight lines beside Open3D's RaycastingScene, on the same lines and all cores, in millions a second.

"Fans" go from each of a case's 40 foci to 25,000 points of its walks at camera height, in the order of the walk, as
planning and scoring ask. "Scattered" lines join two such points at random. Open3D is handed its float32 rays ready
made; we are handed float64 ends. Best of 3.
"""

import sys

import numpy as np
import open3d
from cases import cases, print_table, timed

LINES = 1_000_000


def line_sets(case):
    random, foci = np.random.default_rng(0), case.transitions()[:, 2]
    feet = np.vstack([walk.positions for walk in case.walks()])
    count = LINES // len(foci)
    eyes = feet[np.arange(count) * len(feet) // count] + random.uniform((-0.3, -0.3, 1.0), (0.3, 0.3, 2.0), (count, 3))
    yield "fans", np.repeat(foci, count, axis=0), np.tile(eyes, (len(foci), 1))
    yield "scattered", eyes[random.integers(count, size=LINES)], eyes[random.integers(count, size=LINES)]


def rate(work, *arguments, **options):
    return LINES / 1e6 / min(timed(work, *arguments, **options)[1] for _ in range(3))


def compare(case):
    world, peer, row = case.scene.world, open3d.t.geometry.RaycastingScene(), {"case": case.name}
    peer.add_triangles(world.vertices.astype(np.float32), world.faces.astype(np.uint32))
    agreements = []
    for name, starts, ends in line_sets(case):
        rays = open3d.core.Tensor(np.hstack([starts, ends - starts]).astype(np.float32))
        agreements.append(np.mean(world.blocked(starts, ends) == peer.test_occlusions(rays, tfar=1.0).numpy()))
        ours, theirs = rate(world.blocked, starts, ends), rate(peer.test_occlusions, rays, tfar=1.0)
        row |= {name: ours, f"{name}, Open3D": theirs, f"{name}, ratio": ours / theirs}
    return row | {"agree %": f"{100 * min(agreements):.2f}"}


if __name__ == "__main__":
    print_table(map(compare, cases(sys.argv[1:])))
