"""Batches that run, on this machine and on Dask."""

import json
import re
import shutil
import signal
import zipfile
from pathlib import Path

import naive
import numpy as np
import pytest
from batches import dask_cluster, digests, have_ended, lines_in, records, start_batch, until

import dollygrip as dg

pytestmark = pytest.mark.usefixtures("write_level")

OUT = Path("jobs-results")
MOVE = '[[transition]]\nlevel = "level.obj"\nfrom = [-4, 1.5, 2]\nto = "4,1.5,-3"\nfps = 10\n'
MANY = """
[defaults]
levels = "*.obj"
fps = 10
output = ["csv", "glb"]
[[transition]]
seeds = 96
focus = "random"
[[tour]]
seeds = 3
seconds = 6
[[film]]
subject = "walk.csv"
"""
SPY = """
import os, sys
def hear(event, arguments):
    if event == "os.rename" and ".unfinished-" in (target := str(arguments[1])):
        if target.endswith(".roadmap"):
            print("baked", file=open("bakes.log", "a"), flush=True)
        if target.endswith("fatal-0001.csv"):
            os.kill(os.getpid(), 9)
sys.addaudithook(hear)
"""


def batch(text=None, **options):
    if text:
        Path("jobs.toml").write_text(text)
    return dg.batch("jobs.toml", **options)


def due():
    return {each.job: each.reason for each in batch(dry_run=True).results if each.state == "due"}


def assert_sound(folder, reference):
    """Whatever is in place is whole and right, and whatever is recorded is in place."""
    found = {name: digest for name, digest in digests(folder).items() if not name.startswith((".", "manifest"))}
    assert found.items() <= reference.items()
    assert all(each["files"].items() <= found.items() and not each["error"] for each in records(folder).values())


@pytest.fixture(autouse=True)
def inside(run):
    """`run` moves to the test's folder."""


@pytest.fixture
def many(write_level, _kept={}):  # noqa: B006
    """A file of 200 jobs, and the digests of what it gives when nothing goes wrong."""
    write_level("other.obj", door_y=2)
    Path("jobs.toml").write_text(MANY)
    if not _kept:
        assert batch(folder="local").summary() == "200 jobs: 200 done"
        _kept |= digests("local")
    return _kept


def test_jobs_write_what_the_commands_write(run, write_level):
    write_level("cm.obj", units_per_metre=100)
    jobs = """
        [defaults]
        level = { path = "cm.obj", scale = 0.01 }
        output = ["csv", "npz", "{job}.colmap", "{job}-transforms.json", "glb"]
        size = [64, 48]
        fps = 12
        seeds = "2..3"
        [[tour]]
        seconds = 6
        [[transition]]
        from = [-400, 150, 200]
        to = [400, 150, -300]
        focus = [500, 100, 0]
        lens = 35
        [[transition]]
        name = "drawn"
        apart = "6..9"
        focus = "random"
        [[film]]
        subject = "walk.csv"
        style = "moves"
    """
    commands = {
        "transition": "plan --from -400,150,200 --to 400,150,-300 --focus 500,100,0 --lens 35",
        "drawn-0003": "plan --seed 3 --apart 6..9 --focus random",
        "film-0003": "film --subject walk.csv --style moves --seed 3",
    }
    ran = batch(jobs, workers=1)
    assert ran.summary() == "7 jobs: 7 done"
    Path("alone").mkdir()
    for name, command in commands.items():
        outputs = " ".join(f"-o alone/{name}{end}" for end in (".csv", ".npz", ".colmap", "-transforms.json", ".glb"))
        assert run(f"{command} cm.obj --scale 0.01 --size 64x48 --fps 12 {outputs}").code == 0
    made = digests(OUT / "cm")
    assert len(digests("alone")) == 7 * len(commands) and digests("alone").items() <= made.items()
    assert made["film-0002.csv"] != made["film-0003.csv"]
    assert run("report cm.obj --scale 0.01 --size 64x48 alone/transition.csv -o report.json").code == 0
    alone, listed = json.loads(Path("report.json").read_text()), records(OUT)["cm/transition"]["report"]
    assert listed["frames"] == alone["frames"] and listed["clearance"] == pytest.approx(alone["clearance"])


