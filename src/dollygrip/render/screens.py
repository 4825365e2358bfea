"""Still pictures of solved shots."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from dollygrip.geometry.scene import Scene
from dollygrip.model.layout import Layout
from dollygrip.model.store import PathLike
from dollygrip.model.subject import Subject
from dollygrip.render.clips import save_picture
from dollygrip.render.lettering import PAPER
from dollygrip.render.preview import SHEET_GAP
from dollygrip.render.renderer import Renderer

ALONE, ON_SHEET = (1280, 720), (640, 360)
"""Pixels of each screen, unless the user says."""


def is_still(path: Path) -> bool:
    return path.suffix.lower() in (".png", ".jpg", ".jpeg") and "#" not in path.name


def save_screens(
    path: PathLike,
    scene: Scene,
    screens: Sequence[Layout],
    subjects: Mapping[str, Subject],
    *,
    size: tuple[int, int] | None = None,
) -> None:
    """One picture; or for several screens, a sheet of them, numbered."""
    renderer = Renderer(scene, size or (ON_SHEET if screens[1:] else ALONE))
    if not screens[1:]:
        save_picture(path, renderer.draw(screens[0], subjects))
        return
    columns, (width, height) = math.ceil(math.sqrt(len(screens))), renderer.size
    across, down = width + SHEET_GAP, height + SHEET_GAP
    sheet = np.full(
        (SHEET_GAP + math.ceil(len(screens) / columns) * down, SHEET_GAP + columns * across, 3), PAPER, np.uint8
    )
    for index, screen in enumerate(screens):
        top, left = SHEET_GAP + index // columns * down, SHEET_GAP + index % columns * across
        sheet[top : top + height, left : left + width] = renderer.draw(screen, subjects, label=str(index + 1))
    save_picture(path, sheet)
