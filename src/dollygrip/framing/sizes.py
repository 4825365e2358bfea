"""The shot sizes of film, from extreme close-up to extreme long. Lengths are in heights of the subject."""

from typing import NamedTuple

from dollygrip.framing.body import HEAD
from dollygrip.model.errors import BadInput, suggestion


class ShotSize(NamedTuple):
    least: float
    span: float
    """The height of the picture, at the subject."""
    most: float
    bottom: float
    """With `top`, the part of the subject that must be in the picture."""
    top: float
    head_y: float
    """Where the middle of the head sits on screen."""
    fov_y_deg: float
    """The usual lens: a longer one for a closer shot, which keeps a face in proportion."""


SIZES = {
    "extreme close-up": ShotSize(0.08, 0.13, 0.18, HEAD - 0.02, HEAD + 0.02, 0.1, 14.0),
    "close-up": ShotSize(0.18, 0.27, 0.34, 0.84, 1.0, 0.25, 20.0),
    "medium close-up": ShotSize(0.34, 0.42, 0.5, 0.7, 1.0, 0.42, 26.0),
    "medium": ShotSize(0.5, 0.6, 0.72, 0.56, 1.0, 0.52, 32.0),
    "medium long": ShotSize(0.72, 0.86, 1.05, 0.36, 1.0, 0.6, 38.0),
    "full": ShotSize(1.05, 1.3, 1.8, 0.0, 1.0, 0.65, 45.0),
    "long": ShotSize(1.8, 2.6, 4.5, 0.0, 1.0, 0.25, 50.0),
    "extreme long": ShotSize(4.5, 8.0, 20.0, 0.0, 1.0, -0.15, 55.0),
}


def plain(name: str) -> str:
    """A name in lower case, with single spaces between its words."""
    return " ".join(name.lower().replace("-", " ").replace("_", " ").split())


def size_name(name: str) -> str:
    """The key of SIZES, however it was spelt: "Close up" and "closeup shot" are "close-up"."""
    for known in SIZES:
        if plain(name).removesuffix(" shot").replace(" ", "") == plain(known).replace(" ", ""):
            return known
    raise BadInput(f'there is no shot size "{name}"; {suggestion(name.lower(), SIZES)}')
