"""Light on a surface, and the sky. Colours are linear, and 1 is white."""

import math
from typing import NamedTuple

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import clamp, dot, lerp, moved, scaled
from dollygrip.model.arrays import Vec
from dollygrip.render.packets import Surface
from dollygrip.render.paints import CLOUDS
from dollygrip.render.textures import Atlas, sample

SUNLIGHT, SKYLIGHT, GROUNDLIGHT = (1.0, 0.87, 0.66), (0.46, 0.53, 0.66), (0.42, 0.37, 0.32)
ZENITH, HORIZON, BELOW, CLOUD = (0.10, 0.30, 0.92), (0.72, 0.86, 1.05), (0.36, 0.46, 0.56), (1.35, 1.33, 1.3)

LAMPLIGHT = (0.34, 0.30, 0.24)
"""From the camera, fading with distance, so that depth shows under a roof too."""

LAMP_METRES = 9.0
"""Where half of its light is left."""

CLEAR_METRES, HAZE_METRES = 100.0, 700.0
"""Haze is slight up to the first distance, and hides most of a surface at the second."""


class Lighting(NamedTuple):
    sun: Vec
    """The unit vector towards the key light."""
    shadows: bool
    scale: float
    """The size of things, beside a world made for people."""


@kernel
def light_on(lighting: Lighting, surface: Surface, view: Vec, sunny: bool, open_: float) -> Vec:
    """For a surface seen along the unit vector `view`. `open_` is how open it is to ambient light."""
    metres, normal = surface.depth / lighting.scale, surface.normal
    sunward = dot(normal, lighting.sun)
    # Ambient light leans towards the sun, so that no two walls in the shade look alike.
    ambient = scaled(lerp(GROUNDLIGHT, SKYLIGHT, 0.5 + 0.5 * normal[2]), 1.0 + 0.3 * sunward)
    lamp = (0.35 - 0.65 * dot(normal, view)) * LAMP_METRES**2 / (LAMP_METRES**2 + metres * metres)
    light = scaled(moved(ambient, LAMPLIGHT, lamp), 0.15 + 0.85 * open_ * open_)
    return moved(light, SUNLIGHT, sunward if sunny else 0.0)


@kernel
def haze(lighting: Lighting, depth: float) -> float:
    """The share of a surface's colour that the horizon's takes over."""
    metres = depth / lighting.scale
    return metres * metres / (metres * metres + CLEAR_METRES * (metres + HAZE_METRES))


@kernel
def sheen(lighting: Lighting, normal: Vec, view: Vec, sunny: bool) -> Vec:
    """A highlight and a bright rim, which lift a figure off its background."""
    facing = -dot(normal, view)
    glint = max(dot(moved(view, normal, 2.0 * facing), lighting.sun), 0.0) ** 12
    return moved(scaled(SUNLIGHT, glint * (0.12 if sunny else 0.03)), HORIZON, 0.14 * (1.0 - facing) ** 3)


@kernel
def sky(lighting: Lighting, atlas: Atlas, view: Vec, pixel_angle: float) -> Vec:
    rise = view[2]
    if rise <= 0.0:
        return lerp(HORIZON, BELOW, rise / (rise - 0.12))
    colour = lerp(HORIZON, ZENITH, 1.25 * rise / (rise + 0.25))
    reach = 0.13 / (rise + 0.16)
    cover = sample(atlas, CLOUDS, view[0] * reach, view[1] * reach, 8.0 * pixel_angle * reach * reach)[0]
    colour = lerp(colour, CLOUD, 0.9 * math.sqrt(cover) * clamp(12.0 * cover, 0.0, 1.0) * min(9.0 * rise, 1.0))
    return moved(colour, SUNLIGHT, 0.004 / (1.002 - dot(view, lighting.sun)))
