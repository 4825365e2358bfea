"""Light on a surface, and the sky. Colours are linear, and 1 is white."""

import math
from typing import NamedTuple

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import add, clamp, dot, lerp, moved, scaled
from dollygrip.model.arrays import Vec
from dollygrip.render.paints import CLOUDS, tinted
from dollygrip.render.textures import Atlas, sample

SUNLIGHT, SKYLIGHT, GROUNDLIGHT = (1.15, 1.0, 0.76), (0.46, 0.53, 0.66), (0.42, 0.37, 0.32)
ZENITH, HORIZON, BELOW, CLOUD = (0.10, 0.30, 0.92), (0.72, 0.86, 1.05), (0.36, 0.46, 0.56), (1.35, 1.33, 1.3)

LAMPLIGHT = (0.30, 0.26, 0.20)
"""From the camera, fading with distance, so that depth shows under a roof too."""

LAMP_METRES, HAZE_METRES = 9.0, 500.0
"""Distances at which half the lamp's light, and half a surface's own colour, are left."""


class Lighting(NamedTuple):
    sun: Vec
    """The unit vector towards the key light."""
    shadows: bool
    scale: float
    """The size of things, beside a world made for people."""


@kernel
def lit(lighting: Lighting, albedo: Vec, normal: Vec, view: Vec, depth: float, sunny: float, open_: float) -> Vec:
    """A surface seen along the unit vector `view`. `sunny` and `open_` are the shares of key and ambient light."""
    metres, sunward = depth / lighting.scale, dot(normal, lighting.sun)
    # Ambient light leans towards the sun, so that no two walls in the shade look alike.
    ambient = scaled(lerp(GROUNDLIGHT, SKYLIGHT, 0.5 + 0.5 * normal[2]), 1.0 + 0.3 * sunward)
    lamp = (0.35 - 0.65 * dot(normal, view)) * 2.0 * LAMP_METRES**2 / (LAMP_METRES**2 + metres * metres)
    light = scaled(moved(ambient, LAMPLIGHT, 0.6 * lamp), 0.12 + 0.88 * open_ * open_)
    colour = tinted(albedo, moved(light, SUNLIGHT, sunny * max(sunward, 0.0)))
    return lerp(colour, HORIZON, metres * metres / (metres * (metres + 60.0) + 60.0 * HAZE_METRES + 1e-9))


@kernel
def sheen(lighting: Lighting, colour: Vec, normal: Vec, view: Vec, sunny: float) -> Vec:
    """Adds a highlight and a bright rim, which lift a figure off its background."""
    facing = -dot(normal, view)
    glint = max(dot(moved(view, normal, 2.0 * facing), lighting.sun), 0.0) ** 12
    return add(moved(colour, SUNLIGHT, glint * (0.03 + 0.12 * sunny)), scaled(HORIZON, 0.16 * (1.0 - facing) ** 3))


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
