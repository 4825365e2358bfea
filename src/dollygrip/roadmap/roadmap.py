"""A level's free space, ready to plan in."""

import functools

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.geometry.threads import Progress
from dollygrip.geometry.world import World
from dollygrip.model import store
from dollygrip.model.arrays import Floats, Ints, as_vec, positive
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import CAMERA_RADIUS
from dollygrip.roadmap.bake import FINEST_CELL, free_spheres
from dollygrip.roadmap.balls import RADIUS
from dollygrip.roadmap.free_point import nearest_free
from dollygrip.roadmap.grid import Grid, holder, new_grid
from dollygrip.roadmap.highways import FEWEST_SPHERES, find_highways
from dollygrip.roadmap.links import as_graph, find_links, find_regions
from dollygrip.roadmap.nearby import Nearby
from dollygrip.roadmap.visibility import Visibility

FORMAT_VERSION = 1


class Roadmap:
    """Overlapping spheres, anywhere in which a camera's centre is clear of the level. Made by `bake` or `load`."""

    def __init__(self, world: World, camera_radius: float, spheres: Floats, links: Ints | None = None) -> None:
        self.world, self.camera_radius = world, camera_radius
        self.grid: Grid = new_grid(spheres, len(spheres), FINEST_CELL * camera_radius)
        self.centres, self.radii = self.grid.spheres[:, :RADIUS], self.grid.spheres[:, RADIUS]
        self.links = find_links(self.grid) if links is None else links
        """The pairs of spheres that share a portal."""
        self.graph = as_graph(self.grid.spheres, self.links)
        self.regions = find_regions(self.links, len(spheres))
        """For each sphere, a number that it shares with all that a camera can reach from it."""
        self.region_sizes = np.bincount(self.regions, self.radii**3)
        """By that number, the sum of the spheres' cubed radii."""
        self.nearby = Nearby(self.grid.spheres)
        self.highways = find_highways(self.graph, self.links, self.regions) if len(spheres) >= FEWEST_SPHERES else None

    @classmethod
    def bake(cls, world: World, *, camera_radius: float = CAMERA_RADIUS, progress: Progress | None = None) -> "Roadmap":
        """Finds the free space of the level, on every core. `progress` is told the share that is done."""
        radius, tell = positive("camera_radius", camera_radius), progress or (lambda done: None)
        roadmap = cls(world, radius, free_spheres(world, radius, tell))
        tell(1.0)
        return roadmap

    @functools.cached_property
    def visibility(self) -> Visibility:
        """How well the spheres see one another. Assign another `Visibility` for other settings."""
        return Visibility(self.world, self.graph.spheres)

    def sphere_at(self, point: ArrayLike) -> int:
        """The sphere that holds a point, or else the nearest in sight of it; -1 if there is none."""
        place = as_vec("point", point)
        if (sphere := holder(self.grid, place)) >= 0:
            return sphere
        nearest = self.nearby.nearest(place, 64)
        in_sight = nearest[~self.world.blocked(place, self.centres[nearest])]
        return int(in_sight[0]) if len(in_sight) else -1

    def nearest_free(self, point: ArrayLike) -> Floats:
        """The point itself if a camera fits there, or else about the nearest where one does."""
        return nearest_free(self.world.solids, self.nearby, as_vec("point", point), self.camera_radius)

    def save(self, path: store.PathLike) -> None:
        """Writes the roadmap, with as much of its visibility table as has been filled."""
        header = {"level": self.world.fingerprint, "camera_radius": self.camera_radius}
        arrays = {"spheres": self.graph.spheres, "links": self.links, **self.visibility.as_arrays()}
        store.save(path, "roadmap", store.Stored(FORMAT_VERSION, header, arrays))

    @classmethod
    def load(cls, path: store.PathLike, world: World) -> "Roadmap":
        """Reads what `save` wrote, and refuses it if it was baked for another level."""
        _, header, arrays = store.load(path, "roadmap", FORMAT_VERSION)
        if header.get("level") != world.fingerprint:
            raise BadInput(f"{path}: was baked for another level, or for this one before a change; bake it again")
        try:
            spheres, links = arrays["spheres"].astype(np.float64), arrays["links"].astype(np.int32)
            if spheres.shape[1:] != (4,) or links.shape[1:] != (2,) or not (abs(spheres) < 1e15).all():
                raise ValueError("spheres")
            if not ((links >= 0) & (links < len(spheres))).all() or (spheres[:, RADIUS] <= 0).any():
                raise ValueError("links")
            roadmap = cls(world, positive("camera_radius", header["camera_radius"]), spheres, links)
            roadmap.visibility = Visibility.from_arrays(world, roadmap.graph.spheres, arrays)
        except (KeyError, ValueError, TypeError) as error:
            raise BadInput(f"{path}: is a damaged roadmap; bake it again") from error
        return roadmap
