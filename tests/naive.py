"""Slow, plain geometry that shares no code with the product. A level is anything with `vertices` and `faces`."""

import numpy as np


def _corners(level):
    return np.asarray(level.vertices, float)[np.asarray(level.faces)].transpose(1, 0, 2)


def _dot(a, b):
    return np.einsum("...i,...i", a, b)


def _in_blocks(work, *rows):
    blocks = zip(*(np.array_split(each, 1 + len(each) // 256) for each in rows), strict=True)
    return np.concatenate([work(*(each[:, None] for each in block)) for block in blocks])


def clearance(level, points):
    """The distance from each point to the nearest triangle."""
    a, b, c = _corners(level)
    normals = np.cross(b - a, c - a)
    areas = np.linalg.norm(normals, axis=1)

    def work(p):
        best, inside = np.inf, areas > 0
        for start, end in ((a, b), (b, c), (c, a)):
            edge, offset = end - start, p - start
            share = (_dot(offset, edge) / _dot(edge, edge).clip(1e-300)).clip(0, 1)
            best = np.minimum(best, np.linalg.norm(offset - share[..., None] * edge, axis=-1))
            inside = inside & (_dot(offset, np.cross(normals, edge)) > 0)
        return np.where(inside, abs(_dot(p - a, normals)) / areas.clip(1e-300), best).min(axis=1)

    return _in_blocks(work, np.reshape(points, (-1, 3)).astype(float))


def blocked(level, starts, ends):
    """Whether each segment crosses a triangle."""
    a, b, c = _corners(level)

    def work(p, q):
        def side(u, v):
            return _dot(np.cross(u - p, v - p), q - p)

        normals = np.cross(b - a, c - a)
        sides = np.array([side(a, b), side(b, c), side(c, a)])
        through = (sides >= 0).all(axis=0) | (sides <= 0).all(axis=0)
        return (through & (_dot(p - a, normals) * _dot(q - a, normals) < 0)).any(axis=1)

    return _in_blocks(work, *(each.reshape(-1, 3).astype(float) for each in np.broadcast_arrays(starts, ends)))


def length(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1).sum()


def densify(points, step=0.02):
    """The points of a polyline, with more between them so that none are over `step` apart."""
    points = np.asarray(points, float)
    counts = np.ceil(np.linalg.norm(np.diff(points, axis=0), axis=1) / step).astype(int).clip(1)
    pieces = [np.linspace(*points[index : index + 2], count, endpoint=False) for index, count in enumerate(counts)]
    return np.vstack([*pieces, points[-1:]])
