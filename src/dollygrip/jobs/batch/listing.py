"""From the tables of a jobs file to its jobs, one for each level, take and seed. All is checked before any work."""

import functools
import glob
import itertools
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from dollygrip.formats.jobs_file import LEVEL_KEYS, MOST_JOBS, Entry
from dollygrip.formats.levels import READERS
from dollygrip.formats.manifest import digest_of
from dollygrip.jobs.batch.names import as_template, label, spelt_out
from dollygrip.jobs.batch.settings import filled, with_keys
from dollygrip.jobs.batch.version import code_version
from dollygrip.jobs.steps.filming import Filming
from dollygrip.jobs.steps.optics import Optics
from dollygrip.jobs.steps.outputs import Outputs, check_overview
from dollygrip.jobs.steps.subjects import TABLE_SUFFIXES
from dollygrip.jobs.steps.transitions import Transition
from dollygrip.model.axes import Axes
from dollygrip.model.errors import BadInput, DollygripError

USUAL_OUTPUT = ("csv",)
_WILDCARD, _ESCAPED = re.compile(r"[*?[]"), re.compile(r"\[([*?[])]")


@dataclass(frozen=True, eq=False)
class Series:
    """What the jobs that differ only in their seeds have in common. Paths start from the jobs file's folder."""

    place: str
    kind: str
    settings: dict[str, Any]

    @functools.cached_property
    def inputs(self) -> list[str]:
        """The files that it names. Those that its level refers to are known only once that is read."""
        given = self.settings
        subjects = [each for each in given.get("subject", ()) if each.lower().endswith(TABLE_SUFFIXES)]
        libraries = [each for each in given.get("moves", ()) if each != "starter"]
        return [given["level"], *subjects, *libraries, *filter(None, [given.get("shots")])]

    @functools.cached_property
    def scene(self) -> str:
        """Equal for series that read their level alike."""
        nodes = [each for each in self.settings.get("subject", ()) if each not in self.inputs]
        keys = ["level", *LEVEL_KEYS, *(["subject_forward"] if nodes else [])]
        return digest_of([nodes, *(self.settings.get(key) for key in keys)])

    @functools.cached_property
    def key(self) -> str:
        return digest_of([code_version(), self.kind, self.settings])


class Job(NamedTuple):
    name: str
    series: Series
    seed: int
    output: list[str]
    overview: str | None

    @property
    def files(self) -> list[str]:
        """Paths in the output folder."""
        return [*self.output, self.overview] if self.overview else self.output

    @property
    def key(self) -> str:
        """Changes with the settings and the version."""
        return digest_of([self.series.key, self.seed, self.output, self.overview])


def list_jobs(entries: list[Entry], base: Path, folder: Path) -> list[Job]:
    """`base` is the jobs file's folder, and `folder` is that of the outputs."""
    find = functools.cache(functools.partial(_matches, base=base, folder=folder))
    levels = [list(_levels(entry, find)) for entry in entries]
    labels = _distinct({level["level"]: name for some in levels for name, level in some}, base)
    jobs: dict[str, Job] = {}
    for entry, some in zip(entries, levels, strict=True):
        for job in _jobs_of(entry, [(labels[level["level"]], level) for _, level in some], find):
            if (other := jobs.setdefault(job.name, job)) is not job:
                advice = "list its level once" if other.series.place == entry.place else "give one table a name"
                raise BadInput(f'{entry.place}: {other.series.place} has a job "{job.name}" already; {advice}')
            if len(jobs) > MOST_JOBS:
                raise BadInput(f"{entry.place}: takes the batch over the limit of {MOST_JOBS:,} jobs")
    return list(jobs.values())


def _jobs_of(entry: Entry, levels: list[tuple[str, dict[str, Any]]], find: Any) -> Iterator[Job]:
    shared = dict(entry.settings)
    with _at(entry.place):
        pixels = filled(Optics, shared).pixels
    with _at(f"{entry.place}.output"):
        outputs = [as_template(each) for each in shared.pop("output", USUAL_OUTPUT)]
        filled(Outputs, shared | {"output": outputs}).check_formats(pixels)
    with _at(f"{entry.place}.overview"):
        overview = as_template(shared.pop("overview")) if "overview" in shared else None
        check_overview(Path(overview) if overview else None)
    with _at(f"{entry.place}.name"):
        spelt_out("{name}", {"name": entry.name})
    with _at(entry.place):
        filled(Filming, shared).pins(Axes())
        seeds = _seeds(entry)
        if len(levels) * len(seeds or ()) > MOST_JOBS:
            raise BadInput(f"takes the batch over the limit of {MOST_JOBS:,} jobs")
        for level_name, level in levels:
            for take, settings in _takes(shared | level, level_name, find):
                series = Series(entry.place, entry.kind, settings)
                for seed in seeds or [0]:
                    name = "-".join(filter(None, (f"{level_name}/{entry.name}", take, f"{seed:04d}" if seeds else "")))
                    fields = {"job": name, "level": level_name, "name": entry.name, "take": take, "seed": f"{seed:04d}"}
                    files = [spelt_out(each, fields) for each in outputs]
                    yield Job(name, series, seed, files, overview and spelt_out(overview, fields))


