"""On a first run, a second process compiles the kernels of a command's later stages into the shared cache.

Numba compiles on one core, even from several threads, so this is the only way to use another.
"""

import atexit
import subprocess
import sys
from typing import Literal

_expected: set[str] = set()


def expect(stage: Literal["bake", "solver", "pictures", "report", "planning", "tour"]) -> None:
    """Says that the running command will come to that stage."""
    _expected.add(stage)


def start() -> None:
    """The command never waits for this process: what it has not finished in time, the command compiles itself."""
    from dollygrip.geometry.threads import CORES

    if _expected and CORES > 1:
        silent = subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", __name__, *_expected]
        process = subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent)
        atexit.register(process.wait)
        atexit.register(process.kill)  # These run in reverse.


def rehearse(stages: list[str]) -> None:
    import dollygrip as dg
    from dollygrip.geometry.primitives import box

    scene = dg.Scene([dg.Mesh("ground", *box((-8, -8, -1), (8, 8, 0)))])
    motions = {"hero": dg.Motion([0, 1], [(0, 0, 0), (0, 1, 0)])}
    track = dg.Track(range(5), [(0, -4, 2)] * 5, [(0.6, 0, 0, 0.8)] * 5)
    if "bake" in stages:
        from dollygrip.warm import rehearsal_roadmap

        rehearsal_roadmap()
    elif {"report", "planning", "tour"} & set(stages):
        from dollygrip.warm import rehearse_joining

        rehearse_joining()
    if "solver" in stages:
        dg.frame(scene.world, {"hero": motions["hero"].subject(0)})
    if "planning" in stages:
        from dollygrip.warm import rehearse_planning, unbaked_roadmap

        rehearse_planning(unbaked_roadmap())
    if "pictures" in stages:
        from dollygrip.render.renderer import Renderer

        Renderer(scene, (32, 18)).draw(track.camera(0), {"hero": motions["hero"].subject(0)})
    if "report" in stages:
        dg.score(scene.world, track, motions)
    if "tour" in stages:
        from dollygrip.warm import rehearse_tour

        rehearse_tour()


if __name__ == "__main__":
    rehearse(sys.argv[1:])
