"""Any recording to a Track: a video, a `.pose` file or a hand path."""

import os
from collections.abc import Callable
from pathlib import Path

from signdex.errors import InputError
from signdex.formats import lists
from signdex.formats.paths import read_hand_path
from signdex.formats.pose import read_pose
from signdex.formats.table import has_header
from signdex.support.reading import TABLE_SUFFIXES
from signdex.track import Span, Track
from signdex.tracking import TrackingOptions, track_video
from signdex.video import VIDEO_SUFFIXES, Frame

RECORDING_SUFFIXES = frozenset({*VIDEO_SUFFIXES, ".pose", ".csv"})
"""What to look for in a folder. A `.csv` may yet be a list: see `is_hand_path`."""
_OTHER_KINDS = {
    (".xls", ".xlsb", ".ods", ".numbers"): (
        'this kind of spreadsheet is not read. Save it as .xlsx or as "CSV UTF-8".'
    ),
    (".jpg", ".jpeg", ".png", ".heic", ".webp", ".bmp"): (
        "this is a picture, not a video. Record the whole sign."
    ),
}


def is_video(path: str | Path) -> bool:
    """Whether `load_track` takes this for a video, as it does any name that it does not know."""
    return Path(path).suffix.lower() not in (".pose", *TABLE_SUFFIXES)


def load_track(
    path: str | Path,
    options: TrackingOptions | None = None,
    span: Span | None = None,
    watch: Callable[[Frame], object] = lambda frame: None,
) -> Track:
    """Track a video, or read a file of points. With `span`, only that part of it."""
    path, options = Path(path), options or TrackingOptions()
    _refuse_other_kinds(path)
    if is_video(path):
        return track_video(path, options, span, watch)
    is_pose = path.suffix.lower() == ".pose"
    whole = read_pose(path, options.person) if is_pose else _read_table(path)
    track = whole.during(span) if span else whole
    if not len(track):
        raise InputError(
            f"{path}: it runs from {whole.times[0]:g} to {whole.times[-1]:g}, and has no frame "
            "between the start and the end. Give times that lie inside it."
        )
    return track


def _refuse_other_kinds(path: Path) -> None:
    if os.path.isdir(path):  # noqa: PTH112 (a name can be too long)
        raise InputError(f"{path}: this is a folder. Name its files, as in {path / '*.mp4'}.")
    for suffixes, message in _OTHER_KINDS.items():
        if path.suffix.lower() in suffixes:
            raise InputError(f"{path}: {message}")


def _read_table(path: Path) -> Track:
    try:
        return read_hand_path(path)
    except InputError:
        if lists.is_list(path) and has_header(path, lists.LAYOUT):
            raise InputError(
                f"{path}: this is a list, not a recording. Name the recordings themselves, or "
                "give the list to `signdex add` or `signdex evaluate`."
            ) from None
        raise