@pytest.mark.parametrize(("suffix", "library"), [("mp4", "av"), ("usdz", "pxr")])
def test_formats_that_could_vary_from_run_to_run_do_not(run, suffix, library):
    pytest.importorskip(library)
    for name in "abc":
        assert run(f"plan level.obj --from -4,1.5,2 --to -3,1.5,2 --fps 30 --size 64x36 -o {name}.{suffix}").code == 0
    assert len({digest for name, digest in digests(".").items() if name.endswith(suffix)}) == 1
    if suffix == "usdz":
        with zipfile.ZipFile("a.usdz") as package:
            assert package.infolist()[0].date_time[0] == 2000


def test_drawn_moves_are_at_eye_height_in_the_rooms_and_can_be_typed_again(run):
    scene, starts = dg.load("level.obj"), set()
    for seed in range(12):
        said = run(f"plan level.obj --seed {seed} --apart 5..9 --focus random --fps 10 -o a.csv").out
        path = scene.axes.to_world(np.loadtxt("a.csv", delimiter=",", skiprows=2)[:, 1:4])
        assert (abs(path[:, :2]) < (6, 4)).all() and path[[0, -1], 2] == pytest.approx(1.6, abs=0.01)
        assert 4.99 < np.linalg.norm(path[0] - path[-1]) < 9.01 and naive.clearance(scene.world, path).min() >= 0.2
        starts.add(tuple(path[0]))
    assert len(starts) >= 8
    assert run(f"plan level.obj {re.search('drew (.*)', said)[1]} --fps 10 -o b.csv").code == 0
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    assert "50 m or more apart" in run("plan level.obj --seed 0 --apart 50").last
    assert "--seed" in run("plan level.obj --from -4,1.5,2").last


def test_only_what_changed_is_done_again(write_level, monkeypatch, tmp_path):
    write_level("other.obj")
    Path("other.obj").write_text("mtllib paint.mtl\n" + Path("other.obj").read_text())
    jobs = MOVE.replace('"level.obj"', '"*.obj"') + '[[film]]\nlevel = "level.obj"\nsubject = "walk.csv"\nfps = 10\n'
    assert batch(jobs).summary() == "3 jobs: 3 done"
    first, stamps = digests(OUT), {path: path.stat().st_mtime_ns for path in OUT.rglob("*.*l")}
    write_level()
    assert batch().summary() == "3 jobs: 3 up to date"
    assert {path: path.stat().st_mtime_ns for path in stamps} == stamps

    def due_while(name, change):
        path = Path(name)
        before = path.read_text() if path.exists() else None
        path.write_text(change(before))
        found = due()
        path.unlink() if before is None else path.write_text(before)
        return found

    assert due_while("other.obj", lambda text: text + "v 0 0 0") == {"other/transition": "other.obj changed"}
    assert due_while("paint.mtl", lambda _: "newmtl red") == {"other/transition": "paint.mtl changed"}
    assert due_while("walk.csv", lambda text: text + "4,3,0,0") == {"level/film": "walk.csv changed"}
    assert due_while("jobs.toml", lambda text: text + "fov = 40") == {"level/film": "its settings changed"}
    assert due_while("jobs.toml", lambda text: "# A remark\n" + text.replace("10", "10.0")) == {}
    with monkeypatch.context() as patch:
        for module in ("listing", "folder"):
            patch.setattr(f"dollygrip.jobs.batch.{module}.code_version", lambda: "the next")
        assert list(due().values()) == ["another version made it"] * 3

    (OUT / "level/film.csv").unlink()
    (OUT / "other/transition.csv").write_text((OUT / "other/transition.csv").read_text().replace("1.5", "1.4", 1))
    with (OUT / "manifest.jsonl").open("a") as manifest:
        manifest.write('{"job": "level/tra')
    assert [each.state for each in batch().results] == ["kept", "done", "done"]
    assert digests(OUT) == first
    shutil.copytree(tmp_path, moved := tmp_path.with_name(f"{tmp_path.name}-moved"))
    assert dg.batch(moved / "jobs.toml").summary() == "3 jobs: 3 up to date"


def test_failed_jobs_do_not_stop_the_rest_and_a_level_is_baked_once(run, tmp_path, monkeypatch):
    Path("spy").mkdir()
    Path("spy/sitecustomize.py").write_text(SPY)
    monkeypatch.syspath_prepend(tmp_path / "spy")
    Path("broken.obj").write_text("f 1 2 3")
    fatal = '[[transition]]\nname = "fatal"\nlevel = "level.obj"\nseeds = 8\n'
    Path("jobs.toml").write_text(MOVE.replace("-4, 1.5", "0, 1.5") + fatal)
    assert batch(workers=3).summary() == "9 jobs: 7 done, 2 failed"
    assert Path("bakes.log").read_text() == "baked\n"
    errors = {job: record["error"] for job, record in records(OUT).items() if record["error"]}
    assert "the start 0,1.5,2 is in a wall" in errors.pop("level/transition")
    assert "its worker died" in errors.pop("level/fatal-0001")
    assert len(digests(OUT)) == 8

    Path("jobs.toml").write_text('[[tour]]\nlevel = "broken.obj"\nseeds = 50\n' + MOVE)
    result = run("batch jobs.toml --workers 1")
    assert (result.code, result.err.count("broken.obj"), "1 done, 50 failed" in result.out) == (1, 1, True)


