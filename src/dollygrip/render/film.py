"""What has been traced of a picture, and the pixels that follow from it.

Every other pixel of every other row is traced first. A pixel between two that show the same face in the same
light needs no ray of its own: it takes their mean, and only its texture is looked up anew.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import add, set_row
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.render.paints import tinted
from dollygrip.render.textures import Atlas, sample

SAMPLE = np.dtype(
    [
        ("light", "f4", (3,)),  # The colour is this times the texture, plus the glow.
        ("glow", "f4", (3,)),
        ("place", "f4", (3,)),  # In the texture: u, v and the footprint.
        ("nearness", "f4"),  # One over the depth, which runs evenly across a plane.
        ("texture", "i4"),
        ("part", "i4"),  # -1 for the sky; a mesh; after the meshes, a solid that has none; after the solids, a limb.
        ("face", "i4"),  # Or, where the seams between faces do not show, the plane.
        ("look", "i4"),  # Differs across any edge that shows: of a part, a crease, a shadow or a veil.
    ]
)

SUNNY = 1
"""The bit of a look that says whether the key light reaches it."""

_HALF = np.float32(0.5)

Samples = NDArray[np.void]
"""Four grids, which `sample_at` indexes. The one of the pixels that are traced first overhangs the picture."""


class Film(NamedTuple):
    """What the middle of each pixel shows."""

    colours: NDArray[Any]
    depths: NDArray[np.float32]
    parts: NDArray[np.int32]
    looks: NDArray[np.int32]


def new_samples(width: int, height: int) -> Samples:
    return np.empty((4, height // 2 + 1, width // 2 + 1), SAMPLE)


def new_film(width: int, height: int) -> Film:
    parts, looks = np.empty((2, height, width), np.int32)
    return Film(np.empty((height, width, 3), np.float32), np.empty((height, width), np.float32), parts, looks)


@kernel
def sample_at(samples: Samples, x: int, y: int) -> Any:
    return samples[np.uint64((x & 1) + 2 * (y & 1)), np.uint64(y >> 1), np.uint64(x >> 1)]


@kernel(nogil=True)
def list_gaps(first: int, stop: int, samples: Samples, width: int, gaps: Ints) -> int:
    """Lists the x and y of those rows' pixels that need a ray of their own, near ones together. Gives their count."""
    count = 0
    for band in range(first, stop, 8):
        for x in range(width):
            for y in range(band, min(band + 8, stop)):
                gaps[count, 0], gaps[count, 1] = x, y
                count += not _alike(*_flanking(samples, x, y))
    return count


@kernel(nogil=True)
def fill_rows(first: int, stop: int, samples: Samples, atlas: Atlas, film: Film) -> None:
    for y in range(first, stop):
        colours, depths, parts, looks = film.colours[y], film.depths[y], film.parts[y], film.looks[y]
        for x in range(len(depths)):
            one, other = _flanking(samples, x, y)
            if not _alike(one, other):
                one = other = sample_at(samples, x, y)
            colour = _mean(one.light, other.light)
            if one.texture >= 0:
                u, v, footprint = _mean(one.place, other.place)
                colour = tinted(colour, sample(atlas, one.texture, u, v, footprint))
            set_row(colours, x, add(colour, _mean(one.glow, other.glow)))
            depths[x], parts[x], looks[x] = np.float32(2) / (one.nearness + other.nearness), one.part, one.look


@kernel
def known_sun(samples: Samples, x: int, y: int) -> int:
    """1 or 0 for a pixel between two that are both in the key light or both out of it. Otherwise -1."""
    one, other = _flanking(samples, x, y)
    return one.look & SUNNY if (x | y) & 1 and (one.look ^ other.look) & SUNNY == 0 else -1


@kernel
def _flanking(samples: Samples, x: int, y: int) -> tuple[Any, Any]:
    """The two pixels, of those traced first, that this one is midway between."""
    return sample_at(samples, x & ~1, y & ~1), sample_at(samples, x + 1 & ~1, y + 1 & ~1)


@kernel
def _alike(one: Any, other: Any) -> bool:
    return (one.look == other.look) & (one.face == other.face)


@kernel
def _mean(one: Floats, other: Floats) -> Vec:
    return _HALF * (one[0] + other[0]), _HALF * (one[1] + other[1]), _HALF * (one[2] + other[2])
