"""Where a tour goes: the chain of viewpoints that shows the most in the time, found by a beam search.

Each chain in the beam carries the set of patches that it has shown. A long tour is planned a stretch at a time, and
what an earlier stretch showed is worth little until it has been forgotten.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import dot, flat, row, sub, unit, vec
from dollygrip.model.arrays import Floats, Ints
from dollygrip.planning.tours.pacing import TURN_RATE
from dollygrip.planning.tours.venue import Venue
from dollygrip.planning.tours.viewpoints import Views
from dollygrip.planning.tours.ways import Search

BEAM, STRETCH_S = 48, 80.0

FORGETTING_S, STALE_WORTH = 300.0, 0.15
"""What has been seen wins back half of this share of its worth in that time, so a long tour goes round again."""

WHIM = 0.15
"""The seed makes each viewpoint up to this much more or less tempting."""

ABOUT_TURN_S = 4.0
"""Turning back looks like dithering, so it is charged this much more than the time that it takes."""

AHEAD_S, ABEAM_S = 3.0, 7.0
"""About how long a patch must be in sight before it comes into the picture, by which way it lies."""

_MOST_BITS, _LINKS_AT_ONCE = 1 << 15, 128
_LINK = np.dtype(
    [
        ("view", "i8"),
        ("past", "i8"),
        ("time_s", "f8"),
        ("fuss_s", "f8"),
        ("gain", "f8"),
        ("takes_s", "f8"),
        ("way", "f8", (3,)),
    ]
)
"""The last link of a chain: where it leads, the kept link before it, the totals so far, and its own time and way."""


type _Links = NDArray[Any]


class Stop(NamedTuple):
    """A viewpoint that the tour must come to."""

    view: int
    metres_to: Floats
    """From every viewpoint."""
    stay_s: float


class Planner:
    def __init__(self, venue: Venue, pace: float, chance: np.random.Generator) -> None:
        self._viewpoints, self._patches, self._pace = venue.viewpoints, venue.patches, pace
        self.search = Search(venue.viewpoints.network)
        self._whims = venue.charms * chance.uniform(1 - WHIM, 1 + WHIM, len(venue.viewpoints.eyes))
        self._words = min(_MOST_BITS, 1 << max(len(venue.patches.worths), 64).bit_length()) // 64
        links = venue.viewpoints.network.costs
        self._beat_s = max(0.8 * float(links.mean()) / pace, 0.5) if len(links) else 1.0

    def itinerary(self, firsts: Ints, seconds: float, stops: Sequence[Stop], ends_at_stop: bool) -> list[list[int]]:
        """The viewpoints from the best of the `firsts` to each stop in turn, and on. Spare time is shared evenly."""
        self._seen_at, self._clock_s = np.zeros(len(self._patches.worths)), 1.0
        self._heads = np.zeros(len(firsts), _LINK)
        self._heads["view"] = firsts
        froms = [int(firsts[0]), *(stop.view for stop in stops)]
        needs_s = [stop.metres_to[view] / self._pace + stop.stay_s for view, stop in zip(froms, stops, strict=False)]
        legs = []
        for index, stop in enumerate(stops):
            spare_s = (seconds - sum(needs_s[index:])) / (len(stops) - index + (not ends_at_stop))
            leg, took_s = self._leg(needs_s[index] - stop.stay_s + spare_s, stop)
            legs.append(leg + self.search.way(leg[-1], stop.view))
            seconds -= took_s + stop.metres_to[leg[-1]] / self._pace + stop.stay_s
            self._heads["view"] = stop.view
        return legs if ends_at_stop else [*legs, self._leg(seconds, None)[0]]

    def _leg(self, seconds: float, stop: Stop | None) -> tuple[list[int], float]:
        views, took_s = list[int](), 0.0
        while True:
            left_s = seconds - took_s
            chain = self._best_chain(left_s / max(math.ceil(left_s / STRETCH_S), 1), left_s, stop)
            views[-1:] = chain["view"].tolist()
            took_s += chain["time_s"][-1]
            self._clock_s += chain["time_s"][-1]
            self._heads = np.zeros(1, _LINK)
            self._heads["view"], self._heads["way"] = chain["view"][-1], chain["way"][-1]
            if len(chain) == 1 or left_s <= STRETCH_S:
                return views, took_s

    def _best_chain(self, seconds: float, deadline_s: float, stop: Stop | None) -> _Links:
        """From any of the heads. Chains go on a beat at a time, and of those that meet, only the best goes further."""
        beats = math.ceil(max(seconds, 0.0) / self._beat_s) + 1
        kept, count = np.zeros(len(self._heads) + BEAM * beats, _LINK), len(self._heads)
        shown, kept[:count] = np.zeros((len(kept), self._words), np.int64), self._heads
        waiting, rate = self._onward(kept, np.arange(count), shown, deadline_s, stop), 0.0
        for beat in range(1, beats + 1):
            due = waiting["time_s"] <= beat * self._beat_s
            if due.any():
                come, waiting = waiting[due], waiting[~due]
                rate = come["gain"].max() / (beat * self._beat_s) + 1e-9
                ranked = np.argsort(rate * (come["time_s"] + come["fuss_s"]) - come["gain"], kind="stable")
                ranked = ranked[np.sort(np.unique(come["view"][ranked], return_index=True)[1])[:BEAM]]
                new = np.arange(count, count + len(ranked))
                kept[new], count = come[ranked], count + len(new)
                shown[new] = shown[kept["past"][new]]
                self._gains(kept[new], shown, new, True)
                waiting = np.concatenate([waiting, self._onward(kept, new, shown, deadline_s, stop)])
        links = kept[:count]
        short_s = seconds - links["time_s"] - (stop.metres_to[links["view"]] / self._pace if stop else 0.0)
        late_s = (links["time_s"] - seconds).clip(0)
        order = [int((links["gain"] - rate * (links["fuss_s"] + late_s + short_s.clip(0))).argmax())]
        while order[-1] >= len(self._heads):
            order.append(int(links["past"][order[-1]]))
        self._note(links[order[::-1]])
        return links[order[::-1]]

    def _onward(self, kept: _Links, pasts: Ints, shown: Ints, deadline_s: float, stop: Stop | None) -> _Links:
        """Each way on from those kept links that leaves time to reach the stop."""
        network, eyes, froms = self._viewpoints.network, self._viewpoints.eyes, kept["view"][pasts]
        counts = network.firsts[froms + 1] - network.firsts[froms]
        edges = np.repeat(network.firsts[froms] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        links = kept[np.repeat(pasts, counts)]
        spans = eyes[network.neighbours[edges]] - eyes[links["view"]]
        ways = spans / np.linalg.norm(spans, axis=1, keepdims=True).clip(1e-12)
        turns = np.arccos((ways * links["way"]).sum(axis=1).clip(-1, 1)) * links["way"].any(axis=1)
        walks_s = network.costs[edges] / self._pace * (1.0 + ways[:, 2] ** 2)
        links["takes_s"] = walks_s + (turns / TURN_RATE - 0.6 * walks_s).clip(0)
        links["time_s"] += links["takes_s"]
        links["fuss_s"] += ABOUT_TURN_S * (turns / math.pi) ** 2
        links["view"], links["past"], links["way"] = network.neighbours[edges], np.repeat(pasts, counts), ways
        if stop:
            links = links[links["time_s"] + stop.metres_to[links["view"]] / self._pace <= deadline_s]
        links["gain"] += self._whims[links["view"]] * self._gains(links, shown, links["past"].copy(), False)
        return links

    def _gains(self, links: _Links, shown: Ints, rows: Ints, mark: bool, note: bool = False) -> Floats:
        gains, views = np.zeros(len(links)), self._viewpoints.views(links["view"])
        patches = self._patches.points, self._patches.worths, self._seen_at
        chunk = len(links) + 1 if note else _LINKS_AT_ONCE  # Notes must be taken in order.
        in_chunks(
            _gains, len(links), views, *patches, links, shown, rows, self._clock_s, mark, note, gains, chunk=chunk
        )
        return gains

    def _note(self, chain: _Links) -> None:
        self._gains(chain[1:], np.zeros((1, self._words), np.int64), np.zeros(len(chain), np.int64), False, True)


@kernel(nogil=True)
def _gains(
    first: int,
    stop: int,
    views: Views,
    points: Floats,
    worths: Floats,
    seen_at: Floats,
    links: _Links,
    shown: Ints,
    rows: Ints,
    clock_s: float,
    mark: bool,
    note: bool,
    gains: Floats,
) -> None:
    """What each link would show that its row of `shown` lacks. It may `mark` that there, or `note` it in `seen_at`.

    Whether a patch in sight comes into the picture is drawn by lot, from the time and the way that it lies.
    """
    last_bit = 64 * shown.shape[1] - 1
    for index in range(first, stop):
        link, bits, gain = links[index], shown[rows[index]], 0.0
        eye, way = row(views.eyes, link.view), unit(flat(vec(link.way)))
        ahead, abeam = 1.0 - math.exp(-link.takes_s / AHEAD_S), 1.0 - math.exp(-link.takes_s / ABEAM_S)
        for slot in range(views.spans[link.view, 0], views.spans[link.view, 1]):
            patch = views.patches[slot] + 0
            word, bit = (patch & last_bit) >> 6, 1 << (patch & 63)
            if bits[word] & bit:
                continue
            span = sub(row(points, patch), eye)
            along, level = dot(span, way), dot(flat(span), span)
            chance = ahead if along * abs(along) > 0.3 * level else abeam * (along * abs(along) > -0.1 * level)
            lot = ((patch * 49471 + link.view * 37345) & 0xFFFF) / 65536.0
            if lot < chance and span[2] * span[2] < 0.35 * level:
                age_s = clock_s - seen_at[patch]
                gain += worths[patch] * (STALE_WORTH * age_s / (age_s + FORGETTING_S) + 0.01 if seen_at[patch] else 1.0)
                if mark:
                    bits[word] |= bit
                if note:
                    seen_at[patch] = clock_s + link.time_s
        gains[index] = gain
