"""What a jobs file stands for, and its mistakes. No job runs here."""

import dataclasses
from pathlib import Path

import pytest
from batches import digests
from hypothesis import given
from hypothesis import strategies as st

import dollygrip as dg
from dollygrip.formats.jobs_file import KEYS
from dollygrip.jobs.batch.names import label, spelt_out
from dollygrip.jobs.batch.settings import KEY_OF
from dollygrip.jobs.steps import filming, level, optics, outputs, subjects, touring, transitions

pytestmark = pytest.mark.usefixtures("write_level")

TOUR = '[[tour]]\nlevel = "level.obj"\n'
MOVE = '[[transition]]\nlevel = "level.obj"\n'
FILM = '[[film]]\nlevel = "level.obj"\nsubject = "walk.csv"\n'


def jobs_of(folder, text, *files):
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    (folder / "jobs.toml").write_text(text)
    return [each.job for each in dg.batch(folder / "jobs.toml", dry_run=True).results]


@pytest.mark.parametrize(
    ("typed", "seeds"),
    [("seeds = 3", [0, 1, 2]), ("seed = 3", [3]), ('seeds = "8..10"', [8, 9, 10]), ('Seeds = [7, "1-2"]', [7, 1, 2])],
)
def test_seeds(tmp_path, typed, seeds):
    assert jobs_of(tmp_path, f"[defaults]\nseeds = 50\n{TOUR}{typed}") == [f"level/tour-{seed:04d}" for seed in seeds]


def test_globs_find_levels_and_their_walks_but_not_results(tmp_path):
    text = """
        [defaults]
        levels = '**\\mesh.*'
        seeds = 2
        [[film]]
        subject = "{level_folder}/walk-*.csv"
    """
    files = "a/mesh.ply", "a/mesh.mtl", "a/walk-1.csv", "a/walk-2.csv", "b[1]/mesh.obj", "b[1]/walk-7.csv"
    names = ["a/mesh/film-walk-1", "a/mesh/film-walk-2", "b[1]/mesh/film-walk-7"]
    assert jobs_of(tmp_path, text, *files, "jobs-results/mesh.glb") == names


def test_levels_of_one_name_are_told_apart(tmp_path):
    text = '[[tour]]\nlevels = ["a/x.obj", { path = "b/X.obj", scale = 0.01 }, "y.obj"]'
    assert jobs_of(tmp_path, text) == ["a/x.obj/tour-0000", "b/X.obj/tour-0000", "y/tour-0000"]


def test_a_dry_run_says_what_is_due_and_writes_nothing(run, tmp_path):
    Path("jobs.toml").write_text(TOUR + FILM.replace("walk", "wlak"))
    before = sorted(tmp_path.iterdir())
    result = run("batch jobs.toml --dry-run")
    assert result.out.splitlines()[:2] == [
        "level/tour-0000: new",
        "level/film: would fail: wlak.csv: there is no such file",
    ]
    assert (result.code, sorted(tmp_path.iterdir())) == (1, before)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 1", "has no jobs"),
        ("version = 2", "is version 2"),
        ("[[tours]]", 'no key "tours"; did you mean "tour"?'),
        (f"{TOUR}secnds = 3", 'tour[1]: there is no key "secnds"; did you mean "seconds"?'),
        (f"[defaults]\nfsp = 3\n{TOUR}", 'defaults: there is no key "fsp"; did you mean "fps"?'),
        (f"{TOUR}{TOUR}fps = 0", "tour[2].fps: should be greater"),
        (f"{TOUR}fps = true", "tour[1].fps: should be a valid number"),
        ("[[tour]]", "tour[1].levels is missing"),
        ('[[tour]]\nlevels = "*.glb"', 'tour[1].levels: no level outside the output folder matches "*.glb"'),
        (f'{TOUR}seeds = "9..1"', "tour[1].seeds: must be like"),
        (f"{TOUR}seeds = [1, 1]", "the seed 1 twice"),
        (f"{TOUR}seeds = 1000000000000", "from 1 to 1,000,000 seeds"),
        (f"{TOUR}from = [1, 2]", "tour[1].from: it must be three numbers"),
        (f"{TOUR}fov = 40\nlens = 35", "give one"),
        (f'{TOUR}size = "big"', 'tour[1]: "size" must be like'),
        (f'{TOUR}output = "fbx"', "tour[1].output: {job}.fbx: its extension"),
        (f'{TOUR}output = "{{sead}}.csv"', 'did you mean "seed"?'),
        (f'{TOUR}output = "../{{job}}.csv"', "not a path inside the output folder"),
        (f'{TOUR}output = "/tmp/a.csv"', "not a path inside the output folder"),
        (f'{TOUR}name = "../../up"', "tour[1].name: "),
        (f'{TOUR}seeds = 2\noutput = "{{level}}.csv"', "would clash with tour[1] (level/tour-0000)"),
        (f'{TOUR}output = ["A.csv", "a.csv/b.csv"]', "would clash"),
        (f'folder = "."\n{FILM}output = "walk.csv"', "would clash with an input"),
        (TOUR + TOUR, 'tour[2]: tour[1] has a job "level/tour-0000" already'),
        (f"{MOVE}from = [1, 1, 1]", 'drawn at random with "seeds"'),
        (f'{MOVE}seeds = 2\napart = "far"', '"apart" must be like'),
        (f"{FILM}seeds = 5", "every seed would give the same result"),
        (f'{FILM}style = "folow"', 'film[1]: there is no style "folow"; did you mean "follow"?'),
        (f'{FILM}pin = "soon"', 'film[1]: "pin" must be like'),
    ],
)
def test_a_mistake_gets_one_line_and_nothing_is_touched(run, tmp_path, text, cause):
    Path("jobs.toml").write_text(text)
    before = digests(tmp_path)
    result = run("batch jobs.toml")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert result.err.startswith("dollygrip: jobs.toml: ") and cause in result.err
    assert digests(tmp_path) == before and not Path("jobs-results").exists()


@given(st.text(st.sampled_from("./\\:#{}a\n"), max_size=12))
def test_no_level_has_a_name_that_leads_out_of_the_folder(name):
    path = spelt_out("{level}/a.png", {"level": label(name)})
    assert (Path("/out") / path).resolve().parent.is_relative_to("/out") and "#" not in path


@pytest.mark.parametrize(
    ("kind", "steps"),
    [
        ("tour", [touring.Touring]),
        ("transition", [transitions.Transition, subjects.Subjects]),
        ("film", [filming.Filming, subjects.Subjects]),
    ],
)
def test_the_keys_of_a_job_are_the_options_of_its_command(kind, steps):
    fields = [
        field for step in (level.Level, optics.Optics, outputs.Outputs, *steps) for field in dataclasses.fields(step)
    ]
    assert {KEY_OF.get(field.name, field.name) for field in fields} == KEYS[kind].keys() - {"levels", "seed", "seeds"}
