"""Camera moves: how true a retargeted one is, the rig on the benchmark cases, and what a large graph costs.

Library. The starter moves, and every stretch of 2.5 s or more in the TUM, RealEstate10K and nerfstudio recordings
under data/trajectories. These have no subjects, so each gets the one that `looked_at` proposes.

Retargeting. Each recording is played on its own subject, and then on a generated walker of ten times the size with
another heading. For two subjects, a partner stands beside the recording's, and the new pair have another spacing and
unlike heights. Places on screen are by the tests' own pinhole camera, at 1920x1080.

Tremor. Each TUM stretch of 10 s or more is sampled at 60 Hz, as recorded and as played on a walker twice the size. The
table gives played over recorded power (Welch) of the camera's turn rate, and of its acceleration in subject heights.

Cases. Every walk, at 60 Hz, with the take known (as `film` has it) and live. The edit is judged by
tests/edit_checker.py, on the world's own rays and clearances. A frame's time is the thread time of `update`, guard and
fallback included.

Graph. 100 moves of 10 s with 60 keys a second. Edges are worked out on demand, so all of them are timed apart.
"""

import argparse
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
from cases import cases, data_folder, print_table, timed
from scipy.signal import welch
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.directing.rehearsal import rehearse
from dollygrip.formats.recordings import load_recording
from dollygrip.moves.attention import looked_at
from dollygrip.moves.graph import MoveGraph
from dollygrip.moves.move import Move
from dollygrip.moves.normalise import normalise
from dollygrip.moves.player import MovePlayer
from dollygrip.moves.retarget import retarget
from dollygrip.moves.starter import starter_moves

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import pinhole
import recorded
from edit_checker import check_edit

BANDS_HZ = ((1, 3), (3, 6), (6, 12))


def recordings():
    """The name, track and subject of each stretch."""
    folder = data_folder() / "data" / "trajectories"
    for path in sorted([*folder.glob("tum*/*.txt"), *folder.glob("real*/[0-9]*.txt"), *folder.glob("nerf*/*.json")]):
        for index, take in enumerate(load_recording(path).takes):
            if np.ptp(take.times) >= 2.5:
                yield f"{path.parent.name}/{path.stem}-{index}", take, looked_at(take)


def library():
    return [*starter_moves(), *(normalise(take, subject, name=name) for name, take, subject in recordings())]


def pixels(track, motion):
    points = recorded.chests(motion, track.times)
    return pinhole.screen(track.positions, track.rotations_xyzw, points, track.fov_y_deg, track.aspect) * (960, 540)


