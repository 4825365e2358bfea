"""A file of moves. It is replaced whole or not at all, and one writer at a time changes it."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from dollygrip.model import store
from dollygrip.model.errors import BadInput
from dollygrip.model.store import PathLike
from dollygrip.moves.move import COLUMNS, Move
from dollygrip.moves.starter import starter_moves

KIND, VERSION = "move-library", 1
STARTER = "starter"


def load_moves(path: PathLike) -> list[Move]:
    stored = store.load(path, KIND, VERSION)
    try:
        entries, times, keys = stored.header["moves"], stored.arrays["times"], stored.arrays["keys"]
        ends = np.cumsum([entry["keys"] for entry in entries], dtype=np.int64)
        pieces = zip(entries, np.split(times, ends)[:-1], np.split(keys, ends)[:-1], strict=True)
        return [
            Move(entry["name"], entry["kind"], *piece, contexts=entry["contexts"], source=str(entry["source"]))
            for entry, *piece in pieces
        ]
    except (KeyError, TypeError, ValueError, IndexError, OverflowError) as error:
        raise BadInput(f"{path}: is a damaged move library ({error})") from error


def gather_moves(sources: Iterable[PathLike]) -> list[Move]:
    """The moves of several libraries. The word "starter", or no library at all, stands for the starter moves."""
    listed = list(sources) or [STARTER]
    return [move for each in listed for move in (starter_moves() if str(each) == STARTER else load_moves(each))]


def add_moves(path: PathLike, moves: Iterable[Move], *, replace: bool = False) -> list[Move]:
    """Adds to a library, or starts one, and gives all that it then holds. A name in use needs `replace`."""
    from filelock import FileLock

    new, target = list(moves), Path(path).resolve()
    names = Counter(move.name.casefold() for move in new)
    if twice := [name for name, count in names.items() if count > 1]:
        raise BadInput(f'two of the moves are called "{twice[0]}"')
    if not os.access(target.parent, os.W_OK):
        raise BadInput(f"{path}: cannot be written: its folder is missing or read-only")
    with FileLock(target.with_name(f".{target.name}.lock")):
        old = load_moves(path) if target.exists() else []
        check_names(path, old, [] if replace else names)
        held = [move for move in old if move.name.casefold() not in names] + new
        _save(target, held)
    return held


def check_names(path: PathLike, held: Iterable[Move], names: Iterable[str]) -> None:
    """Refuses names that the library has in use."""
    wanted = {name.casefold() for name in names}
    if taken := [move.name for move in held if move.name.casefold() in wanted]:
        raise BadInput(f'{path}: has a move called "{taken[0]}" already; give another name, or ask to replace it')


def _save(path: Path, moves: list[Move]) -> None:
    entries = [
        {"name": move.name, "kind": move.kind, "contexts": move.contexts, "source": move.source, "keys": len(move.keys)}
        for move in moves
    ]
    times = np.concatenate([np.empty(0), *(move.times for move in moves)])
    keys = np.concatenate([np.empty((0, COLUMNS)), *(move.keys for move in moves)])
    store.save(path, KIND, store.Stored(VERSION, {"moves": entries}, {"times": times, "keys": keys}))
