"""Compiles kernels ahead of the first frame."""


def warm_up() -> None:
    """Compiles, or loads from the cache, the kernels that bake, plan and follow."""
    from dollygrip.geometry.primitives import box
    from dollygrip.geometry.world import World
    from dollygrip.roadmap.roadmap import Roadmap

    Roadmap.bake(World(*box((0, 0, 0), (1, 1, 1))))