def test_files_that_are_not_the_jobs_own_are_left_alone(tmp_path):
    Path("paint.mtl").write_text("newmtl red\nmap_Kd wood.png")
    Path("wood.png").write_text("a texture")
    Path("level.obj").write_text("mtllib paint.mtl\n" + Path("level.obj").read_text())
    Path("elsewhere").symlink_to(tmp_path.parent)
    jobs = (
        f'folder = "."\n{MOVE}overview = "wood.png"\n{MOVE}name = "b"\noutput = "elsewhere/b.csv"\n{MOVE}name = "c"\n'
    )
    first, second = batch(jobs, workers=1).failed
    assert "wood.png: is there already" in first.reason and Path("wood.png").read_text() == "a texture"
    assert "out of the output folder" in second.reason and not Path("../b.csv").exists()
    Path("second.toml").write_text(jobs + "fov = 30")
    with pytest.raises(dg.BadInput, match="would replace the result of another job"):
        dg.batch("second.toml")


def test_a_shorter_take_leaves_no_frames_of_the_longer(run):
    jobs = MOVE.replace('"4,1.5,-3"', '"-3,1.5,2"') + 'size = "32x18"\noutput = "{job}/##.png"\nseconds = '
    assert len(batch(jobs + "2").results[0].files) == 21
    assert len(batch(jobs + "1.5").results[0].files) == len(list(OUT.rglob("*.png"))) == 16


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_batch_that_is_stopped_keeps_what_it_finished(many, stop):
    process = start_batch("jobs.toml", "--workers", 2)
    until(lambda: lines_in(OUT) > 20)
    process.suspend()
    with pytest.raises(dg.BadInput, match="another batch is writing"):
        batch()
    workers = process.children(recursive=True)
    process.send_signal(stop)
    if stop == signal.SIGINT:
        process.resume()
    assert "Traceback" not in process.communicate()[1] and process.returncode in (130, -9)
    assert workers and until(lambda: have_ended(workers))
    assert_sound(OUT, many)
    finished = len(records(OUT))
    (OUT / ".unfinished-0123456789ab").mkdir()
    (OUT / ".unfinished-0123456789ab/half.csv").touch()
    assert batch().summary() == f"200 jobs: {200 - finished} done, {finished} up to date"
    assert digests(OUT) == many


def test_a_killed_worker_is_replaced(many):
    process = start_batch("jobs.toml", "--workers", 2)
    until(lambda: lines_in(OUT) > 20)
    process.children()[0].kill()
    assert "200 done" in process.communicate()[0] and digests(OUT) == many


def test_dask_gives_the_same_files_even_if_it_loses_a_worker(many, tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    with dask_cluster(tmp_path_factory.mktemp("dask")) as cluster:
        sockets = [each for process in (cluster.scheduler, *cluster.workers) for each in process.net_connections()]
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        started = []

        def kill_one(done):
            if done == 0.6:
                started.extend(child for worker in cluster.workers for child in worker.children())
                cluster.workers[0].kill()

        assert batch(scheduler=cluster.address, progress=kill_one).summary() == "200 jobs: 200 done"
        assert digests(OUT) == many
        assert len(started) >= 2 and until(lambda: have_ended(started))

        with distributed.Client(cluster.address, set_as_default=False) as client:
            client.run(exec, "import pathlib as p; p.real, p.Path.is_dir = p.Path.is_dir, lambda self: False", {})
            with pytest.raises(dg.DollygripError, match="does not share the output folder"):
                batch(scheduler=cluster.address, folder="unshared")
            client.run(exec, "import pathlib as p; p.Path.is_dir = p.real", {})

        process = start_batch("jobs.toml", "--scheduler", cluster.address, "-o", "cut-short")
        until(lambda: lines_in("cut-short") > 10)
        cluster.scheduler.kill()
        errors = process.communicate()[1]
        assert (process.returncode, errors.count("\n"), "scheduler was lost" in errors) == (1, 1, True), errors
        assert_sound("cut-short", many)
