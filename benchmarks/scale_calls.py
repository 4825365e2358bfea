"""The calls and commands that scale.py times, each by the name of its row."""

import functools
import threading

import numpy as np

import dollygrip as dg
from dollygrip.geometry.scene import joined
from dollygrip.model.arrays import interpolated

FPS, EYE = 30, np.array([0, 0, 1.5])
EXPORTS = "csv", "glb", "usda", "usdc", "chan", "json", "colmap", "tum", "npz", "otio"


def pair(walk):
    """The walker, and a friend who comes the same way a second later."""
    return {"hero": walk, "friend": dg.Motion(walk.times, interpolated(walk.times - 1, walk.times, walk.positions))}


def played(rig, walk):
    for subject in walk.resampled(np.arange(0, walk.times[-1], 1 / FPS)):
        rig.update(1 / FPS, {"hero": subject})


def rigs(roadmap, walk):
    def directed():
        director = dg.Director(roadmap)
        director.post("hero", "hero")
        return director

    makers = {
        "`Follow`": lambda: dg.Follow(roadmap, "hero"),
        "`GraphFollow`": lambda: dg.GraphFollow(roadmap, "hero"),
        "`SpringArm`": lambda: dg.SpringArm(roadmap, "hero"),
        "`FirstPerson`": lambda: dg.FirstPerson(roadmap, "hero"),
        "`Travel(ThirdPerson)`": lambda: dg.Travel(dg.ThirdPerson(roadmap, "hero")),
        "`Director`": directed,
        "`MovePlayer`": lambda: dg.MovePlayer(roadmap, "hero"),
    }
    return {name: lambda make=make: played(make(), walk) for name, make in makers.items()}


def films(roadmap, walk):
    return {
        f"`film`, {style}{', live' * live}": functools.partial(
            dg.film, roadmap, pair(walk) if style == "coverage" else {"hero": walk}, fps=FPS, style=style, live=live
        )
        for style in ("follow", "coverage", "moves")
        for live in (False, True)
    }


def on_a_track(scene, track, walk, folder):
    """Scoring it, and writing and reading it in each format."""
    score = functools.partial(dg.score, scene.world, track, {"hero": walk})
    calls = {"`score`": score, "`save_report`": functools.partial(dg.save_report, folder / "report.png", score())}
    for suffix in EXPORTS:
        calls[f"`save_track`, {suffix}"] = functools.partial(dg.save_track, folder / f"take.{suffix}", track, scene)
    for suffix in ("csv", "glb", "tum"):
        calls[f"`load_recording`, {suffix}"] = functools.partial(dg.load_recording, folder / f"take.{suffix}")
    return calls


def in_a_level(scene, roadmap, walk, folder):
    world, motions = scene.world, {"hero": walk}
    track, start = dg.film(roadmap, motions, fps=FPS, live=True), walk.positions[0]
    middle = {name: next(iter(motion.resampled([walk.times[-1] / 2]))) for name, motion in pair(walk).items()}
    route = dg.plan(roadmap, track.positions[0], track.positions[-1], focus=start + EYE)
    renderer = functools.cache(lambda: dg.Renderer(scene))
    return {
        "`Roadmap.save`": lambda: roadmap.save(folder / "level.roadmap"),
        "`Roadmap.load`": lambda: dg.Roadmap.load(folder / "level.roadmap", world),
        "`visibility.seen_from`": lambda: roadmap.visibility.seen_from(roadmap.sphere_at(start + EYE)),
        "`Route.track`": route.track,
        **rigs(roadmap, walk),
        **films(roadmap, walk),
        "`frame`": lambda: dg.frame(world, middle, [dg.Size("hero", "full")]),
        "`tour`, 60 s": lambda: dg.tour(roadmap, fps=FPS, start=start + EYE),
        "`score`": lambda: dg.score(world, track, motions),
        "`save_track`, with the level": lambda: dg.save_track(folder / "both.glb", track, scene, with_level=True),
        "`Renderer`, first frame": lambda: renderer().draw(track.camera(0)),
        "`Renderer`, 10 more": lambda: [renderer().draw(track.camera(index)) for index in range(0, 60, 6)],
        "`save_overview`": lambda: dg.save_overview(folder / "above.png", scene, route.points, route.seen()),
        "`Viewer`, start and stop": lambda: viewed(scene, roadmap),
    }


def viewed(scene, roadmap):
    viewer = dg.Viewer(scene, roadmap=roadmap, port=0)
    thread = threading.Thread(target=viewer.run)
    thread.start()
    viewer.stop()
    thread.join()


def commands(level, walk, ends, folder):
    """For a glTF level, which has Y up. Later ones read what earlier ones wrote."""

    def y_up(points):
        return np.asarray(points)[..., [0, 2, 1]] * (1, 1, -1)

    def typed(point):
        return ",".join(map(str, y_up(point)))

    table = np.column_stack([walk.times, y_up(walk.positions)])
    np.savetxt(folder / "walk.csv", table, delimiter=",", header="t,x,y,z", comments="")
    shot = f'version = 1\n[subjects.hero]\nposition = [{typed(walk.positions[0])}]\nsize = "full"\n'
    (folder / "shot.toml").write_text(shot)
    subject = "--subject", "walk.csv"
    return {
        "`dollygrip info`": ("info", level),
        "`dollygrip plan`": ("plan", level, "--from", typed(ends[0]), "--to", typed(ends[1]), "-o", "move.csv"),
        "`dollygrip film`": ("film", level, *subject, "--fps", FPS, "-o", "camera.csv"),
        "`dollygrip frame`": ("frame", level, "shot.toml", "-o", "shot.png"),
        "`dollygrip report`": ("report", level, "camera.csv", *subject),
        "`dollygrip convert`": ("convert", "camera.csv", "-o", "camera.glb"),
    }


def write_level(path, scene):
    if path.suffix == ".glb":
        dg.save_track(path, dg.Track([0], [(0, 0, 0)], [(0, 0, 0, 1)]), scene, with_level=True)
    elif path.suffix == ".usdc":
        from pxr import Usd, UsdGeom

        stage, (vertices, faces, _) = Usd.Stage.CreateNew(str(path)), joined(scene.meshes)
        mesh = UsdGeom.Mesh.Define(stage, "/level")
        mesh.CreatePointsAttr(vertices.astype(np.float32))
        mesh.CreateFaceVertexIndicesAttr(faces.astype(np.int32).ravel())
        mesh.CreateFaceVertexCountsAttr(np.full(len(faces), 3, np.int32))
        stage.Save()
    else:
        import trimesh

        trimesh.Trimesh(*joined(scene.meshes)[:2], process=False).export(path)
