"""Words on pictures, in the typeface that Pillow carries."""

import functools
import math
import textwrap
import unicodedata
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dollygrip.render.textures import Pixels

INK, PAPER, FAINT = (32, 36, 44), (250, 249, 246), (128, 132, 140)
GOOD, BAD = (0, 158, 115), (226, 60, 30)
"""They differ in brightness too, for those who cannot tell red from green."""

MOST_CAPTION_LINES = 3


@functools.cache
def font(pixels: int) -> Any:
    return ImageFont.load_default(max(pixels, 8))


def unaccented(text: str) -> str:
    """The text on one line, without the accents that the typeface lacks."""
    letters = unicodedata.normalize("NFKD", " ".join(text.split()))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def round_below(most: float) -> float:
    """The largest 1, 2 or 5 times a power of ten that is at most `most`, for a scale or an axis."""
    decade = 10.0 ** math.floor(math.log10(most))
    return decade * max(step for step in (1, 2, 5) if step == 1 or step * decade <= most)


def lettered(pixels: Pixels, *, label: str = "", caption: str = "") -> Pixels:
    """The picture with a `label` in its top left corner and a `caption` along its foot."""
    if not (label or caption):
        return pixels
    image = Image.fromarray(pixels)
    size = max(min(image.height, image.width) // 19, 10)
    if label:
        _plate(image, (size, size * 0.8), unaccented(label), size, "la")
    letters = max(int(0.9 * image.width / (0.52 * size)), 8)
    if lines := textwrap.wrap(unaccented(caption), letters, max_lines=MOST_CAPTION_LINES, placeholder="..."):
        _plate(image, (image.width / 2, image.height - size), "\n".join(lines), size, "md")
    return np.array(image)


def _plate(image: Image.Image, place: tuple[float, float], text: str, size: int, anchor: str) -> None:
    pen = ImageDraw.Draw(image, "RGBA")
    style: dict[str, Any] = {"font": font(size), "anchor": anchor, "align": "center"}
    left, top, right, bottom = pen.multiline_textbbox(place, text, **style)
    margin = 0.4 * size
    pen.rounded_rectangle((left - margin, top - margin, right + margin, bottom + margin), margin, (16, 18, 24, 190))
    pen.multiline_text(place, text, "white", **style)
