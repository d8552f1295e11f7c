"""Any recording to a Track: a video, a `.pose` file or a hand path."""

from pathlib import Path

from signdex.errors import InputError
from signdex.formats.paths import read_hand_path
from signdex.formats.pose import read_pose
from signdex.formats.table import TABLE_SUFFIXES
from signdex.track import Span, Track
from signdex.tracking import TrackingOptions, track_video
from signdex.video import VIDEO_SUFFIXES

RECORDING_SUFFIXES = frozenset({*VIDEO_SUFFIXES, ".pose", ".csv"})
"""What to look for in a folder. A `.csv` may yet be a list: see `is_hand_path`."""


def is_video(path: str | Path) -> bool:
    """Whether `load_track` takes this for a video, as it does any name that it does not know."""
    return Path(path).suffix.lower() not in (".pose", *TABLE_SUFFIXES)


def load_track(
    path: str | Path, options: TrackingOptions | None = None, span: Span | None = None
) -> Track:
    """Track a video, or read a file of points. With `span`, only that part of it."""
    path, options = Path(path), options or TrackingOptions()
    if is_video(path):
        return track_video(path, options, span)
    is_pose = path.suffix.lower() == ".pose"
    whole = read_pose(path, options.person) if is_pose else read_hand_path(path)
    track = whole.during(span) if span else whole
    if not len(track):
        raise InputError(
            f"{path}: it runs from {whole.times[0]:g} to {whole.times[-1]:g}, and has no frame "
            "between the start and the end. Give times that lie inside it."
        )
    return track
