"""The rig that plays moves."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import distance
from dollygrip.model.arrays import Floats, Quat, Vec
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.model.motion import Motion
from dollygrip.moves.cues import Cue, camera_at
from dollygrip.moves.graph import MoveGraph
from dollygrip.moves.move import Move, as_contexts
from dollygrip.moves.seam import Seam
from dollygrip.moves.settings import Settings
from dollygrip.moves.setups import Picture, Reel, rotation_of
from dollygrip.moves.starter import starter_moves
from dollygrip.moves.supervisor import Supervisor
from dollygrip.rigs.follow import Follow
from dollygrip.rigs.rig import Rig, Subjects, subject_named
from dollygrip.roadmap.roadmap import Roadmap


class MovePlayer(Rig):
    """Films one or two subjects with a library of moves, by default the starter moves.

    It goes on to another move when the context changes, the move ends or the view is about to fail, and follows the
    first subject when no move fits.

    - `keep_lens` shoots every move on `lens`, from as far off as keeps the subjects' size.
    - `thickness` is how many metres a move may be bent aside, for a subject of human height.
    - `visibility` is the least share of the next two seconds for which the subjects must be in view.
    - `longest_occlusion_s` is how long they may be hidden at a stretch.
    - `future` holds the subjects' motions if the take is known, and the first `update` is at their start.
    """

    tethered = True

    def __init__(
        self,
        roadmap: Roadmap,
        subjects: str | Sequence[str],
        *,
        moves: Iterable[Move] | MoveGraph | None = None,
        contexts: Iterable[str] = (),
        lens: Lens | None = None,
        keep_lens: bool = False,
        thickness: float = 1.0,
        visibility: float = 0.7,
        longest_occlusion_s: float = 0.0,
        future: Mapping[str, Motion] | None = None,
        seed: int = 0,
        max_acceleration: float | None = None,
    ) -> None:
        super().__init__(roadmap, lens=lens, max_acceleration=max_acceleration)
        if not isinstance(moves, MoveGraph):
            moves = MoveGraph(starter_moves() if moves is None else moves, aspect=self.lens.aspect)
        self.graph = moves
        self._picture = Picture(float(self.lens.aspect), self.lens.half_height if keep_lens else 0.0, True)
        settings = Settings(thickness, visibility, longest_occlusion_s, seed)
        self._supervisor = Supervisor(roadmap, self.graph, self._picture, settings, future or {})
        self._seam = Seam()
        self._follow = Follow(roadmap, "", lens=self.lens, max_acceleration=max_acceleration)
        self._target: Vec | None = None
        self._wish: Vec = (0.0, 0.0, 0.0)
        self._played_s = self._followed_s = 0.0
        self.set_context(subjects, contexts)

    def set_context(self, subjects: str | Sequence[str], contexts: Iterable[str] = ()) -> None:
        """Says whom to film from now on, and with which moves. The change waits for a cut or glide that is allowed."""
        names = (subjects,) if isinstance(subjects, str) else tuple(subjects)
        if len(names) not in (1, 2) or len(set(names)) < len(names):
            raise BadInput(f"moves are of one subject or of two different ones, not {list(names)}")
        self._supervisor.want(names, as_contexts(contexts))
        self.subject = names[0]

    @property
    def move(self) -> Move | None:
        """The move on screen, or None while the camera is following instead."""
        cue = self._supervisor.cue
        return None if cue is None else self.graph.moves[cue.move]

    @property
    def fallback_share(self) -> float:
        """The share of the time so far for which no move fitted."""
        return self._followed_s / (self._played_s + self._followed_s or 1.0)

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        supervisor = self._supervisor
        for name in supervisor.wanted:
            subject_named(subjects, name)
        opening = supervisor.camera is None
        change = supervisor.advance(dt, subjects)
        reason = change.cut_reason if change and not opening else ""
        if change:
            self._hand_over(cuts=bool(change.cut_reason))
        self.aims_itself = supervisor.cue is None
        if supervisor.cue is not None:
            self._played_s += dt
            now = supervisor.outlook.now
            eye, self._target, rotation, optics = _frame(self.graph.reel, self._picture, supervisor.cue, now)
        else:
            self._followed_s += dt
            wish = self._follow.propose(dt, subjects)
            eye, rotation = tuple(wish.position.tolist()), tuple(wish.rotation_xyzw.tolist())
            optics = float(wish.lens.fov_y_deg), float(wish.lens.focus_distance), float(wish.lens.f_stop)
            self._target = self._follow.focus(subjects)
        rotation, (fov_y_deg, focus, f_stop) = self._seam.eased(dt, rotation, optics)
        near, aspect = self.lens.near, self.lens.aspect
        lens = Lens(fov_y_deg=fov_y_deg, aspect=aspect, near=near, focus_distance=focus, f_stop=f_stop)
        self._wish = eye
        return Camera(np.array(eye), np.array(rotation), lens, cut_reason=reason, subjects=supervisor.outlook.names)

    def adopt(self, camera: Camera, velocity: Vec) -> None:
        self._supervisor.adopt(camera, velocity, math.dist(self._wish, camera.position.tolist()))
        if self._supervisor.cue is None:
            self._follow.adopt(camera, velocity)

    def focus(self, subjects: Subjects) -> Vec | None:
        return self._target

    def teleport(self) -> None:
        super().teleport()
        self._supervisor.forget()

    def reset(self) -> None:
        super().reset()
        self._supervisor.rewind()
        self._played_s = self._followed_s = 0.0

    def _hand_over(self, *, cuts: bool) -> None:
        supervisor = self._supervisor
        self._seam.start(cuts=cuts)
        if supervisor.cue is None:
            self._follow.subject = supervisor.outlook.names[0]
            if cuts or supervisor.camera is None:
                self._follow.teleport()
            else:
                self._follow.take_over(supervisor.camera, supervisor.velocity)


@kernel
def _frame(reel: Reel, picture: Picture, cue: Cue, now: Floats) -> tuple[Vec, Vec, Quat, Vec]:
    """The eye, what it looks at, its rotation, and its field of view, focus distance and f-stop."""
    setup = camera_at(reel, picture, cue, now[0])
    fov_y_deg = 2.0 * math.degrees(math.atan(setup.half_height))
    optics = fov_y_deg, max(setup.focus * distance(setup.eye, setup.target), 1e-6), setup.f_stop
    return setup.eye, setup.target, rotation_of(setup), optics
