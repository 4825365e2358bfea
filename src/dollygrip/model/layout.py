"""Several cameras on one screen."""

from dataclasses import dataclass

from dollygrip.model.camera import Camera


@dataclass(frozen=True, slots=True)
class Viewport:
    """A camera's rectangle, in shares of the screen, from its top left corner."""

    camera: Camera
    left: float = 0.0
    top: float = 0.0
    width: float = 1.0
    height: float = 1.0


@dataclass(frozen=True, slots=True)
class Layout:
    """The main view, with insets drawn over it."""

    main: Camera
    insets: tuple[Viewport, ...] = ()
