"""Objects that a tour must show, and the places from which each is seen well."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.scene import matching
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Bools, Floats, Ints
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput, NoRoute
from dollygrip.model.lens import Lens
from dollygrip.planning.tours.venue import Venue
from dollygrip.roadmap.links import find_regions

MOST_EXHIBITS = 500
SAMPLES, CANDIDATES = 64, 300

FILL = 0.7
"""The share of the picture that an object should span."""


class Exhibit(NamedTuple):
    name: str
    points: Floats
    """Spread evenly over its surface."""
    bounds: Floats

    @property
    def middle(self) -> Floats:
        return self.bounds.mean(axis=0)

    def best_distance(self, lens: Lens, scale: float) -> float:
        """From its middle."""
        x, y, height = np.ptp(self.bounds, axis=0) / 2
        half = math.hypot(x, y)
        fitted = max(
            half * math.hypot(1, 1 / (FILL * lens.half_height * lens.aspect)),
            height / (FILL * lens.half_height) + half / 2,
        )
        return max(fitted, half + 1.2 * scale)

    def is_shown(self, world: World, camera: Camera) -> bool:
        from scipy.spatial.transform import Rotation

        x, y, z = Rotation.from_quat(camera.rotation_xyzw).inv().apply(self.points - camera.position).T
        framed = np.maximum(abs(x) / camera.lens.aspect, abs(y)) < -z * camera.lens.half_height
        return bool((framed & ~world.blocked(camera.position, self.points)).any())

    def refusal(self, reason: str) -> NoRoute:
        plain = self.name.replace("{", "{{").replace("}", "}}")
        return NoRoute(f'"{plain}", at {{}}, {reason}', self.middle)


class Showing(NamedTuple):
    exhibit: Exhibit
    place: int
    aim: Floats


def exhibits_named(world: World, pattern: str, *, as_one: bool = False) -> list[Exhibit]:
    """What a name or glob matches. Meshes that answer to the same name are one object if they touch."""
    names = matching([pattern], {name for names, _ in world.objects for name in names if name} | set(world.movers))
    ends, pieces = np.cumsum([0, *(count for _, count in world.objects)]), dict[str, list[Floats]]()
    for index, (aliases, count) in enumerate(world.objects):
        if count and (name := next((alias for alias in aliases if alias in names), None)):
            pieces.setdefault(name, []).append(world.vertices[world.faces[ends[index] : ends[index + 1]]])
    for name, shape, solid in zip(world.movers, world.shapes[1:], world.solids_at(0.0)[0][1:], strict=True):
        if name in names and len(shape.faces):
            from scipy.spatial.transform import Rotation

            placed = Rotation.from_quat(solid["rotation_xyzw"]).apply(shape.vertices - shape.pivot) + solid["centre"]
            pieces.setdefault(name, []).append(placed[shape.faces])
    if not pieces:
        raise BadInput(f'"{pattern}" has no triangles to show')
    if as_one:
        return [_exhibit(pattern, [piece for group in pieces.values() for piece in group])]
    if sum(map(len, pieces.values())) > 10 * MOST_EXHIBITS:
        raise BadInput(f'"{pattern}" matches over {10 * MOST_EXHIBITS:,} meshes, which is the limit')
    return [_exhibit(name, some) for name, group in pieces.items() for some in _touching(group)]


def showing(venue: Venue, exhibit: Exhibit, lens: Lens, chance: np.random.Generator) -> Showing | None:
    """One of the best places to see it from; None if it is hidden from all of them."""
    eyes, best = venue.places.eyes, exhibit.best_distance(lens, venue.body.scale)
    misfits = abs(np.log(np.linalg.norm(eyes - exhibit.middle, axis=1).clip(1e-9) / best))
    ranked = np.argsort(misfits, kind="stable")[: 30 * CANDIDATES]
    for places in (ranked[:CANDIDATES], ranked[CANDIDATES:]):
        spans = exhibit.points - eyes[places, None]
        lengths = np.linalg.norm(spans, axis=2)
        seen = ~venue.world.blocked(eyes[places, None], exhibit.points) & (abs(spans[..., 2]) < 0.85 * lengths)
        if seen.any():
            slopes = abs(spans[..., 2].mean(axis=1)) / lengths.mean(axis=1)
            merits = (
                seen.mean(axis=1) * np.exp(-2 * misfits[places] - 2 * slopes**2) * chance.uniform(0.7, 1, len(places))
            )
            pick = merits.argmax()
            shown = exhibit.points[seen[pick]]
            aim = (shown.min(axis=0) + shown.max(axis=0)) / 2
            if not in_picture(eyes[places[pick]], aim, shown, 0.6 * math.atan(lens.half_height)).any():
                aim = shown[np.linalg.norm(shown - aim, axis=1).argmin()]
            return Showing(exhibit, int(places[pick]), aim)
    return None


def in_picture(eye: Floats, aim: Floats, points: Floats, half_angle: float) -> Bools:
    spans, ahead = points - eye, aim - eye
    return spans @ ahead > math.cos(half_angle) * np.linalg.norm(spans, axis=1) * np.linalg.norm(ahead)


def in_order(metres: Floats, loop: bool) -> Ints:
    """A short way through all from the first, given the distances between them: the nearest next, then 2-opt."""
    order, left = [0], set(range(1, len(metres)))
    while left:
        order.append(min(left, key=lambda other: (metres[order[-1], other], other)))
        left.remove(order[-1])
    table = np.pad(metres, (0, 1))  # The end of an open tour is no distance from anywhere.
    way = np.array([*order, 0 if loop else len(metres)])
    for _ in range(4 * len(way)):
        a, b = way[:-1], way[1:]
        savings = np.triu(table[a, b][:, None] + table[a, b] - table[np.ix_(a, a)] - table[np.ix_(b, b)], 2)
        first, last = np.unravel_index(savings.argmax(), savings.shape)
        if savings[first, last] < 1e-6:
            break
        way[first + 1 : last + 1] = way[first + 1 : last + 1][::-1].copy()
    return way[1:-1]


def _touching(pieces: list[Floats]) -> Iterable[list[Floats]]:
    lows, highs = (np.array([extreme(piece, axis=(0, 1)) for piece in pieces]) for extreme in (np.min, np.max))
    slack = 0.05 * (highs - lows).max(axis=1, keepdims=True)
    overlaps = ((lows - slack)[:, None] <= highs + slack).all(axis=2)
    groups = find_regions(np.ascontiguousarray(np.argwhere(overlaps & overlaps.T), np.int32), len(pieces))
    return ([pieces[index] for index in np.flatnonzero(groups == group)] for group in np.unique(groups))


def _exhibit(name: str, pieces: list[Floats]) -> Exhibit:
    corners, chance = np.concatenate(pieces), np.random.default_rng(0)
    areas = np.cumsum(np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1))
    picks = np.searchsorted(areas, (np.arange(SAMPLES) + 0.5) / SAMPLES * areas[-1])
    points = np.einsum("ij,ijk->ik", chance.dirichlet((1, 1, 1), SAMPLES), corners[picks])
    return Exhibit(name, points, np.array([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))]))
