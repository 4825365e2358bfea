"""The stock ways to film common situations. Each is a list of set-ups, to post as a goal or to add to."""

import itertools
from collections.abc import Sequence

from dollygrip.directing.setups import Setup
from dollygrip.framing.composition import LeadRoom, OverShoulder, Size
from dollygrip.framing.constraints import Constraint, Include, Vantage
from dollygrip.framing.presenting import overview_of
from dollygrip.model.errors import BadInput

LAST_RESORT = 0.2
"""The preference for simply following someone, when the level leaves no room for anything better."""

MOST_PAIRED = 4
"""In a larger cast, only the first few get two-shots with one another."""

_EYE_LEVEL, _RAISED = (-8.0, 3.0, 20.0), (0.0, 18.0, 45.0)


def dialogue(first: str, second: str, *, speaker: str | None = None) -> list[Setup]:
    """A two-shot, then over-the-shoulder shots and singles that favour the speaker. Post it again as they change."""
    _distinct("dialogue", (first, second))
    if speaker not in (None, first, second):
        raise BadInput(f'the speaker must be "{first}" or "{second}", not "{speaker}"')
    both = [Include(name, (0.4, 0.65, 1.0)) for name in (first, second)]
    setups = [Setup("two-shot", both, preference=0.7 if speaker else 1.0, opens=True)]
    for name, other in ((first, second), (second, first)):
        favour = 0.9 if speaker is None else 1.0 if name == speaker else 0.35
        over = [OverShoulder(name, other, relax=False), Size(name, "medium")]
        setups += [
            Setup("over the shoulder", over, preference=favour),
            *(Setup("single", _single(name, side), preference=0.92 * favour) for side in (1.0, -1.0)),
            Setup("follow", name, preference=LAST_RESORT * favour),
        ]
    return setups


def chase(pursuer: str, quarry: str) -> list[Setup]:
    """Both at once, from behind the pursuer, ahead of the quarry or alongside; or each in turn when they are apart."""
    _distinct("chase", (pursuer, quarry))

    def both(near: str, far: str, bearing: tuple[float, float, float]) -> list[Constraint]:
        return [Vantage(near, bearing, _RAISED, relax=False, strength=2.0), Include(near, 1.0), Include(far, 1.0)]

    return [
        Setup("behind the pursuer", both(pursuer, quarry, (120.0, 150.0, 240.0))),
        Setup("ahead of the quarry", both(quarry, pursuer, (-60.0, 30.0, 60.0)), preference=0.95),
        Setup("alongside", both(quarry, pursuer, (60.0, 100.0, 130.0)), preference=0.85),
        Setup("alongside", both(quarry, pursuer, (-130.0, -100.0, -60.0)), preference=0.85),
        Setup("follow", quarry, preference=0.6),
        Setup("follow", pursuer, preference=0.5),
    ]


def establishing(first: str, *others: str) -> list[Setup]:
    """As wide and high a view of the place as there is room for, with the subjects in it."""
    _distinct("establishing shot", (first, *others))
    whole = [Include(name, 1.0) for name in (first, *others)]
    high = Vantage(first, (-180.0, 30.0, 180.0), (0.0, 22.0, 45.0), strength=0.3)
    return [
        Setup("establishing", [*whole, high, Size(first, "extreme long")], opens=True),
        Setup("follow", first, preference=LAST_RESORT / 3),
    ]


def group(*names: str) -> list[Setup]:
    """Everyone in one shot; or, while no one camera can see them all, each in turn."""
    _distinct("group", names)
    everyone = Setup("group", [Include(name, 1.0) for name in names], opens=True)
    return [everyone, *(Setup("follow", name, preference=LAST_RESORT) for name in names)]


def coverage(*names: str) -> list[Setup]:
    """For when nothing is known of the action: everyone gets a turn, together with whoever they are near."""
    _distinct("coverage", names)
    setups = [Setup("follow", name, preference=0.8) for name in names]
    if len(names) > 2:
        setups.append(Setup("overview", overview_of(names)))
    for pair in itertools.combinations(names[:MOST_PAIRED], 2):
        setups.append(Setup("two-shot", [Include(name, (0.5, 1.0, 1.0)) for name in pair]))
    return setups


def _single(name: str, side: float) -> list[Constraint]:
    """One subject at eye level, three-quarters on from its left (1) or its right (-1), with room to look into."""
    bearings = sorted(side * each for each in (15.0, 30.0, 65.0))
    return [Size(name, "medium close-up"), Vantage(name, bearings, _EYE_LEVEL, relax=False), LeadRoom(name, 0.62)]


def _distinct(idiom: str, names: Sequence[str]) -> None:
    if not names or not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise BadInput(f"a {idiom} needs the names of different subjects, not {', '.join(map(repr, names)) or 'none'}")
