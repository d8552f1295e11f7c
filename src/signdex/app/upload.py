"""A file that someone dropped in: any recording that the command line reads."""

import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from math import inf
from pathlib import Path, PurePath
from typing import IO

from signdex.app.footage import Still, Stills
from signdex.errors import InputError
from signdex.matching.segment import has_face
from signdex.recordings import is_video, load_track
from signdex.support.reading import content_digest
from signdex.track import Span, Track
from signdex.tracking import (
    TrackingOptions,
    check_upright,
    track_frames,
    track_video,
    tracked_frames,
)
from signdex.video import Frame, read_frames

LONGEST = 120
"""Seconds. With `footage.MOST_FRAME_BYTES`, this bounds the memory that a query takes."""
MOST_ROWS_A_SECOND = 240
TOO_LONG = (
    f"it is longer than the limit of {LONGEST // 60} minutes. Cut out the part with the sign, or "
    "use `signdex search` with --start and --end."
)


class Upload:
    """`name` is the one that its owner knows. Write the content to `file.stream`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._is_video = is_video(name)
        self.file = PrivateFile("" if self._is_video else PurePath(name).suffix)

    @property
    def video(self) -> Path | None:
        return self.file.path if self._is_video else None

    def digest(self) -> str:
        return content_digest(self.file.path)

    def read(
        self, options: TrackingOptions, abandoned: Callable[[], bool] = lambda: False
    ) -> tuple[Track, Stills]:
        """The Track, and a frame for each of its rows if this is a video."""
        if video := self.video:
            with self._renamed(video):
                return self._track(options, abandoned)
        return self._points(options, LONGEST, TOO_LONG), Stills()

    def track(self, longest: float, too_long: str, progress: Callable[[float], object]) -> Track:
        """The Track alone, of up to `longest` seconds. `progress` gets the share that is done."""
        if not (video := self.video):
            return self._points(TrackingOptions(), longest, too_long)
        with self._renamed(video):
            if self._runs_past(longest):
                raise InputError(f"{self.name}: {too_long}")
            length = 1.0
            # A browser's own recording does not say how long it is.
            for frame in read_frames(self.file.path, rate=2, max_side=16):
                length = frame.time + 0.5
                progress(0)
            return track_video(self.file.path, watch=lambda frame: progress(frame.time / length))

    def _points(self, options: TrackingOptions, longest: float, too_long: str) -> Track:
        with self.file.with_suffix() as path, self._renamed(path):
            track = load_track(path, options)
        seconds = track.times[-1] - track.times[0] if track.timed else 0
        if max(seconds, len(track) / MOST_ROWS_A_SECOND) > longest:
            raise InputError(f"{self.name}: {too_long}")
        return track

    def _track(
        self, options: TrackingOptions, abandoned: Callable[[], bool]
    ) -> tuple[Track, Stills]:
        if self._runs_past(LONGEST):
            raise InputError(f"{self.name}: {TOO_LONG}")
        footage = Stills()
        warnings: set[str] = set()

        def frames() -> Iterator[Frame]:
            for index, frame in enumerate(
                tracked_frames(self.file.path, options, Span(0, LONGEST), warnings.add)
            ):
                if abandoned():
                    raise InputError(f"{self.name}: reading it was cancelled.")
                if index == len(footage):  # a second pass, for another person, adds nothing
                    footage.stills.append(Still.of(frame))
                yield frame

        # Not `track_video`, which refuses a video of nobody. Here a click may yet find the signer.
        track = track_frames(frames, options)
        if not has_face(track):
            check_upright(self.name, [footage[0], footage[-1]])
        return replace(track, warnings=(*warnings, *track.warnings)), footage

    def _runs_past(self, time: float) -> bool:
        later = read_frames(self.file.path, span=Span(time, inf), max_side=16)
        with closing(later), suppress(InputError):
            return next(later, None) is not None
        return False

    @contextmanager
    def _renamed(self, path: Path) -> Iterator[None]:
        """Has errors call the file by the name that its owner knows."""
        try:
            yield
        except InputError as error:
            raise InputError(str(error).replace(str(path), self.name)) from None


class PrivateFile:
    """It has no name in any folder, so not even a crash leaves it behind.

    Windows cannot open such a file a second time. There it has a name until it is closed.
    """

    def __init__(self, suffix: str = "") -> None:
        self._suffix = suffix
        self.stream: IO[bytes]
        if sys.platform == "win32":
            self.stream = tempfile.NamedTemporaryFile(suffix=suffix, delete=False)  # noqa: SIM115
            self._path = Path(self.stream.name)
            weakref.finalize(self, self._path.unlink)
        else:
            self.stream = tempfile.TemporaryFile()  # noqa: SIM115
            self._path = Path(f"/dev/fd/{self.stream.fileno()}")
        weakref.finalize(self, self.stream.close)

    @property
    def path(self) -> Path:
        """For one reader at a time: macOS gives them all the same position in the file."""
        self.stream.flush()
        self.stream.seek(0)
        return self._path

    @contextmanager
    def with_suffix(self) -> Iterator[Path]:
        """A path for readers that go by the suffix. It is only a link, and holds no data."""
        if sys.platform == "win32":
            yield self.path
            return
        with tempfile.TemporaryDirectory(prefix="signdex-") as folder:
            link = Path(folder, f"upload{self._suffix}")
            link.symlink_to(self.path)
            yield link
