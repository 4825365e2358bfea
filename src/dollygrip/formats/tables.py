"""Tables of numbers, as people and spreadsheets save them."""

import contextlib
import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import BadInput

SEPARATORS = ",;\t| "
MOST_LINES_ABOVE_HEADER = 200
SYNONYMS = {
    **dict.fromkeys(("time", "timestamp", "seconds", "sec", "secs"), "t"),
    **{f"{prefix}{axis}": axis for axis in "xyz" for prefix in ("p", "t", "pos", "position", "loc", "location")},
}
SECONDS_PER = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9, "min": 60.0}
METRES_PER = {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "mm": 0.001, "km": 1e3, "ft": 0.3048, "in": 0.0254}

_UNIT = re.compile(rf"(.+?)(?:\s*[(\[](.*)[)\]]|[_ ]({'|'.join(SECONDS_PER | METRES_PER)}))")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
"""Numbers with a mark between thousands, by their decimal mark."""
_REMARK = re.compile(r"\s*(```|#(?!N/A|[A-Z]+(/0)?[!?]|#*[,;\t]))")
"""A line that holds no data. A spreadsheet's #N/A or #REF! is a bad value, not a comment."""
_ACCOUNTING = re.compile(r"\((\d.*)\)|(\d.*)-")
_TIDY = str.maketrans({"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-"} | dict.fromkeys(" '\u2019\xa0\u202f"))


class Table(NamedTuple):
    columns: dict[str, Floats]
    units: dict[str, str]
    """As the header gives them: `ms` for "t (ms)"."""
    lines: Ints
    """Each row's line in the file."""

    def stacked(self, names: Sequence[str]) -> Floats:
        return np.column_stack([self.columns[name] for name in names])

    def unit(self, name: str, known: dict[str, float]) -> float | None:
        """The size of a column's unit, if the header states one."""
        if (unit := self.units.get(name)) and unit not in known:
            raise BadInput(f'column {name} is in "{unit}", which is not one of {", ".join(known)}')
        return known.get(unit or "")


