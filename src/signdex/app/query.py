"""A query that is kept for a while, so that its span, hands and signer can be put right."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from signdex.app.footage import Stills
from signdex.app.upload import PrivateFile, Upload
from signdex.dictionary import Dictionary, Filing
from signdex.errors import InputError
from signdex.lookup import check_marks
from signdex.matching.segment import Hands, Segment, face_scale
from signdex.matching.span import find_bouts, find_segment
from signdex.track import Side, Span, Track
from signdex.tracking import Box, Person, TrackingOptions, find_people
from signdex.tracking.corrections import Correction, correct

SIGNING_SPACE = np.array([-2.1, -1.2, 2.1, 3.0])
"""Around the nose, in face sizes."""
BRIEFEST_RIVAL = 0.3
"""Seconds. A briefer bout is a fidget, and no reason to ask which sign was meant."""


@dataclass(frozen=True)
class Marks:
    """What the user said about the sign. Whatever is None is found."""

    start: float | None = None
    end: float | None = None
    hands: Hands | None = None
    dominant: Side | None = None


@dataclass(frozen=True, eq=False)
class Reading:
    """A query at one moment."""

    track: Track
    """With the corrections applied."""
    marks: Marks
    corrections: tuple[Correction, ...]
    segment: Segment | None
    problem: str | None = None
    """Why there is no segment."""

    @classmethod
    def of(cls, track: Track, marks: Marks, corrections: Sequence[Correction] = ()) -> Reading:
        try:
            return cls(track, marks, tuple(corrections), find_segment(track, **asdict(marks)))
        except InputError as error:
            return cls(track, marks, tuple(corrections), None, str(error))

    def signs(self) -> list[Span]:
        """Each stretch that may be the sign. If there are several, the user should choose."""
        return [bout for bout in find_bouts(self.track) if bout.end - bout.start >= BRIEFEST_RIVAL]

    def focus(self) -> Box | None:
        """The part of the picture that holds the signer, who may be small in it."""
        track = self.track
        if track.picture is None:
            return None
        box = np.array([0, 0, *track.picture])
        if np.isfinite(track.nose).any():
            around = np.tile(np.nanmedian(track.nose, axis=0), 2) + SIGNING_SPACE * face_scale(
                track
            )
            clipped = around.clip(0, track.picture * 2)
            box = clipped if (clipped[2:] - clipped[:2] >= 1).all() else box
        return tuple(box.tolist())


class HeldQuery:
    """Held in memory, and never written anywhere unless `save` is called. Threads may share one."""

    def __init__(self, track: Track, footage: Stills | None = None) -> None:
        self.footage = footage or Stills()
        self.upload: Upload | None = None
        self.person: Person = None
        self.people: list[Box] = []
        """Everyone in view in the frame numbered `people_frame`."""
        self.people_frame = 0
        self.reading = Reading.of(track, Marks())
        self._tracked = track
        self._lock = threading.Lock()

    @classmethod
    def from_upload(
        cls, upload: Upload, abandoned: Callable[[], bool] = lambda: False
    ) -> HeldQuery:
        """Track a file. One in which no sign is found is held too, since a click may fix that."""
        query = cls(*upload.read(TrackingOptions(), abandoned))
        query.upload = upload
        if query.footage:
            track, segment = query.reading.track, query.reading.segment
            middle = np.mean(segment.span if segment else track.whole)
            query.people_frame = int(np.abs(track.times - middle).argmin())
            query.people = find_people(query.footage[query.people_frame])
        return query

    def mark(self, marks: Marks) -> None:
        """Take the user's word. Marks that leave no sign are refused, and change nothing."""
        check_marks(**asdict(marks))
        with self._lock:
            reading = Reading.of(self.reading.track, marks, self.reading.corrections)
            if reading.problem and self.reading.segment and marks != Marks():
                raise InputError(reading.problem)
            self.reading = reading

    def correct(self, corrections: Sequence[Correction]) -> None:
        """Replace the corrections, so leaving one out takes it back."""
        if not self.footage:
            raise InputError("hands can be corrected only in a video. Use one, or the camera.")
        with self._lock:
            track = correct(self._tracked, self.footage, corrections)
            self.reading = Reading.of(track, self.reading.marks, corrections)

    def follow(self, person: Person) -> None:
        """Track someone else. What was said about the last signer no longer holds."""
        if self.upload is None:
            raise InputError("the signer can be chosen only in a file. Sign alone at the camera.")
        with self._lock:
            track, _ = self.upload.read(TrackingOptions(person=person))
            if not track.seen.any() and not np.isfinite(track.nose).any():
                raise InputError("nobody was found there. Choose a point on the signer's face.")
            self.person, self._tracked, self.reading = person, track, Reading.of(track, Marks())

    def segment(self) -> Segment:
        reading = self.reading
        if reading.segment is None:
            raise InputError(reading.problem)
        return reading.segment

    def save(self, dictionary: Dictionary, filing: Filing) -> int:
        """Keep the sign as an example, with a clip if it was filmed. Returns the example's id."""
        with self._lock:
            segment = self.segment()
            if upload := self.upload:
                return dictionary.add_example(filing, segment, upload.video, digest=upload.digest())
            if not self.footage:
                return dictionary.add_example(filing, segment)
            filmed = PrivateFile()
            self.footage.write(filmed.stream)
            return dictionary.add_example(
                filing, segment, filmed.path, digest=self.footage.digest()
            )
