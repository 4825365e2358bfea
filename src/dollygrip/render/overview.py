"""A camera's path from above, on a plan of the level that is cut away at the path's own height."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from dollygrip.geometry.scene import Scene
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Ints, as_floats, as_rotations, as_vec, interpolated
from dollygrip.model.store import PathLike
from dollygrip.planning.timing import arc_lengths
from dollygrip.render.clips import save_picture
from dollygrip.render.exposure import develop, expose
from dollygrip.render.figures import Figure, mark_rows
from dollygrip.render.lettering import BAD, GOOD, INK, PAPER, font, round_below
from dollygrip.render.light import Lighting
from dollygrip.render.packets import Eye
from dollygrip.render.paints import as_paints
from dollygrip.render.renderer import SUN, checked_size
from dollygrip.render.shading import Shot
from dollygrip.render.stage import rotation_matrix, staged

SIZE = (1200, 800)
LEGEND_HEIGHT = 48
WHISKERS = 61
MARGIN = 1.3
"""The picture is this much wider than what is drawn on it."""

FINE = 3
"""Lines are drawn this many times larger, then reduced, which smooths them."""

PARTLY, SHORTEST, FOCUS, SUBJECT = (240, 170, 0), (70, 76, 90), (255, 214, 10), (40, 110, 230)
WASH = 0.3
"""The plan is faded by this much, so that the lines stand out."""

_Colour = tuple[int, int, int]


class _Map(NamedTuple):
    """Where the picture lies in the world."""

    left: float
    top: float
    pixel: float
    """Metres."""
    width: int
    height: int

    def fine(self, points: Floats) -> list[tuple[float, float]]:
        places = (points[:, :2] - (self.left, self.top)) * (FINE / self.pixel, -FINE / self.pixel)
        return [(x, y) for x, y in places.tolist()]


def save_overview(
    path: PathLike,
    scene: Scene,
    points: ArrayLike,
    seen: ArrayLike | None = None,
    *,
    shortest: ArrayLike | None = None,
    foci: ArrayLike = (),
    subjects: Mapping[str, ArrayLike] | None = None,
    cuts: ArrayLike = (),
    rotations_xyzw: ArrayLike | None = None,
    missed: Iterable[tuple[str, ArrayLike]] = (),
    size: tuple[int, int] = SIZE,
) -> None:
    """Draws the camera's `points`, coloured by the share of its focus or subjects that is `seen` from each.

    Beside them go the `shortest` route, the `foci` and the paths of `subjects`. `cuts` are the points that follow one.
    With `rotations_xyzw`, whiskers show where it looks. `missed` are names and places to flag.
    """
    camera = as_floats("points", points, None, 3)
    shares = None if seen is None else as_floats("seen", seen, len(camera))
    direct = np.empty((0, 3)) if shortest is None else as_floats("shortest", shortest, None, 3)
    stars = as_floats("foci", np.reshape(foci, (-1, 3)), None, 3)
    walks = [as_floats(name, walk, None, 3) for name, walk in (subjects or {}).items()]
    width, height = checked_size(size)
    area = _fitted(np.vstack([camera, direct, stars, *walks]), width, max(height - LEGEND_HEIGHT, 1))
    picture = Image.new("RGB", (width, height), PAPER)
    picture.paste(_plan(scene, area, camera))
    layer = Image.new("RGBA", (FINE * width, FINE * height))
    pen, legend = ImageDraw.Draw(layer), {}
    for walk in walks:
        _line(pen, area.fine(walk), SUBJECT, 2)
        legend["subject"] = SUBJECT
    if rotations_xyzw is not None:
        _draw_whiskers(pen, area, camera, as_rotations("rotations_xyzw", rotations_xyzw, len(camera)))
        legend["looking"] = SUBJECT
    for name, place in missed:
        ((x, y),) = area.fine(np.array([as_vec(name, place)]))
        pen.circle((x, y), 6 * FINE, BAD, PAPER, 2 * FINE)
        _write(pen, (x, y - 18 * FINE), name, "mm")
    shots = np.split(np.arange(len(camera)), np.asarray(cuts, int))
    legend = _draw_path(pen, area, camera, shares, shots, "subject" if walks else "focus") | legend
    if len(direct):
        _dotted(pen, area, direct)
        legend[f"shortest, {arc_lengths(direct)[-1]:.1f} m"] = SHORTEST
    for name, rows, colour in (("focus", stars, FOCUS), ("end", camera[-1:], INK), ("start", camera[:1], PAPER)):
        for x, y in area.fine(rows):
            pen.circle((x, y), 7 * FINE, colour, INK, 2 * FINE)
            _write(pen, _clear_of(np.array(area.fine(camera)), x, y), name, "mm")
    pen.rectangle((0, FINE * area.height, FINE * width, FINE * height), PAPER)
    _draw_legend(pen, area, legend)
    lines = layer.reduce(FINE)
    picture.paste(lines, mask=lines)
    save_picture(path, picture)


def _fitted(points: Floats, width: int, height: int) -> _Map:
    low, high = points.min(axis=0), points.max(axis=0)
    pixel = MARGIN * max((high[0] - low[0]) / width, (high[1] - low[1]) / height, (high[2] - low[2]) / height) or 0.01
    x, y, _ = (low + high) / 2
    return _Map(x - pixel * width / 2, y + pixel * height / 2, pixel, width, height)


def _plan(scene: Scene, area: _Map, path: Floats) -> Image.Image:
    """The level below the height of the nearest part of the path, with what that height cuts through in ink."""
    from scipy.ndimage import gaussian_filter
    from scipy.spatial import KDTree

    rows, columns = np.indices((area.height, area.width)) + 0.5
    ground = np.dstack([area.left + area.pixel * columns, area.top - area.pixel * rows])
    knots = path[:: 1 + len(path) // 2000]
    coarse = gaussian_filter(knots[KDTree(knots[:, :2]).query(ground[::8, ::8])[1], 2] - path[:, 2].max(), 2.0)
    drops = Image.fromarray(-coarse.astype(np.float32)).resize((area.width, area.height), Image.Resampling.BILINEAR)
    # The eye stands well back, so that depth is much the same for all of the plan.
    standoff = 50 * area.pixel
    nears, solids = np.array(drops, float) + standoff, scene.world.solids.copy()
    above = np.array([area.left, area.top, path[:, 2].max() + standoff])
    steps = (area.pixel, 0.0, 0.0), (0.0, -area.pixel, 0.0)
    eye = Eye(as_vec("eye", above - solids[0]["centre"]), (0.0, 0.0, -1.0), (0.0, 0.0, 0.0), *steps, True, nears)
    with staged(solids, [None] * len(solids), Figure().rows(), mark_rows(())) as stage:
        shot = Shot(stage, as_paints(scene), eye, Lighting(SUN, False, min(1.0, 100 * area.pixel)))
        film = expose(shot, area.width, area.height)
    plan = np.where(np.isinf(film.depths)[..., None], PAPER, develop(film._replace(colours=0.6 * film.colours)))
    plan = plan + WASH * (PAPER - plan)
    ink = _outlines(scene.world, np.dstack([ground, above[2] - nears]), area.pixel)[..., None]
    return Image.fromarray(np.rint(plan + ink * (INK - plan)).astype(np.uint8))


def _outlines(world: World, section: Floats, pixel: float) -> Floats:
    """From 0 to 1, how near each point is to a surface that crosses the section. One that lies along it does not."""
    ink = (1.6 - world.clearance(section, within=1.6 * pixel) / pixel).clip(0, 1)
    near, steps = section[ink > 0][:, None], 2.3 * pixel * np.eye(3)[:2]
    ink[ink > 0] *= (world.sweep(near - steps, near + steps, 0.01 * pixel) < np.inf).any(axis=1)
    return ink


def _draw_path(
    pen: ImageDraw.ImageDraw, area: _Map, points: Floats, seen: Floats | None, shots: Sequence[Ints], what: str
) -> dict[str, _Colour]:
    """Gives the legend of the colours that it used."""
    names = (f"{what} hidden", "some seen", f"{what} seen" if seen is not None else "camera")
    grades = np.full(len(points), 2) if seen is None else (seen > 0).astype(int) + (seen >= 1)
    places, metres, colours = area.fine(points), np.zeros(3), (BAD, PARTLY, GOOD)
    for shot in filter(len, shots):
        _line(pen, places[shot[0] : shot[-1] + 1], PAPER, 8)
        for run in np.split(shot, np.flatnonzero(np.diff(grades[shot])) + 1):
            span = slice(run[0], min(run[-1] + 1, shot[-1]) + 1)
            _line(pen, places[span], colours[grades[run[0]]], 5)
            metres[grades[run[0]]] += arc_lengths(points[span])[-1]
    return {f"{names[grade]}, {metres[grade]:.1f} m": colours[grade] for grade in np.unique(grades)[::-1]}


def _draw_whiskers(pen: ImageDraw.ImageDraw, area: _Map, points: Floats, rotations_xyzw: Floats) -> None:
    for frame in np.linspace(0, len(points) - 1, min(len(points), WHISKERS)).astype(int):
        tip = points[frame] - 30 * area.pixel * rotation_matrix(rotations_xyzw[frame])[:, 2]
        _line(pen, area.fine(np.array([points[frame], tip])), SUBJECT, 2)


def _draw_legend(pen: ImageDraw.ImageDraw, area: _Map, legend: Mapping[str, _Colour]) -> None:
    x, y = 16.0 * FINE, FINE * (area.height + LEGEND_HEIGHT / 2)
    for name, colour in legend.items():
        if colour == SHORTEST:
            for step in (3, 12, 21):
                pen.circle((x + step * FINE, y), 2 * FINE, colour)
        else:
            _line(pen, [(x, y), (x + 24 * FINE, y)], colour, 5)
        x = _write(pen, (x + 32 * FINE, y), name, "lm") + 22 * FINE
    metres = round_below(area.pixel * area.width / 7)
    right, y = FINE * (area.width - 16), FINE * (area.height - 16)
    left = right - FINE * metres / area.pixel
    for colour, width in ((PAPER, 6), (INK, 2)):
        _line(pen, [(left, y - 5 * FINE), (left, y), (right, y), (right, y - 5 * FINE)], colour, width)
    _write(pen, (left - 8 * FINE, y), f"{metres:g} m", "rm")


def _line(pen: ImageDraw.ImageDraw, places: list[tuple[float, float]], colour: _Colour, width: int) -> None:
    """Pillow leaves cracks between very short pieces, so those are merged, and each joint is rounded."""
    kept = places[:1]
    for place in places[1:]:
        if math.dist(place, kept[-1]) > 2 * FINE or place is places[-1]:
            kept.append(place)
    pen.line(kept, colour, width * FINE)
    for place in kept:
        pen.circle(place, width * FINE / 2 - 0.5, colour)


def _dotted(pen: ImageDraw.ImageDraw, area: _Map, points: Floats) -> None:
    along = arc_lengths(points[:, :2])
    for place in area.fine(interpolated(np.arange(0, along[-1], 9 * area.pixel), along, points)):
        pen.circle(place, 2 * FINE, SHORTEST)


def _clear_of(path: Floats, x: float, y: float) -> tuple[float, float]:
    """The place for a point's name, of the four round it, that is furthest from the path."""
    places = (x, y) + FINE * np.array([(0, -20), (0, 20), (-32, 0), (32, 0)])
    x, y = max(places, key=lambda place: min(np.linalg.norm(path - place, axis=1).min(), 20 * FINE))
    return x, y


def _write(pen: ImageDraw.ImageDraw, place: tuple[float, float], text: str, anchor: str) -> float:
    """Gives the x at which the text ends."""
    pen.text(place, text, INK, font(15 * FINE), anchor, stroke_width=2 * FINE, stroke_fill=PAPER)
    return pen.textbbox(place, text, font(15 * FINE), anchor)[2]
