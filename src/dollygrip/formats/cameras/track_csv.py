"""Our own track table."""

from pathlib import Path

import numpy as np

from dollygrip.formats.cameras.raw import Raw
from dollygrip.formats.cameras.take import Take, read_stamp
from dollygrip.formats.tables import SECONDS_PER, read_table, rising_rows
from dollygrip.model.errors import BadInput

POSE_COLUMNS = ("t", "x", "y", "z", "qx", "qy", "qz", "qw")
LENS_COLUMNS = ("fov_y_deg", "focus_distance", "f_stop")


def write_csv(path: Path, take: Take) -> None:
    track, placed = take.track, take.in_level()
    lens = track.fov_y_deg, track.focus_distance * placed.units_per_metre, track.f_stop
    table = np.column_stack([track.times, placed.positions, placed.rotations_xyzw, *lens, track.shots])
    header = f"# {take.stamp}\n{','.join((*POSE_COLUMNS, *LENS_COLUMNS, 'shot'))}"
    np.savetxt(path, table + 0.0, ["%.9f"] * 8 + ["%.9g"] * 3 + ["%d"], ",", header=header, comments="")


def read_csv(text: str) -> Raw:
    table = read_table(text, POSE_COLUMNS, (*LENS_COLUMNS, "shot"))
    if stated := [name for name in table.columns if name != "t" and table.units.get(name) not in (None, "", "deg")]:
        raise BadInput(f"column {stated[0]} has a unit of its own; give it as scale= in the first line, or as --scale")
    times = table.columns["t"] * (table.unit("t", SECONDS_PER) or 1.0)
    rows = rising_rows(times, table.stacked(POSE_COLUMNS), table.lines)
    columns = {name: values[rows] for name, values in table.columns.items()}
    lens = {name: columns[name] for name in LENS_COLUMNS if name in columns}
    poses = table.stacked(POSE_COLUMNS)[rows]
    return Raw(
        "CSV",
        times[rows],
        poses[:, 1:4],
        poses[:, 4:],
        None,
        lens=lens,
        shots=columns.get("shot"),
        stamp=read_stamp(text),
    )
