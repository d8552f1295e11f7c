"""Spotting the recordings of a batch: in this process, in workers, or tracked on a cluster."""

import hashlib
import secrets
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from signdex.batches.outputs import Output
from signdex.dictionary import Dictionary, DictionaryLike
from signdex.errors import InputError
from signdex.formats.spans import GivenSpan
from signdex.matching.methods import own_models_revision
from signdex.recordings import Cache, is_video, load_signers, progress_in_terminal, with_run_up
from signdex.spotting.occurrences import SoughtClip
from signdex.spotting.results import SpotResult
from signdex.spotting.settings import SpotSettings
from signdex.spotting.tokens import to_timeseries
from signdex.spotting.transcriber import Transcriber, View
from signdex.support.jobs import Outcome, attempt, jobs_for_each, progress_bar, run_jobs
from signdex.support.reading import content_digest
from signdex.support.workers import File
from signdex.support.writing import atomic_write, check_new
from signdex.track import Span, Track
from signdex.tracking import Person, TrackingOptions
from signdex.tracking.cache import TrackCache
from signdex.tracking.parts import Splitting

Signers = dict[str, Track]

_transcribers: dict[str, Transcriber] = {}
"""That of the latest job in this process. A worker is sent its job anew with each recording."""


class RecordingPart(NamedTuple):
    """A recording, with its own start and end in place of the settings' if it has either."""

    query: str
    start: float | None = None
    end: float | None = None
    person: Person = None
    spans: tuple[Span, ...] | tuple[GivenSpan, ...] | None = None
    """Likewise in place of the settings', where they are given."""


Outcomes = Generator[Outcome[RecordingPart, SpotResult], None, None]


