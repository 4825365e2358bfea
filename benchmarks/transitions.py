"""Planning time and route cost beside OMPL, on each case's 40 transitions.

OMPL runs RRTConnect and then its default simplification, with our clearance kernel as its validity check, called every
camera radius along an edge. It gets the level's box with 4 m of sky and 1 m round it, cut down to 10 m beyond the
transitions so that the town's 2 km plane does not hold it back, and 0.25 s for each try. Its set-up is not timed.
`dg.plan` is timed whole, refinement and smoothing included. The two take turns, and each runs every transition 3 times.
Cost is length with each metre that cannot see the focus counted 20 times, over that of a 0.2 m voxel search.
"""

import sys

import numpy as np
from cases import cases, print_table, timed
from ompl import base, geometric, util

import dollygrip as dg
from dollygrip.geometry.clearance import clearance

RADIUS, REPEATS, PATIENCE_S = 0.2, 3, 0.25


class Ompl:
    def __init__(self, world, points):
        low, high = world.bounds + np.array([[-1, -1, 0], [1, 1, 4]])
        self.space, bounds, solids = base.RealVectorStateSpace(3), base.RealVectorBounds(3), world.solids
        for axis in range(3):
            bounds.setLow(axis, max(low[axis], points[:, axis].min() - 10))
            bounds.setHigh(axis, min(high[axis], points[:, axis].max() + 10))
        self.space.setBounds(bounds)
        self.setup = geometric.SimpleSetup(self.space)
        self.setup.setStateValidityChecker(lambda at: clearance(solids, (at[0], at[1], at[2]), RADIUS) >= RADIUS)
        information = self.setup.getSpaceInformation()
        information.setStateValidityCheckingResolution(RADIUS / self.space.getMaximumExtent())
        self.setup.setPlanner(geometric.RRTConnect(information))
        self.setup.setup()

    def plan(self, start, end):
        """The points, or None; and the seconds."""
        states = self.space.allocState(), self.space.allocState()
        for state, point in zip(states, (start, end), strict=True):
            state[0], state[1], state[2] = point
        self.setup.clear()
        self.setup.setStartAndGoalStates(*states)
        seconds = timed(self.setup.solve, PATIENCE_S)[1]
        if not self.setup.haveExactSolutionPath():
            return None, seconds
        seconds += timed(self.setup.simplifySolution)[1]
        return np.array([[at[0], at[1], at[2]] for at in self.setup.getSolutionPath().getStates()]), seconds


def cost(world, points, focus):
    alongs = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]
    samples = np.column_stack([np.interp(np.arange(0.01, alongs[-1], 0.02), alongs, axis) for axis in points.T])
    return alongs[-1] * (1 + 19 * world.blocked(samples, focus).mean())


def compare(case):
    roadmap, transitions = case.roadmap, case.transitions()
    references = np.loadtxt(case.folder / "transitions.csv", delimiter=",", skiprows=1)[:, 9:11] @ (1, 19)
    peer, ours, theirs = Ompl(roadmap.world, transitions.reshape(-1, 3)), [], []
    for _ in range(REPEATS):
        for (start, end, focus), reference in zip(transitions, references, strict=True):
            route, seconds = timed(dg.plan, roadmap, start, end, focus=focus)
            ours.append((seconds, route.points, focus, reference))
        for (start, end, focus), reference in zip(transitions, references, strict=True):
            points, seconds = peer.plan(start, end)
            theirs.append((seconds, points, focus, reference))

    def figures(runs):
        solved = [(cost(roadmap.world, *run[1:3]), run[3]) for run in runs if run[1] is not None]
        return *1e3 * np.percentile([run[0] for run in runs], [50, 95]), np.divide(*np.sum(solved, axis=0))

    (median, p95, ratio), (peer_median, peer_p95, peer_ratio) = figures(ours), figures(theirs)
    return {
        "case": case.name,
        "median ms": median,
        "OMPL median ms": peer_median,
        "times quicker": peer_median / median,
        "p95 ms": p95,
        "OMPL p95 ms": peer_p95,
        "cost": ratio,
        "OMPL cost": peer_ratio,
        "OMPL unsolved": sum(run[1] is None for run in theirs),
    }


if __name__ == "__main__":
    util.setLogLevel(util.LOG_ERROR)
    util.RNG.setSeed(1)
    dg.warm_up()
    print_table(map(compare, cases(sys.argv[1:])))
