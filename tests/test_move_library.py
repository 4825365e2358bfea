from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import dollygrip as dg
from dollygrip.model import store
from dollygrip.moves.library import add_moves, load_moves
from dollygrip.moves.starter import starter_moves

MOVES = starter_moves()


@pytest.fixture
def library(tmp_path):
    add_moves(tmp_path / "mine.moves", MOVES[:3])
    return tmp_path / "mine.moves"


def test_moves_come_back_as_they_went_in(library):
    add_moves(library, MOVES[-2:])
    for old, new in zip(MOVES[:3] + MOVES[-2:], load_moves(library), strict=True):
        assert (old.name, old.kind, old.contexts, old.source) == (new.name, new.kind, new.contexts, new.source)
        assert np.array_equal(old.keys, new.keys) and np.array_equal(old.times, new.times)


def test_a_name_in_use_is_replaced_only_on_request(library):
    namesake = MOVES[-1].mirrored(MOVES[0].name.upper())
    with pytest.raises(dg.BadInput, match="already"):
        add_moves(library, [namesake])
    assert [move.kind for move in add_moves(library, [namesake], replace=True)].count("two-subject") == 1
    assert len(load_moves(library)) == 3


def test_a_failed_write_leaves_the_library_as_it_was(library, monkeypatch):
    def full_disk(file, **_):
        file.write(b"PK half")
        raise OSError(28, "No space left on device")

    before = library.read_bytes()
    monkeypatch.setattr(np, "savez", full_disk)
    with pytest.raises(dg.BadInput, match="No space left"):
        add_moves(library, MOVES[3:5])
    assert library.read_bytes() == before
    assert [path for path in library.parent.iterdir() if path.suffix != ".lock"] == [library]


def test_writers_at_once_lose_no_move(library):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda move: add_moves(library, [move]), MOVES[3:11]))
    assert len(load_moves(library)) == 11


def test_a_file_that_is_no_library_is_never_written_over(tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(dg.BadInput, match="not a dollygrip move-library"):
        add_moves(path, MOVES[:1])
    assert path.read_text() == "mine"


def test_later_versions_and_damaged_contents_are_refused(library):
    stored = store.load(library, "move-library", 1)
    store.save(library, "move-library", stored._replace(version=2))
    with pytest.raises(dg.BadInput, match="version 2"):
        load_moves(library)
    store.save(library, "move-library", stored._replace(arrays={**stored.arrays, "keys": stored.arrays["keys"][:9]}))
    with pytest.raises(dg.BadInput, match="damaged"):
        load_moves(library)
