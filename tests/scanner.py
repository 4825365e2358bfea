"""Generated scans of triangle meshes, with the faults of real ones, and PLY files of them."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

SH_DC = 1 / (2 * np.sqrt(np.pi))


def surface_points(corners, spacing, random):
    """Points at random on (n, 3, 3) triangles, one to each square of that side, and the normal at each."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1) / 2
    faces = np.repeat(np.arange(len(areas)), random.poisson(areas / spacing**2))
    root, share = np.sqrt(random.random((len(faces), 1))), random.random((len(faces), 1))
    points = (1 - root) * corners[faces, 0] + root * ((1 - share) * corners[faces, 1] + share * corners[faces, 2])
    return points, normals[faces] / (2 * areas[faces, None])


def scan(corners, spacing=0.04, *, noise=0.008, holes=0.02, floaters=0.005, uneven=4.0, seed=0):
    """Points and normals. `holes` is how many there are to a square metre, each 0.3 to 0.9 m wide.

    `floaters` is the share of stray points: half are spread through the level's box, and the rest are in clumps of 30,
    but for a few that are up to 100 times as far away. Density varies by the factor `uneven`, in waves of about 9 m.
    """
    random = np.random.default_rng(seed)
    points, normals = surface_points(corners, spacing, random)
    area = len(points) * spacing**2
    kept = random.random(len(points)) < uneven ** (-0.5 - 0.5 * np.sin(points @ (0.5, 0.4, 0.3)))
    points, normals = points[kept], normals[kept]
    if count := round(holes * area):
        centres, radii = points[random.choice(len(points), count)], random.uniform(0.15, 0.45, count)
        gaps, nearest = KDTree(centres).query(points, distance_upper_bound=0.45)
        kept = gaps > np.r_[radii, 0][nearest]
        points, normals = points[kept], normals[kept]
    low, high, count = points.min(axis=0), points.max(axis=0), round(floaters * len(points) / 2)
    clumps = random.uniform(low, high, (count // 30, 3)).repeat(30, axis=0)
    far = (low + high) / 2 + random.normal(0, 30 * (high - low).max(), (count // 10, 3))
    strays = np.vstack([random.uniform(low, high, (count, 3)), random.normal(clumps, 0.03), far])
    ways = random.normal(size=strays.shape)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    return np.vstack([random.normal(points, noise), strays]), np.vstack([normals, ways])


def splat_columns(points, normals, sizes, opacities, colours=(0.5, 0.5, 0.5)):
    """As the reference implementation stores them. Each splat's own third axis lies along its normal."""
    normals = np.where(normals[:, 2:] < 0, -normals, normals)
    turns = Rotation.from_quat(np.column_stack([np.cross((0, 0, 1), normals), 1 + normals[:, 2]]))
    opacities = np.broadcast_to(opacities, len(points))
    groups = {
        "f_dc": (np.broadcast_to(colours, points.shape) - 0.5) / SH_DC,
        "scale": np.log(np.broadcast_to(sizes, points.shape)),
        "rot": 1.7 * turns.as_quat(scalar_first=True),  # Training leaves them at any length.
    }
    columns = {f"{name}_{index}": column for name, group in groups.items() for index, column in enumerate(group.T)}
    return point_columns(points) | columns | {"opacity": np.log(opacities / (1 - opacities))}


def splat_scan(corners, spacing=0.06, *, seed=0, **faults):
    """Columns of flat splats of mixed sizes and opacities on a scan, with a haze of faint ones and a far sky."""
    random = np.random.default_rng(seed)
    points, normals = scan(corners, spacing, seed=seed, **faults)
    sizes = spacing * random.lognormal(-0.3, 0.3, points.shape) * (1, 1, 0.05)
    opacities = random.uniform(0.3, 0.99, len(points))
    low, high, count = *np.percentile(points, [1, 99], axis=0), len(points) // 100
    ways = random.normal(size=(2 * count, 3))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    across = (high - low).max()
    more = np.vstack([random.uniform(low, high, (count, 3)), (low + high) / 2 + 10 * across * ways[count:]])
    sizes = np.vstack([sizes, random.uniform(0.02, 0.15, (count, 3)), np.full((count, 3), 0.3 * across)])
    opacities = np.r_[opacities, random.uniform(0.005, 0.1, count), np.full(count, 0.9)]
    return splat_columns(np.vstack([points, more]), np.vstack([normals, ways]), sizes, opacities)


def point_columns(points, colours=None):
    columns = dict(zip("xyz", np.transpose(points), strict=True))
    return columns if colours is None else columns | dict(zip(("red", "green", "blue"), colours.T, strict=True))


def write_ply(path, columns, encoding="binary_little_endian", real="float", comments=()):
    kinds = {name: "uchar" if column.dtype == np.uint8 else real for name, column in columns.items()}
    order, codes = ">" if "big" in encoding else "<", {"uchar": "u1", "float": "f4", "double": "f8"}
    table = np.rec.fromarrays([*columns.values()], [(name, order + codes[kind]) for name, kind in kinds.items()])
    lines = ["ply", f"format {encoding} 1.0", *(f"comment {text}" for text in comments), f"element vertex {len(table)}"]
    lines += [*(f"property {kind} {name}" for name, kind in kinds.items()), "end_header", ""]
    with path.open("wb") as file:
        file.write("\n".join(lines).encode())
        if encoding == "ascii":
            np.savetxt(file, table, "%.12g")
        else:
            table.tofile(file)
    return path


def yard():
    """Points and normals of a floor 8 m by 6 m, with two walls 2.5 m high. One is at x = 0, and ends at y = 1."""
    quads = [((-4, -3, 0), (8, 0, 0), (0, 6, 0)), ((0, -3, 0), (0, 4, 0), (0, 0, 2.5))]
    quads.append(((-4, -3, 0), (8, 0, 0), (0, 0, 2.5)))
    corners = np.array([[a, a + side, a + b + c] for a, b, c in np.array(quads, float) for side in (b, c)])
    return scan(corners, 0.05, uneven=1, holes=0)


def write_yard(path):
    write_ply(path, point_columns(yard()[0]))
