"""The options, and the step, by which `moves add` and `match-move` put a recording in a library."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from dollygrip.cli.console import note, say
from dollygrip.cli.outputs import check_places
from dollygrip.model.errors import BadInput

if TYPE_CHECKING:
    from dollygrip.model.motion import Motion
    from dollygrip.model.track import Track

Start = Annotated[float, Option(metavar="S", min=0, help="Use it from this many seconds in.")]
End = Annotated[float | None, Option(metavar="S", min=0, help="Use it up to this many seconds in.")]


@dataclass
class MoveOptions:
    name: Annotated[str | None, Option(metavar="TEXT", help="The move's name.  [default: the file's]")] = None
    context: Annotated[list[str] | None, Option(metavar="WORD", help="What it suits, such as walking.")] = None
    mirror: Annotated[bool, Option("--mirror", help="Also add it as seen from the subjects' other side.")] = False
    replace: Annotated[bool, Option("--replace", help="Replace a move of the same name.")] = False

    def check(self, library: Path, source: Path) -> None:
        """Refuses now what could not be added later."""
        from dollygrip.moves.library import STARTER, check_names, load_moves
        from dollygrip.moves.move import as_contexts

        if str(library) == STARTER:
            raise BadInput(f'"{STARTER}" stands for the generated moves; give your library another name')
        check_places([library], [source])
        as_contexts(self.context or ())
        if library.exists():
            check_names(library, load_moves(library), [] if self.replace else [self._name(source)])

    def add(self, library: Path, source: Path, track: "Track", subjects: "Sequence[Motion]", **options: Any) -> None:
        from dollygrip.moves.library import add_moves
        from dollygrip.moves.takes import moves_in

        try:
            about = {"contexts": self.context or (), "source": source.name, **options}
            moves, too_short = moves_in(track, subjects, self._name(source), **about)
        except BadInput as error:
            raise BadInput(f"{source}: {error}") from error
        note(f"left out {too_short} stretches that are too short for a shot" if too_short else None, source)
        moves += [move.mirrored() for move in moves if self.mirror]
        held = add_moves(library, moves, replace=self.replace)
        for move in moves:
            say(f'added "{move.name}": {move.kind}, {move.seconds:.1f} s')
        say(f"wrote {library}, which holds {len(held)} moves" if held[1:] else f"wrote {library}")

    def _name(self, source: Path) -> str:
        return self.name or source.resolve().stem
