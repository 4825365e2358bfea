"""A point or a moving sphere against one triangle, in float64. Triangles without area count as their edges."""

import math

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import cross, dot, moved, nearest_on_segment, sub
from dollygrip.model.arrays import Vec


@kernel
def nearest_on_triangle(point: Vec, a: Vec, b: Vec, c: Vec, within: float) -> tuple[float, Vec]:
    """The squared distance and the nearest point. Gives up, with inf, if the plane is not `within` reach."""
    normal = cross(sub(b, a), sub(c, a))
    area, height = dot(normal, normal), dot(sub(point, a), normal)
    if height * height > within * within * area:
        return math.inf, a
    best, nearest = math.inf, a
    for _ in range(3):
        if dot(cross(sub(b, a), sub(point, a)), normal) <= 0.0:
            on_edge = nearest_on_segment(point, a, b)
            gap = sub(point, on_edge)
            if dot(gap, gap) < best:
                best, nearest = dot(gap, gap), on_edge
        a, b, c = b, c, a
    if best == math.inf:
        return height * height / area, moved(point, normal, -height / area)
    return best, nearest


@kernel
def is_beyond(point: Vec, a: Vec, b: Vec, c: Vec, within: float) -> bool:
    """Whether the triangle's box is further than `within`. Embree offers whole leaves, most of which fail this."""
    x = max(min(a[0], b[0], c[0]) - point[0], point[0] - max(a[0], b[0], c[0]), 0.0)
    y = max(min(a[1], b[1], c[1]) - point[1], point[1] - max(a[1], b[1], c[1]), 0.0)
    z = max(min(a[2], b[2], c[2]) - point[2], point[2] - max(a[2], b[2], c[2]), 0.0)
    return x * x + y * y + z * z > within * within


@kernel
def sphere_meets_triangle(start: Vec, direction: Vec, radius: float, a: Vec, b: Vec, c: Vec, within: float) -> float:
    """How far a sphere goes along the unit `direction` before it touches; `within` if that is no less."""
    normal = cross(sub(b, a), sub(c, a))
    height, climb = dot(sub(start, a), normal), dot(direction, normal)
    if height < 0.0:
        height, climb = -height, -climb
    above = height - radius * math.sqrt(dot(normal, normal))
    if above > 0.0 and above + climb * within >= 0.0:
        return within
    if above <= 0.0 and nearest_on_triangle(start, a, b, c, radius)[0] < radius * radius:
        return 0.0
    on_plane = above / -climb if above > 0.0 else math.inf
    landing, inside = moved(start, direction, on_plane), above > 0.0
    for _ in range(3):
        inside = inside and dot(cross(sub(b, a), sub(landing, a)), normal) >= 0.0
        within = min(within, _meets_edge(sub(start, a), direction, radius, sub(b, a)))
        a, b, c = b, c, a
    return on_plane if inside else within


@kernel
def _meets_edge(start: Vec, direction: Vec, radius: float, edge: Vec) -> float:
    """The same for an edge from the origin, with its first corner."""
    per_length = 1.0 / max(dot(edge, edge), 1e-300)
    along, along_rate = dot(start, edge) * per_length, dot(direction, edge) * per_length
    on_side = _meets_origin(moved(start, edge, -along), moved(direction, edge, -along_rate), radius)
    if 0.0 <= along + along_rate * on_side <= 1.0:
        return on_side
    return _meets_origin(start, direction, radius)


@kernel
def _meets_origin(start: Vec, velocity: Vec, radius: float) -> float:
    """When a moving point comes within `radius` of the origin from outside, or inf."""
    closing, excess = -dot(start, velocity), dot(start, start) - radius * radius
    discriminant = closing * closing - dot(velocity, velocity) * excess
    if closing <= 0.0 or excess < 0.0 or discriminant <= 0.0:
        return math.inf
    return excess / (closing + math.sqrt(discriminant))