@dataclass(frozen=True)
class SpotJob:
    """Call it with a RecordingPart. Unlike a Transcriber it pickles, so workers can be given it."""

    dictionary: Dictionary
    settings: SpotSettings
    view: View | None = None
    output: Output = field(default_factory=Output)
    key: str = field(default_factory=secrets.token_hex)
    jobs: int = 1
    """For the parts of each long video."""

    @classmethod
    def prepare(cls, dictionary: DictionaryLike, settings: SpotSettings) -> "SpotJob":
        """Raises any fault of the dictionary, the gloss or the clip, before the long work."""
        job = cls(Dictionary.open(dictionary), settings)
        job = replace(job, view=settings.sought_clip())
        job._transcriber().check(settings)
        return job

    def fingerprint(self) -> tuple[object, ...]:
        """All that decides a result, other than the recording."""
        opened, clip = self.dictionary, None
        if isinstance(self.view, SoughtClip):
            arrays = self.view.segment.track.per_frame().values()
            points = b"".join(values.tobytes() for values in arrays)
            clip = hashlib.sha256(points).hexdigest(), self.view.gloss
        state = opened.about(), opened.revision(), own_models_revision(opened.folder)
        settings, file = self.settings, self.settings.span_file
        # Files count by their content, and not by their names.
        spans = content_digest(file) if file else settings.spans
        like, tiers = "" if clip else None, tuple(settings.tiers)
        options = replace(settings, like=like, spans=spans, tiers=tiers, cache=True)
        return *state, clip, options, self.output.hand_tiers, self.output.vocabulary

    def run(
        self, recordings: Sequence[RecordingPart], jobs: int | None, cluster: str | None
    ) -> Outcomes:
        """Yield each when it is done. With a cluster, the recordings must be whole."""
        if cluster is None:
            job = replace(self, jobs=jobs_for_each(jobs, len(recordings)))
            return run_jobs(job, recordings, jobs, label="Recordings")
        return self._run_with_cluster(recordings, jobs, cluster)

    def __call__(self, recording: RecordingPart) -> SpotResult:
        path, settings = Path(recording.query), self._settings_of(recording)
        if path.is_dir():
            raise InputError(f"{path}: it holds no video, .pose file or hand path. Name another.")
        cache = TrackCache(path) if settings.cache and is_video(path) else None
        return self._spot(recording.query, _load(path, settings, cache, self.jobs), settings)

    def _settings_of(self, recording: RecordingPart) -> SpotSettings:
        settings = self.settings
        if (recording.start, recording.end) != (None, None):
            settings = replace(settings, start=recording.start, end=recording.end)
        settings = replace(settings, person=recording.person or settings.person)
        if recording.spans is not None:
            settings = replace(settings, spans=recording.spans, tiers=())
        return settings

    def _spot(self, query: str, signers: Signers, settings: SpotSettings) -> SpotResult:
        with progress_bar("Spotting", 1) as bar:
            result = self._transcriber().spot_signers(
                signers, settings, query, lambda share: bar.update(share - bar.n)
            )
        if plot := self.output.plot:
            from signdex.spotting.epenthesis.plot import write_height_plot

            check_new(plot, self.output.force)
            track = signers[""].during(settings.part)
            write_height_plot(track, plot, result.signs, Path(query).name)
        if table := self.output.timeseries:
            content = to_timeseries(
                {who: one.during(settings.part) for who, one in signers.items()}
            )
            with atomic_write(table) as draft:
                check_new(table, self.output.force)
                draft.write_bytes(content)
        return result

    def _transcriber(self) -> Transcriber:
        if (transcriber := _transcribers.get(self.key)) is None:
            method, features = self.settings.method, self.settings.features
            transcriber = Transcriber(self.dictionary, method, features, view=self.view)
            _transcribers.clear()
            _transcribers[self.key] = transcriber
        return transcriber

    def _run_with_cluster(
        self, recordings: Sequence[RecordingPart], jobs: int | None, cluster: str
    ) -> Outcomes:
        """Its workers only track. The dictionary, the clip and the cache stay on this machine."""
        checked = run_jobs(self._needs_tracking, recordings, 1, label="Checking")
        sent = [outcome.index for outcome in checked if outcome.value]
        files = [File(Path(recordings[index].query)) for index in sent]
        ours = self.settings
        needed = SpotSettings(
            tracker=ours.tracker, person=ours.person, start=ours.start, end=ours.end
        )
        track = partial(_track_remotely, needed)
        with closing(run_jobs(track, files, jobs, label="Recordings", cluster=cluster)) as outcomes:
            for outcome in outcomes:
                index = sent[outcome.index]
                recording = recordings[index]
                if outcome.value is None:
                    yield Outcome(index, recording, error=outcome.error)
                else:
                    yield attempt(
                        index, recording, partial(self._receive, recording, *outcome.value)
                    )
        others = sorted(set(range(len(recordings))) - set(sent))
        with closing(run_jobs(self, [recordings[i] for i in others], label="Recordings")) as rest:
            for one in rest:
                yield Outcome(others[one.index], one.input, one.value, one.error)

    def _needs_tracking(self, recording: RecordingPart) -> bool:
        path, settings = Path(recording.query), self.settings
        if not (is_video(path) and path.is_file()):
            return False
        if not settings.cache:
            return True
        people: list[Person] = ["left", "right"] if settings.person == "all" else [settings.person]
        cache, part = TrackCache(path), with_run_up(settings.part)
        return not all(cache.find(TrackingOptions(settings.tracker, one), part) for one in people)

    def _receive(
        self, recording: RecordingPart, signers: Signers, made: "_MadeTracks"
    ) -> SpotResult:
        if self.settings.cache:
            cache = TrackCache(Path(recording.query))
            for (options, part), track in made.items():
                cache.keep(options, part, track)
        return self._spot(recording.query, signers, self._settings_of(recording))


class _MadeTracks(dict[tuple[TrackingOptions, Span], Track]):
    """Takes the place of the cache on a cluster's worker, and is sent back to fill the real one."""

    def track(self, options: TrackingOptions, part: Span, make: Callable[[], Track]) -> Track:
        self[options, part] = replace(make(), body=None)
        return self[options, part]


def _track_remotely(settings: SpotSettings, file: File) -> tuple[Signers, _MadeTracks]:
    made = _MadeTracks()
    return _load(file.path, settings, made), made


def _load(path: Path, settings: SpotSettings, cache: Cache | None, jobs: int = 1) -> Signers:
    tracker, person, part = settings.tracker, settings.person, settings.part
    with progress_in_terminal(part) as progress:
        splitting = Splitting(jobs, isinstance(cache, TrackCache), progress)
        return load_signers(path, tracker, person, part, cache=cache, splitting=splitting)
