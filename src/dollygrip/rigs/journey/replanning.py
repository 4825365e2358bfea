"""Plans routes a slice a frame (Oskam, 7.1), so that no frame waits for a whole search."""

from concurrent.futures import Future

from dollygrip.geometry.threads import pool
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.errors import BadInput, NoRoute
from dollygrip.planning.transition import Planning
from dollygrip.roadmap.roadmap import Roadmap


class Replanner:
    """What one frame's slice finds is taken up in the next frame, so a second core changes nothing but the time."""

    def __init__(self, roadmap: Roadmap, budget: int, threaded: bool) -> None:
        self._roadmap, self._budget, self._threaded = roadmap, budget, threaded
        self._planning: Planning | None = None
        self._slice: Future[Floats | NoRoute | None] | Floats | NoRoute | None = None

    @property
    def busy(self) -> bool:
        return self._planning is not None or self._slice is not None

    def start(self, start: Vec, end: Vec, focus: Vec, waypoints: list[Vec]) -> None:
        """Begins a search, among the movers as they now are."""
        try:
            self._planning = Planning(self._roadmap, start, end, focus=focus, waypoints=waypoints, nogil=self._threaded)
        except (NoRoute, BadInput) as refusal:
            self._slice = NoRoute(str(refusal))
        else:
            self._work(self._planning)

    def collect(self) -> Floats | NoRoute | None:
        """Once a frame: the route's points, or why there are none, or None while the search goes on."""
        found = self._slice.result() if isinstance(self._slice, Future) else self._slice
        self._slice = None
        if found is not None:
            self._planning = None
        elif self._planning is not None:
            self._work(self._planning)
        return found

    def cancel(self) -> None:
        if isinstance(self._slice, Future):
            self._slice.result()
        self._planning = self._slice = None

    def _work(self, planning: Planning) -> None:
        self._slice = pool().submit(self._advance, planning) if self._threaded else self._advance(planning)

    def _advance(self, planning: Planning) -> Floats | NoRoute | None:
        try:
            route = planning.advance(self._budget)
        except NoRoute as refusal:
            return refusal
        return None if route is None else route.points
