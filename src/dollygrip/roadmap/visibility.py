"""The chance that a point of one sphere sees a point of another, by Monte Carlo (Oskam, 4.2).

It answers questions about regions of the level. Planning traces the real focus instead, which is exact and sees movers.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.chance import in_ball, keyed
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import PACKET, PACKET_FLOATS, blocked_lines, set_line
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.threads import Progress, in_chunks
from dollygrip.geometry.vectors import moved, row, set_row, sub
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.model.errors import BadInput
from dollygrip.roadmap.balls import RADIUS, gap_to

MOST_RAYS = 255
_ROWS_AT_ONCE = 16
_BEARING_BITS = 6


class _Sampled(NamedTuple):
    level: Solids
    spheres: Floats
    points: Floats
    """(rays, spheres, 3). Ray k of a pair joins their kth points, so the table is symmetric."""
    cut_off: float


class Visibility:
    """A sparse table whose rows are filled when first asked for, or all at once by `fill`. Movers play no part.

    Spheres further apart than `cut_off` metres count as hidden from each other.
    """

    def __init__(self, world: World, spheres: Floats, *, rays: int = 20, cut_off: float = 50.0, seed: int = 0) -> None:
        if not 1 <= rays <= MOST_RAYS or not cut_off > 0:
            raise BadInput(f"rays must be from 1 to {MOST_RAYS} and cut_off above 0, not {rays} and {cut_off}")
        self.rays, self.cut_off, self.seed = int(rays), float(cut_off), int(seed)
        self._world, self._spheres = world, np.ascontiguousarray(spheres, np.float64)
        self._points: Floats | None = None
        self._rows: dict[int, tuple[Ints, NDArray[np.uint8]]] = {}

    def seen_from(self, sphere: int) -> tuple[Ints, Floats]:
        """The spheres that one sees at all, in rising order, and the chance for each."""
        if not 0 <= sphere < len(self._spheres):
            raise BadInput(f"there is no sphere {sphere} among {len(self._spheres)}")
        if sphere not in self._rows:
            self._rows[int(sphere)] = self._trace(self._sampled(), int(sphere), 0)
        others, clear = self._rows[sphere]
        return others.copy(), clear / self.rays

    def between(self, one: int, other: int) -> float:
        others, chances = self.seen_from(one)
        return float(chances[others == other].sum())

    def fill(self, progress: Progress | None = None) -> None:
        """Fills every row, on every core, tracing each pair once."""
        from scipy import sparse

        count, sampled, halves = len(self._spheres), self._sampled(), {}
        if len(self._rows) == count:
            return

        def trace(first: int, stop: int) -> None:
            halves.update({sphere: self._trace(sampled, sphere, sphere) for sphere in range(first, stop)})

        in_chunks(trace, count, chunk=_ROWS_AT_ONCE, progress=progress)
        upper = sparse.csr_array(_packed([halves.pop(sphere) for sphere in range(count)]), shape=(count, count))
        table = upper.maximum(upper.T)
        self._unpack(np.arange(count), table.data, table.indices, table.indptr)

    def as_arrays(self) -> dict[str, NDArray[Any]]:
        clear, others, firsts = _packed(list(self._rows.values()))
        settings = {"rays": np.array(self.rays), "cut_off": np.array(self.cut_off), "seed": np.array(self.seed)}
        arrays = {
            **settings,
            "rows": np.array(list(self._rows), int),
            "firsts": firsts,
            "others": others,
            "clear": clear,
        }
        return {f"visibility_{name}": array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, world: World, spheres: Floats, arrays: Mapping[str, NDArray[Any]]) -> "Visibility":
        settings = {name: arrays[f"visibility_{name}"].item() for name in ("rays", "cut_off", "seed")}
        table = cls(world, spheres, **settings)
        table._unpack(*(arrays[f"visibility_{name}"] for name in ("rows", "clear", "others", "firsts")))
        return table

    def _unpack(self, rows: Ints, clear: NDArray[np.uint8], others: Ints, firsts: Ints) -> None:
        spans = zip(rows.tolist(), firsts[:-1].tolist(), firsts[1:].tolist(), strict=True)
        self._rows = {sphere: (others[first:stop], clear[first:stop]) for sphere, first, stop in spans}

    def _sampled(self) -> _Sampled:
        if self._points is None:
            self._points = np.empty((self.rays, len(self._spheres), 3))
            _sample(self._spheres, self.seed, self._points)
        return _Sampled(self._world.solids[:1], self._spheres, self._points, self.cut_off)

    def _trace(self, sampled: _Sampled, sphere: int, first: int) -> tuple[Ints, NDArray[np.uint8]]:
        others, bearings = np.empty(len(self._spheres), np.int32), np.empty(len(self._spheres), np.uint16)
        others = others[: _in_range(sampled, sphere, first, others, bearings)]
        order, clear = np.argsort(bearings[: len(others)], kind="stable"), np.zeros(len(others), np.uint8)
        _trace_row(sampled, sphere, others, order, clear)
        return others[clear > 0], clear[clear > 0]


def _packed(rows: list[tuple[Ints, NDArray[np.uint8]]]) -> tuple[NDArray[np.uint8], Ints, Ints]:
    others = np.concatenate([np.empty(0, np.int32), *(each[0] for each in rows)])
    clear = np.concatenate([np.empty(0, np.uint8), *(each[1] for each in rows)])
    return clear, others, np.cumsum([0, *(len(each[0]) for each in rows)])


@kernel
def _sample(spheres: Floats, seed: int, points: Floats) -> None:
    for ray in range(len(points)):
        for index in range(len(spheres)):
            point = moved(row(spheres, index), in_ball(keyed(seed, index), ray), spheres[index, RADIUS])
            set_row(points[ray], index, point)


@kernel(nogil=True)
def _in_range(sampled: _Sampled, sphere: int, first: int, others: Ints, bearings: Ints) -> int:
    """Lists the spheres from `first` on that are within the cut-off, and gives their number."""
    spheres, centre, count = sampled.spheres, row(sampled.spheres, sphere), 0
    for other in range(first, len(spheres)):
        if gap_to(spheres, other, centre) - spheres[sphere, RADIUS] <= sampled.cut_off:
            others[count], bearings[count] = other, _bearing(sub(row(spheres, other), centre))
            count += 1
    return count


@kernel
def _bearing(way: Vec) -> int:
    """A number that is close for close directions: the octant, then Morton order across it."""
    x, y, z = way
    scale = ((1 << _BEARING_BITS) - 1) / (abs(x) + abs(y) + abs(z) + 1e-300)
    column, line, key = int(abs(x) * scale), int(abs(y) * scale), 4 * (x < 0) + 2 * (y < 0) + (z < 0)
    for bit in range(_BEARING_BITS - 1, -1, -1):
        key = 4 * key + 2 * ((column >> bit) & 1) + ((line >> bit) & 1)
    return key


@kernel(nogil=True)
def _trace_row(sampled: _Sampled, sphere: int, others: Ints, order: Ints, clear: Ints) -> None:
    """Counts the clear rays to each of the others. A packet fans out from one point, to those next in the order."""
    lines = on_stack(PACKET_FLOATS, np.float64)
    for ray in range(len(sampled.points)):
        points = sampled.points[ray]
        for head in range(0, len(others), PACKET):
            lanes = min(PACKET, len(others) - head)
            for lane in range(lanes):
                set_line(lines, lane, row(points, sphere), row(points, others[order[head + lane]]))
            hidden = blocked_lines(sampled.level, lines, lanes)
            for lane in range(lanes):
                clear[order[head + lane]] += 1 - ((hidden >> lane) & 1)
