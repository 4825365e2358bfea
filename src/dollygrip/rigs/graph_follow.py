"""The follow camera of Li and Cheng, "Real-Time Camera Planning for Navigation in Virtual Environments" (2008)."""

from typing import Any

import numpy as np

from dollygrip.framing.preferences import SPOILED_COST, Wishes
from dollygrip.model.arrays import Floats, positive
from dollygrip.model.errors import BadInput
from dollygrip.planning.follow.costs import Stage
from dollygrip.planning.follow.frame import Frame, Outcome
from dollygrip.planning.follow.graph import NODES, PREDICTION_STEP_S, Graph, new_graph
from dollygrip.planning.follow.graph_frame import graph_frame
from dollygrip.planning.prediction import new_futures
from dollygrip.planning.watch import Watch
from dollygrip.rigs.follow import Follow
from dollygrip.roadmap.roadmap import Roadmap

LONGEST_PREDICTION_S = 10.0


class GraphFollow(Follow):
    """Makes for the best of many places that are fixed round the subject. `Follow` is smoother and loses it less.

    It looks `prediction_s` ahead, and checks `budget` places on each frame. Other keywords are those of `Follow`.
    """

    _least_cut_cost = 0.4 * SPOILED_COST

    def __init__(
        self, roadmap: Roadmap, subject: str, *, prediction_s: float = 1.0, budget: int = 60, **settings: Any
    ) -> None:
        if not 0.0 <= prediction_s <= LONGEST_PREDICTION_S:
            raise BadInput(f"prediction_s must be from 0 to {LONGEST_PREDICTION_S:g}, not {prediction_s}")
        self._steps, self._budget = round(prediction_s / PREDICTION_STEP_S), int(min(positive("budget", budget), NODES))
        self._graph: tuple[Wishes, Graph] | None = None
        super().__init__(roadmap, subject, **settings)
        self._futures = new_futures(self._steps, 1)

    def _moments(self) -> Floats:
        return np.linspace(0.0, self._steps * PREDICTION_STEP_S, self._steps + 1)

    def _operate(self, stage: Stage, watch: Watch, frame: Frame) -> Outcome:
        if self._graph is None or not np.allclose(self._graph[0], stage.wishes, rtol=0.02, atol=0.0):
            self._graph = stage.wishes, new_graph(stage.wishes)
        return graph_frame(stage, self._operator, watch, frame, self._graph[1], self._budget)
