"""Camera work for a finished scene."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from dollygrip.directing.rehearsal import rehearse
from dollygrip.framing.rules import MIN_SHOT_S
from dollygrip.geometry.threads import Progress
from dollygrip.model.arrays import positive
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.lens import Lens
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track, frame_times
from dollygrip.planning.hindsight.pins import Pins, checked_pins
from dollygrip.planning.hindsight.shoot import shoot
from dollygrip.planning.hindsight.take import Wish
from dollygrip.roadmap.roadmap import Roadmap

if TYPE_CHECKING:
    from dollygrip.directing.editing.cues import Cue
    from dollygrip.moves.move import Move

STYLES = ("follow", "coverage", "moves")

STYLE_OF = {"pins": "follow", "pace_s": "coverage", "cues": "coverage", "moves": "moves", "contexts": "moves"}
FORESEEN = ("pins", "cues")

PACE_S, SLOWEST_PACE_S = 4.0, 60.0

LIVE_PACES = 1.5
"""The live director often cuts early, so it is allowed shots this many times the pace."""


def film(
    roadmap: Roadmap,
    motions: Mapping[str, Motion],
    *,
    fps: float = 60.0,
    live: bool = False,
    style: str | None = None,
    lens: Lens | None = None,
    zoom: bool | None = None,
    distance: float | None = None,
    pins: Pins | None = None,
    pace_s: float | None = None,
    cues: "Iterable[Cue]" = (),
    moves: "Iterable[Move] | None" = None,
    contexts: Iterable[str] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> Track:
    """Films `motions`, from the earliest start among them to the latest end.

    The style "follow" is one uncut shot of the first subject, `distance` away, through any `pins`. It is the default
    for one subject. "coverage", the default for several, is an edit whose shots last about `pace_s` and obey the
    `cues`; `zoom` lets it choose the field of view, and is on unless `lens` is given. "moves" replays `moves`, by
    default the starter library, that suit the `contexts`, in an order that the `seed` picks. With `live`, the camera is
    given the take a frame at a time, as in a game, and knows nothing of what comes next.
    """
    _check_cast(roadmap, motions)
    cues, name = list(cues), next(iter(motions))
    options = {"pins": pins, "pace_s": pace_s, "cues": cues, "moves": moves, "contexts": contexts}
    style = _chosen_style(style, len(motions), live, options)
    start, end = min(each.times[0] for each in motions.values()), max(each.times[-1] for each in motions.values())
    times, zoom, lens = frame_times(start, end, fps), lens is None if zoom is None else zoom, lens or Lens()
    wishes = {
        each: Wish() if distance is None else Wish(positive("distance", distance) / motion.scale)
        for each, motion in motions.items()
    }
    if distance is not None and (style == "moves" or (live and style == "coverage")):
        raise BadInput(f'the style "{style}" chooses its own distances{" when live" * live}; leave out distance')
    if pace_s is not None and not MIN_SHOT_S <= pace_s <= SLOWEST_PACE_S:
        raise BadInput(f"the pace must be from {MIN_SHOT_S:g} to {SLOWEST_PACE_S:g} seconds a shot, not {pace_s}")
    pace_s = pace_s or PACE_S

    # Each way of working is imported on use, since loading the others' kernels would only delay the start.
    if style == "moves":
        from dollygrip.moves.player import MovePlayer

        future, cast = None if live else motions, tuple(motions)[:2]
        player = MovePlayer(
            roadmap, cast, moves=moves, contexts=contexts, lens=lens, keep_lens=not zoom, future=future, seed=seed
        )
        return rehearse(player, roadmap.world, motions, times, progress)
    if live and style == "follow":
        from dollygrip.rigs.follow import Follow

        return rehearse(Follow(roadmap, name, distance=distance, lens=lens), roadmap.world, motions, times, progress)
    if live:
        from dollygrip.directing.director import Director

        director = Director(roadmap, lens=lens, zoom=zoom, max_shot_s=LIVE_PACES * pace_s)
        return rehearse(director, roadmap.world, motions, times, progress)
    if style == "follow":
        held = checked_pins(pins or {}, roadmap, motions, times)
        return shoot(roadmap, motions, name, times, wish=wishes[name], lens=lens, pins=held, progress=progress)

    from dollygrip.directing.editing.cues import checked_cues
    from dollygrip.directing.editing.editor import Brief, coverage

    brief = Brief(fps, lens, zoom, wishes, pace_s, checked_cues(cues, motions, times))
    return coverage(roadmap, motions, times, brief, progress)


def _check_cast(roadmap: Any, motions: Any) -> None:
    if not isinstance(roadmap, Roadmap):
        raise BadInput(f"film needs a Roadmap, not {type(roadmap).__name__}; make one with Roadmap.bake(world)")
    if not isinstance(motions, Mapping) or not motions:
        raise BadInput('film needs one or more motions by name, like {"hero": Motion(times, positions)}')
    for name, motion in motions.items():
        if not isinstance(motion, Motion):
            raise BadInput(f'subject "{name}" must be a Motion, not {type(motion).__name__}')


def _chosen_style(style: str | None, subjects: int, live: bool, options: Mapping[str, Any]) -> str:
    """The style asked for, or else the one that the options or the cast call for. It must use every option given."""
    given = [option for option, value in options.items() if value not in (None, [], {}, ())]
    if style is None:
        style = STYLE_OF[given[0]] if given else "follow" if subjects == 1 else "coverage"
    if style not in STYLES:
        raise BadInput(f'there is no style "{style}"; {suggestion(str(style), STYLES)}')
    for option in given:
        if STYLE_OF[option] != style:
            raise BadInput(f'{option} can be given only with the style "{STYLE_OF[option]}", not "{style}"')
        if live and option in FORESEEN:
            raise BadInput(f"{option} cannot be given for live filming, which knows nothing ahead")
    return style