def _seeds(entry: Entry) -> list[int] | None:
    """None for a job that leaves nothing to chance."""
    if entry.kind == "film" and not entry.settings.get("subject"):
        raise BadInput("say what to film with --subject: a t,x,y,z table, a BVH file, or a node of the level")
    if entry.kind == "transition" and not entry.seeds and not entry.settings.keys() >= {"from", "to"}:
        raise BadInput("give the ends with --from and --to, or have them drawn at random with --seeds")
    if entry.kind == "film" and not filled(Filming, entry.settings).is_random:
        why = 'only the style "moves" leaves anything to chance'
    elif entry.kind == "transition" and not filled(Transition, entry.settings).is_random:
        why = 'both ends are given; leave one out, or give focus = "random"'
    else:
        return entry.seeds or [0]
    if entry.has_own_seeds and entry.seeds and entry.seeds[1:]:
        raise BadInput(f"every seed would give the same result, since {why}")
    return None


def _levels(entry: Entry, find: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    for level in entry.levels:
        if not (found := find(level["path"], tuple(READERS))):
            raise BadInput(f'{entry.place}.levels: no level outside the output folder matches "{level["path"]}"')
        own = {key: value for key, value in level.items() if key != "path"}
        yield from ((name, {"level": path, **own}) for path, name in found.items())


def _takes(settings: dict[str, Any], level_name: str, find: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """One for each file that a subject's glob matches. A glob that matches none is left to fail as a job."""
    place = {"{level}": level_name, "{level_folder}": Path(settings["level"]).parent.as_posix()}

    def own(path: str, escape: Any = str) -> str:
        return re.sub("|".join(map(re.escape, place)), lambda field: escape(place[field[0]]), path)

    typed = settings.get("subject", [])
    files = [index for index, each in enumerate(typed) if each.lower().endswith(TABLE_SUFFIXES)]
    subjects = [own(each) if index in files else each for index, each in enumerate(typed)]
    settings = settings | ({"subject": subjects} if subjects else {})
    settings |= {"shots": own(settings["shots"])} if "shots" in settings else {}
    globs = [index for index in files if _WILDCARD.search(typed[index])]
    if globs[1:]:
        raise BadInput("only one of its subjects may be a glob")
    found = find(own(typed[globs[0]], glob.escape), TABLE_SUFFIXES) if globs else {}
    for path, name in found.items():
        yield name.replace("/", "-"), settings | {"subject": [*subjects[: globs[0]], path, *subjects[globs[0] + 1 :]]}
    if not found:
        yield "", settings


def _matches(pattern: str, suffixes: tuple[str, ...], *, base: Path, folder: Path) -> dict[str, str]:
    """Files, each with its label: its path from the first wildcard on, which other files cannot change."""
    if not _WILDCARD.search(pattern) or os.path.lexists(base / pattern):
        return {Path(pattern).as_posix(): label(Path(pattern).stem)}
    fixed = itertools.takewhile(lambda part: not _WILDCARD.search(_ESCAPED.sub("", part)), Path(pattern).parent.parts)
    root, results = Path(*(_ESCAPED.sub(r"\1", part) for part in fixed)), folder.resolve()
    may_be_results = (base / root).resolve().is_relative_to(results) and "**" not in pattern
    paths = map(Path, sorted(glob.glob(pattern, root_dir=base, recursive=True)))  # noqa: PTH207 (It may be absolute.)
    return {
        path.as_posix(): label(path.relative_to(root).with_suffix("").as_posix())
        for path in paths
        if path.suffix.lower() in suffixes and (may_be_results or not (base / path).resolve().is_relative_to(results))
    }


def _distinct(labels: Mapping[str, str], base: Path) -> dict[str, str]:
    """Levels that would share a label get as much of their paths as tells them apart."""
    sharing: dict[str, dict[str, Path]] = {}
    for path, name in labels.items():
        sharing.setdefault(name.casefold(), {})[path] = Path(os.path.normpath(base / path))
    longer = {
        path: label(whole.relative_to(os.path.commonpath(list(group.values()))).as_posix())
        for group in sharing.values()
        if len(set(group.values())) > 1
        for path, whole in group.items()
    }
    return {**labels, **longer}


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except DollygripError as error:
        raise BadInput(f"{place}: {with_keys(error)}") from None
