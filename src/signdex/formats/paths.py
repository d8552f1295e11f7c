"""Hand paths: tables of where the hands are, from any tracker, tablet or sensor."""

import math
from pathlib import Path

import numpy as np

from signdex.errors import InputError
from signdex.formats.table import Layout, Row, Table, has_header, read_table
from signdex.support.arrays import Floats
from signdex.track import Track

POINTS = ("right", "left", "face")
LAYOUT = Layout(
    text=(),
    numeric=("time", "frame", *(f"{p}_{axis}" for p in POINTS for axis in "xy"), "face_size"),
    required=(("right_x", "left_x"), ("right_y", "left_y")),
    aliases={"seconds": "time"},
    advice='A hand path needs the columns "time" or "frame", "right_x" and "right_y".',
)


def is_hand_path(path: Path) -> bool:
    """Tell a hand path from a list, by its header."""
    return has_header(path, LAYOUT)


def read_hand_path(path: Path) -> Track:
    table = read_table(path, LAYOUT)
    clock = "time" if "time" in table.columns else "frame"
    used = [point for point in POINTS if {f"{point}_x", f"{point}_y"} & set(table.columns)]
    for column in (clock, *(f"{point}_{axis}" for point in used for axis in "xy")):
        if column not in table.columns:
            raise InputError(f'{path}: there is no column "{column}". {LAYOUT.advice}')
    if not table.rows:
        raise InputError(f"{path}: the hand path has no rows. Add one for each frame.")

    frames: dict[float, tuple[int, Floats]] = {}
    for row in table.rows:
        try:
            time, values = _frame(table, row, clock)
            first, before = frames.setdefault(time, (row.number, values))
            if before is not values and not np.array_equal(before, values, equal_nan=True):
                raise InputError(f"its {clock} is that of row {first}. Give each row its own.")
        except InputError as error:
            raise InputError(f"{path}, row {row.number}: {error}") from None
    times = sorted(frames)
    values = np.array([frames[time][1] for time in times])
    return Track.build(
        np.array(times),
        centres=values[:, :4].reshape(-1, 2, 2),
        nose=values[:, 4:6],
        face_size=np.where(values[:, 6] > 0, values[:, 6], np.nan),
        timed=clock == "time",
    )


def _frame(table: Table, row: Row, clock: str) -> tuple[float, Floats]:
    row.check()
    time = table.seconds(row, clock) if clock == "time" else table.number(row, clock)
    if math.isnan(time):
        raise InputError(f"it has no {clock}. Fill that in, or remove the row.")
    values = []
    for point in POINTS:
        x, y = table.number(row, f"{point}_x"), table.number(row, f"{point}_y")
        if math.isnan(x) != math.isnan(y):
            raise InputError(f"it has only one of {point}_x and {point}_y. Give both or neither.")
        values += [x, y]
    return time, np.array([*values, table.number(row, "face_size")])
