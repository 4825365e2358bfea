"""Baking each case, and filling a visibility table.

A bake is timed from vertices and faces to a roadmap that has planned its first route, with kernels compiled, in a
process of its own whose peak memory is given whole, Python and its libraries included. The table is every pair of the
3,200 spheres nearest the first transition's focus (or of all, if there are fewer), at 20 rays a pair with no cut-off.
"""

import math
import multiprocessing
import resource
import sys

import numpy as np
from cases import cases, print_table, timed

import dollygrip as dg

TABLE_SPHERES = 3200


def measure(case):
    dg.warm_up()
    level, (start, end, focus) = case.scene.world, case.transitions()[0]

    def bake():
        roadmap = dg.Roadmap.bake(dg.World(level.vertices, level.faces))
        dg.plan(roadmap, start, end, focus=focus)
        return roadmap

    roadmap, bake_s = timed(bake)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    nearest = np.sort(np.argsort(np.linalg.norm(roadmap.centres - focus, axis=1))[:TABLE_SPHERES])
    dg.Visibility(roadmap.world, roadmap.graph.spheres[:20]).fill()
    table = dg.Visibility(roadmap.world, roadmap.graph.spheres[nearest], rays=20, cut_off=math.inf)
    return {
        "case": case.name,
        "triangles": len(level.faces),
        "spheres": len(roadmap.radii),
        "bake s": bake_s,
        "peak MB": megabytes,
        "table spheres": len(nearest),
        "table s": timed(table.fill)[1],
    }


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        print_table(pool.imap(measure, cases(sys.argv[1:])))
