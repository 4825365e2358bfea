"""A set-up: one way to film a goal, which the director weighs against the others."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from operator import attrgetter

from dollygrip.framing.composition import Relation
from dollygrip.framing.constraints import Constraint
from dollygrip.model.arrays import positive
from dollygrip.model.errors import BadInput
from dollygrip.rigs.rig import Rig


@dataclass(frozen=True, eq=False)
class Setup:
    name: str
    """Reported to the host. A shot carries on into a new goal that has a set-up of the same name and subjects."""
    shot: Sequence[Constraint] | Rig | str
    """Constraints to solve and hold; a rig; or the name of a subject to follow."""
    _: KW_ONLY
    preference: float = 1.0
    """Multiplies the shot's quality when set-ups are compared."""
    opens: bool = False
    """Whether it comes first when its goal takes the screen, whatever its preference."""
    subjects: tuple[str, ...] = ()
    """Those that must be in view. By default, those that the constraints or the rig are about."""
    needs: frozenset[str] = field(init=False)
    """Everyone who must be there for it to be shot."""

    def __post_init__(self) -> None:
        positive("preference", self.preference)
        shot, others = self.shot, []
        if isinstance(shot, str):
            named = [shot]
        elif isinstance(shot, Rig):
            others = [] if shot.subject is None else [shot.subject]
            named = [name for name in others if name not in shot.rides]
        elif isinstance(shot, Sequence) and shot and all(isinstance(each, Constraint) for each in shot):
            constraints = [each for each in shot if isinstance(each, Constraint)]
            named = [each.subject for each in sorted(constraints, key=attrgetter("strength"), reverse=True)]
            others = [each.other for each in shot if isinstance(each, Relation)]
        else:
            raise BadInput(f'the shot of set-up "{self.name}" must be constraints, a rig or a name, not {shot!r}')
        object.__setattr__(self, "subjects", tuple(self.subjects or dict.fromkeys(named)))
        object.__setattr__(self, "needs", frozenset([*self.subjects, *named, *others]))

    @property
    def key(self) -> Hashable:
        """Equal for set-ups that are the same shot."""
        if isinstance(self.shot, Rig | str):
            return self.shot
        return self.name, self.subjects, tuple(map(str, self.shot))


type Shots = Setup | Rig | str | Iterable[Setup] | Iterable[Constraint]


def as_setups(name: str, shots: Shots) -> list[Setup]:
    """What a host may post as a goal, as set-ups."""
    items = [shots] if isinstance(shots, str) or not isinstance(shots, Iterable) else list(shots)
    if items and all(isinstance(each, Constraint) for each in items):
        return [Setup(name, items)]  # type: ignore[arg-type]
    if not items or not all(isinstance(each, Setup | Rig | str) for each in items):
        raise BadInput(
            f'goal "{name}" must be an idiom, set-ups, constraints, a rig or the name of a subject to follow'
        )
    return [each if isinstance(each, Setup) else Setup(name, each) for each in items]  # type: ignore[arg-type]