def read_table(text: str, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """The named columns. A file with no header must hold just the required ones, in that order."""
    lines = text.splitlines()
    start, separator, header = _header(lines, required)
    names = [name for name, _ in header]
    units = {name: unit for name, unit in header if unit}
    below = [cell.lower().strip("()[]-") for cell in _cells("".join(lines[start : start + 1]), separator)]
    if start and below and all(cell in {"", "deg", *SECONDS_PER, *METRES_PER} for cell in below):  # A row of units.
        units |= {name: unit for name, unit in zip(names, below, strict=False) if unit}
        start += 1
    wanted = [name for name in (*required, *optional) if name in names]
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise BadInput(f'line {start}: two columns are called "{twice[0]}"')
    places = [names.index(name) for name in wanted]
    try:
        values, numbers = _plain(lines[start:], separator, len(names))[:, places], np.arange(start, len(lines)) + 1
    except ValueError:
        rows = dict(_rows(lines, start, separator, names, places))
        if not rows:
            raise BadInput("has a header and no rows") from None
        filled = [name in required or any(cells) for name, *cells in zip(wanted, *rows.values(), strict=True)]
        wanted = list(compress(wanted, filled))
        rows = {number: list(compress(row, filled)) for number, row in rows.items()}
        values, numbers = _numbers(rows, wanted), np.array(list(rows))
    return Table(dict(zip(wanted, values.T, strict=True)), units, numbers)


def rising_rows(times: Floats, values: Floats, lines: Ints) -> Ints:
    """The rows to keep, in order of time. A row that repeats another is dropped."""
    order = np.argsort(times, kind="stable")
    repeats = np.flatnonzero(np.diff(times[order]) == 0)
    if len(clashes := repeats[(values[order[repeats]] != values[order[repeats + 1]]).any(axis=1)]):
        first, second = order[clashes[0]], order[clashes[0] + 1]
        raise BadInput(f"lines {lines[first]} and {lines[second]} give different values for t = {times[first]:.10g}")
    order = np.delete(order, repeats + 1)
    steps = np.diff(times[np.sort(order)])
    if (steps < 0).any() and (steps > 0).any():
        row = np.sort(order)[np.argmax(steps < 0) + 1]
        raise BadInput(f"line {lines[row]}: t goes back to {times[row]:.10g}; sort the rows by time")
    return order


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip().replace("\t", " ") if separator == " " else line
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error as error:
        raise BadInput(f"is not a table: {error}") from error


def _column(heading: str) -> tuple[str, str]:
    """A heading's name and unit."""
    heading = heading.lower().strip("#\ufeff' ")
    match = _UNIT.fullmatch(heading)
    name, unit = (match[1], match[2] or match[3] or "") if match else (heading, "")
    return SYNONYMS.get(re.sub(r"[\W_]", "", name), re.sub(r"[\W_]+", "_", name)), unit.strip()


def _header(lines: list[str], required: Sequence[str]) -> tuple[int, str, list[tuple[str, str]]]:
    """The number of lines before the first row, the separator, and each column's name and unit."""
    nearest: list[str] = []
    for index, line in enumerate(lines[:MOST_LINES_ABOVE_HEADER]):
        for separator in SEPARATORS:
            cells = _cells(line.removeprefix("# "), separator)
            header = [_column(cell) for cell in cells]
            found = [name for name in required if name in dict(header)]
            if len(found) == len(required):
                return index + 1, separator, header
            nearest = max(nearest, found, key=len)
            if not _REMARK.match(line) and len(nearest) < 2 and len(cells) == len(required) and _mostly_numbers(cells):
                return index, separator, [(name, "") for name in required]
    missing = ", ".join(name for name in required if name not in nearest)
    cause = f"its header has no column {missing}" if len(nearest) > 1 else "has no header"
    raise BadInput(f"{cause}; it needs the columns {','.join(required)}")


def _mostly_numbers(cells: list[str]) -> bool:
    """Whether a line is a row of data, perhaps with a bad value in it, and not a title."""
    return sum(bool(re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", cell)) for cell in cells) > 0.7 * len(
        cells
    )


def _plain(lines: list[str], separator: str, width: int) -> Floats:
    """The quick way, for a file with nothing unusual in it."""
    if not lines or not lines[0].strip():
        raise ValueError
    values = np.loadtxt(lines, delimiter=separator, comments=None, ndmin=2)
    if values.shape != (len(lines), width) or not np.isfinite(values).all():
        raise ValueError
    return values


def _rows(
    lines: list[str], start: int, separator: str, names: list[str], places: list[int]
) -> Iterator[tuple[int, list[str]]]:
    """The wanted cells of each line that holds data."""
    heading = lines[start - 1] if start else None  # It comes again where files were joined.
    for number, line in enumerate(lines[start:], start + 1):
        cells = _cells(line.strip("\x1a"), separator)
        if not any(cells) or _REMARK.match(line) or line == heading:
            continue
        if any(cells[len(names) :]):
            raise BadInput(f"line {number} has {len(cells)} cells under a header of {len(names)}")
        if len(cells) <= max(places):
            raise BadInput(f"line {number} has only {len(cells)} of {len(names)} cells; is the file cut off?")
        yield number, [cells[place] for place in places]


def _tidied(cell: str) -> str:
    plain = unicodedata.normalize("NFKC", cell).translate(_TIDY)
    return f"-{negative[1] or negative[2]}" if (negative := _ACCOUNTING.fullmatch(plain)) else plain


def _numbers(rows: dict[int, list[str]], names: list[str]) -> Floats:
    cells = [_tidied(cell) for row in rows.values() for cell in row]

    def place(index: int) -> str:
        number = list(rows)[index // len(names)]
        return f'line {number}: {names[index % len(names)]} is "{rows[number][index % len(names)][:40]}"'

    # A mark that cannot be between thousands is the file's decimal mark.
    marks = {
        mark
        for mark, other in (".,", ",.")
        if any(mark in cell and not _GROUPED[other].fullmatch(cell) for cell in cells)
    }
    doubtful = (index for index, cell in enumerate(cells) if "," in cell and _GROUPED["."].fullmatch(cell))
    if len(marks) != 1 and (index := next(doubtful, None)) is not None:
        raise BadInput(f"{place(index)}, where the comma could mark decimals or thousands; use a decimal point")
    values = np.empty(len(cells))
    for index, cell in enumerate(cells):
        if len(marks) == 1 and _GROUPED[min(marks)].fullmatch(cell):
            cell = cell.replace("," if "." in marks else ".", "")
        try:
            values[index] = float(cell.replace(",", "."))
        except ValueError:
            values[index] = np.nan
    if not np.isfinite(values).all():
        raise BadInput(f"{place(int(np.argmin(np.isfinite(values))))}; it must be a finite number")
    return values.reshape(-1, len(names))


def number_rows(text: str) -> Floats:
    """A table whose columns are known by position. Lines above it that do not start with a number are passed over."""
    rows: dict[int, list[str]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        content = "" if _REMARK.match(line) else line.partition(" #")[0].strip().replace('"', "")
        spaced = ";" in content or not re.search(r"\.\d*,|,\s|^[^\s]*$", content)
        cells = content.replace(";" if spaced else ",", " ").split()
        if cells and (rows or _mostly_numbers(cells)):
            rows[number] = cells
    if not rows:
        raise BadInput("has no rows of numbers")
    width = len(next(iter(rows.values())))
    for number, cells in rows.items():
        if len(cells) != width:
            raise BadInput(f"line {number} has {len(cells)} numbers where the first row has {width}; is it cut off?")
    with contextlib.suppress(ValueError):
        if np.isfinite(values := np.array(list(rows.values()), float)).all():
            return values
    return _numbers(rows, [f"column {index + 1}" for index in range(width)])