def retargeting():
    worst = {}
    for name, take, subject in recordings():
        right = Rotation.from_quat(take.rotations_xyzw[len(take) // 2]).apply((0.3 * subject.height, 0, 0))
        partner = dg.Motion(subject.times, subject.positions + right, height=subject.height)
        size = 10 * subject.height
        giants = [
            recorded.strolling(take.times, (9, y * size, 0), 2.0, share * size) for y, share in ((0, 1), (2, 0.7))
        ]
        for subjects in ([subject], [subject, partner]):
            move = normalise(take, subjects)
            own, other = (retarget(move, each, times=take.times) for each in (subjects, giants[: len(subjects)]))
            shifts = [abs(pixels(other, new) - pixels(take, old)).max() for old, new in zip(subjects, giants)]  # noqa: B905
            errors = 1e3 * abs(own.positions - take.positions).max(), recorded.turn_deg(own, take).max(), max(shifts)
            worst.setdefault((name.split("/")[0], len(subjects)), []).append(errors)
    for (source, count), errors in worst.items():
        columns = "own subjects, mm", "own subjects, degrees", "other subjects, pixels"
        figures = dict(zip(columns, np.max(errors, axis=0), strict=True))
        yield {"recordings": source, "stretches": len(errors), "subjects": count, **figures}


def spectra(positions, rotations_xyzw, height):
    rotations = Rotation.from_quat(rotations_xyzw)
    for signal in ((rotations[:-1].inv() * rotations[1:]).as_rotvec(), np.diff(positions, 2, axis=0) / height):
        rates, power = welch(signal, 60, nperseg=256, axis=0)
        yield np.array([power[(low <= rates) & (rates < high)].sum() for low, high in BANDS_HZ])


def tremor():
    for name, take, subject in recordings():
        if name.startswith("tum") and np.ptp(take.times) >= 10:
            times = np.arange(take.times[0], take.times[-1], 1 / 60)
            walker = recorded.strolling(times, (0, 0, 0), 2.0, 2 * subject.height)
            played = retarget(normalise(take, subject), walker, times=times, aspect=take.aspect)
            was = spectra(*dg.Poses(take.times, take.positions, take.rotations_xyzw).at(times), subject.height)
            now = spectra(played.positions, played.rotations_xyzw, walker.height)
            for signal, old, new in zip(("turn rate", "acceleration"), was, now, strict=True):
                ratios = {f"{low} to {high} Hz": ratio for (low, high), ratio in zip(BANDS_HZ, new / old, strict=True)}
                yield {"recording": name.split("/")[1], "signal": signal, **ratios}


class Stopwatch:
    def __init__(self, rig):
        self.rig, self.frames = rig, []

    def update(self, dt, subjects):
        start = time.thread_time()
        camera = self.rig.update(dt, subjects)
        self.frames.append((1e3 * (time.thread_time() - start), self.rig.move is None))
        return camera


def on_cases(chosen, graph, live, frames):
    for case in chosen:
        world = case.scene.world
        for number, walk in enumerate(case.walks(), 1):
            watch = Stopwatch(MovePlayer(case.roadmap, "hero", moves=graph, future=None if live else {"hero": walk}))
            track = rehearse(watch, world, {"hero": walk}, walk.times)
            edit = check_edit(world, track, {"hero": walk})
            frames += watch.frames
            yield {
                "live" if live else "take known": f"{case.name} {number}",
                "wall contacts": edit["wall contacts"],
                "broken rules": edit["jump cuts"] + edit["crossed lines"] + edit["short shots"],
                "in view, %": f"{edit['in view %']:.1f}",
                "fallback, %": round(100 * watch.rig.fallback_share),
                "cuts": len(track.cuts),
                "jolted frames": len(recorded.jolts(track)),
                **frame_times(np.array(watch.frames)[:, 0]),
            }


def frame_times(milliseconds):
    return {"median, ms": np.median(milliseconds), "p99, ms": np.percentile(milliseconds, 99)}


def large_graph():
    times, moves = np.linspace(0, 10, 601), []
    for index, move in enumerate((starter_moves() * 2)[:100]):
        keys = np.column_stack([np.interp(times, move.times * 10 / move.seconds, column) for column in move.keys.T])
        moves.append(Move(f"move {index}", move.kind, times, keys))
    MoveGraph(moves[:1]).edges(0)
    graph, build_s = timed(MoveGraph, moves)
    edges, edges_s = timed(
        lambda: sum(np.count_nonzero(row == 0) for node in range(len(graph)) for row in graph.edges(node))
    )
    tracemalloc.start()
    MoveGraph(moves).edges(0)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return {"nodes": len(graph), "edges": f"{edges:,}", "build, s": build_s, "all edges, s": edges_s, "peak, MB": peak}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", help="the names of the cases; all by default")
    chosen, graph, rows = cases(parser.parse_args().cases), MoveGraph(library()), []
    print_table(retargeting())
    print_table(tremor())
    print_table([large_graph()])
    for live in (False, True):
        frames = []
        print_table(on_cases(chosen, graph, live, frames))
        spent, following = np.array(frames).T
        for part, picked in (
            ("all", spent),
            ("on a move", spent[following == 0]),
            ("on fallback", spent[following > 0]),
        ):
            if len(picked):
                name = f"{'live' if live else 'take known'}, {part}"
                rows.append({"frames": name, "count": len(picked), **frame_times(picked)})
    print_table(rows)


if __name__ == "__main__":
    main()
