"""The data sets that constants are fitted to and that the benchmarks measure, and their cache."""

import os
import pickle
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from platformdirs import user_cache_path

from signdex.dictionary import Dictionary
from signdex.errors import InputError, SigndexError
from signdex.evaluation.ranking import Labelled, LabelledExamples
from signdex.formats.lists import read_list
from signdex.matching.hand_images import cut_hand_images, pack_hand_images, unpack_hand_images
from signdex.matching.segment import Segment
from signdex.matching.span import find_segment
from signdex.recordings import is_video, load_track
from signdex.support.jobs import run_jobs
from signdex.support.writing import atomic_write
from signdex.track import Span, Track
from signdex.tracking import TrackingOptions
from signdex.tracking.cache import VERSION
from signdex.training.splicing import citations_by_signer, sentences
from signdex.training.trials import (
    Groups,
    LabelledClip,
    LabelledPassage,
    SpottingTrial,
    Trial,
    shuffled,
)
from signdex.training.wlasl import WlaslClip, labelled, load_wlasl, read_rows

Input = TypeVar("Input")
Value = TypeVar("Value")

TEST_WRITERS = ("ilspH", "ilspI", "ilspJ", "madlab7", "madlab8", "madlab9", "madlab10")
"""Nothing is fitted to their numerals. The other writers are the set's "train" part."""
_QUERY_WRITERS = ("ilspE", "ilspF", "ilspG", "madlab4", "madlab5", "madlab6")
_SKIN_VIDEOS_PER_SIGNER = 5
_CALIBRATION_WORDS = 500


class Datasets:
    """A folder that holds `wlasl/`, `aslearn/`, `digits/` and the other sets.

    What is slow to make from a video is kept in the folder that $SIGNDEX_CACHE names.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        usual = user_cache_path("signdex", appauthor=False) / "benchmarks"
        self.cache = Path(os.environ.get("SIGNDEX_CACHE") or usual)

    def path(self, name: str) -> Path:
        if not (path := self.folder / name).exists():
            raise SigndexError(f"{path} is missing. Name the folder that holds the data sets.")
        return path

    def files(self, name: str) -> list[Path]:
        """The recordings of a list."""
        return [entry.file for entry in read_list(self.path(name))]

    def tracks(self, videos: Sequence[Path], *, every_frame: bool = False) -> list[Track | None]:
        """The neural tracker's Track of each video, or None where it failed."""
        track = partial(load_track, options=TrackingOptions(every_frame=every_frame))
        kind = "tracks-every-frame" if every_frame else "tracks"
        return self.cached(kind, track, videos, [self._name_of(video) for video in videos])

    def cached(
        self,
        kind: str,
        make: Callable[[Input], Value],
        inputs: Sequence[Input],
        names: Sequence[str],
    ) -> list[Value | None]:
        """`make` of each input, or None where it failed. Kept until the trackers change."""
        files = [self.cache / f"{kind}-{VERSION}" / f"{name}.pkl" for name in names]
        missing = [index for index, file in enumerate(files) if not file.exists()]
        for outcome in run_jobs(make, [inputs[index] for index in missing], label=kind):
            index = missing[outcome.index]
            if outcome.error:
                print(f"{names[index]}: {outcome.error}", file=sys.stderr)
                continue
            files[index].parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(files[index]) as draft:
                draft.write_bytes(pickle.dumps(outcome.value))
        return [pickle.loads(file.read_bytes()) if file.exists() else None for file in files]

    def _name_of(self, file: Path) -> str:
        return Path(os.path.relpath(file, self.folder)).as_posix()

    def signs(self, name: str) -> list[LabelledClip]:
        """The sign in each recording of a list."""
        entries = read_list(self.path(name))
        files = [self._tracked_before(entry.file) or entry.file for entry in entries]
        videos = [file for file in files if is_video(file)]
        tracked = dict(zip(videos, self.tracks(videos), strict=True))
        return [
            LabelledClip(
                entry.gloss,
                sign_in(tracked[file] if file in tracked else load_track(file)),
                signer=entry.signer,
                row=self.wlasl_rows.get(clip, {}) if (clip := entry.notes.get("clip")) else {},
                file=entry.file,
            )
            for entry, file in zip(entries, files, strict=True)
        ]

    def _tracked_before(self, video: Path) -> Path | None:
        """Training needs WLASL's videos as `.pose` files, so they need not be tracked twice."""
        pose = self.cache / "poses" / f"{video.stem}.pose"
        return pose if self._name_of(video.parent) == "wlasl/videos" and pose.exists() else None

    def from_pixels(
        self, kind: str, make: Callable[[Path, Segment], Value], clips: Sequence[LabelledClip]
    ) -> list[Value | None]:
        """`make` of each video and its sign, kept until the sign's span or hands change."""
        signed = [(clip.file, clip.segment) for clip in clips if clip.file and clip.segment]
        names = [
            f"{self._name_of(video)}.{sign.span.start:.3f}-{sign.span.end:.3f}"
            f"-{sign.hands}-{sign.dominant}"
            for video, sign in signed
        ]
        values = iter(self.cached(kind, partial(_apply, make), signed, names))
        return [next(values) if clip.file and clip.segment else None for clip in clips]

    def with_hand_images(self, clips: Sequence[LabelledClip]) -> list[LabelledClip]:
        packs = self.from_pixels("hand-images", _packed_hand_images, clips)
        return [
            replace(clip, segment=replace(clip.segment, hand_images=unpack_hand_images(packed)))
            if clip.segment and packed
            else clip
            for clip, packed in zip(clips, packs, strict=True)
        ]

    @cached_property
    def wlasl_rows(self) -> dict[str, dict[str, str]]:
        """The rows of `clips.csv`, by clip."""
        return {row["clip"]: row for row in read_rows(self.path("wlasl"))}

    @cached_property
    def wlasl(self) -> list[WlaslClip]:
        return load_wlasl(self.path("wlasl"))

    @cached_property
    def groups(self) -> Groups:
        """The look-up benchmark: one clip of each of 1,113 signs in each of A, B and C."""
        groups: dict[str, list[LabelledClip]] = {group: [] for group in "ABC"}
        for clip in self.wlasl:
            if (row := clip.row)["benchmark"] == "1":
                sign = LabelledClip(row["gloss"], sign_in(clip.track), also=clip.also, row=row)
                groups[row["group"]].append(sign)
        return groups

    def wlasl_trial(self, *, test: bool, queries: int) -> Trial:
        """Some words of group B among the other groups, or else of A within the training rows."""
        clips = [clip for clip in self.wlasl if test or clip.row["train"] == "1"]
        words = sorted({clip.row["gloss"] for clip in clips if clip.row["benchmark"] == "1"})
        chosen, group = set(shuffled(words)[:_CALIBRATION_WORDS]), "B" if test else "A"
        clips = [clip for clip in clips if clip.row["gloss"] in chosen]
        asked = labelled(clip for clip in clips if clip.row["group"] == group)
        others = labelled(clip for clip in clips if clip.row["group"] != group)
        return Trial(asked, others).sampled(queries)

    def skin_videos(self, *, fitted: bool, per_signer: int = _SKIN_VIDEOS_PER_SIGNER) -> list[Path]:
        """A few WLASL videos of each signer: those that the skin tracker is fitted to, or not."""
        used: defaultdict[str, list[Path]] = defaultdict(list)
        unused: defaultdict[str, list[Path]] = defaultdict(list)
        for entry in read_list(self.path("wlasl/videos.csv")):
            train = self.wlasl_rows.get(entry.notes.get("clip", ""), {}).get("train") == "1"
            fits = train and len(used[entry.signer]) < _SKIN_VIDEOS_PER_SIGNER
            (used if fits else unused)[entry.signer].append(entry.file)
        return [one for some in (used if fitted else unused).values() for one in some[:per_signer]]

    def spliced(self, group: str, count: int, signs: int, *, known: int) -> SpottingTrial:
        """Simulated sentences at natural speed by one group of WLASL's signers, of so many signs.

        The dictionary is group C's clips: `known` of those signs, and others to make as many.
        Group B is the test, and has the signs never trained on. Any other has training rows only.
        """
        wanted = "1", "1" if group == "B" else "0"
        clips = [one for one in self.wlasl if (one.row["benchmark"], one.row["new_sign"]) == wanted]
        glosses = shuffled(sorted({clip.row["gloss"] for clip in clips}))
        signed, listed = set(glosses[:signs]), set(glosses[signs - known :][:signs])
        signers = citations_by_signer(
            clip for clip in clips if clip.row["group"] == group and clip.row["gloss"] in signed
        )
        made = islice(sentences(signers, np.random.default_rng(1), hurry=1), count)
        dictionary = [
            Labelled(clip.row["gloss"], find_segment(clip.track))
            for clip in clips
            if clip.row["group"] == "C" and clip.row["gloss"] in listed
        ]
        passages = [LabelledPassage(one.track, one.glosses, one.spans) for one in made]
        return SpottingTrial(passages, LabelledExamples.of(dictionary))

    @cached_property
    def numerals(self) -> list[LabelledClip]:
        return self.signs("digits/isolated.csv")

    def numeral_trial(self, *, test: bool, queries: int) -> Trial:
        """The test writers among the rest, or else some of the rest among the others."""
        writers = TEST_WRITERS if test else _QUERY_WRITERS
        others = [one for one in self.numerals if one.signer not in (*TEST_WRITERS, *writers)]
        asked = [one for one in self.numerals if one.signer in writers]
        return Trial(asked, others).sampled(queries)

    def numeral_strings(self) -> list[LabelledPassage]:
        entries = read_list(self.path("digits/strings.csv"))
        return [LabelledPassage(load_track(entry.file), entry.glosses) for entry in entries]

    def boston(self, part: str) -> list[LabelledPassage]:
        """The timed sentences of "train" or "test"."""
        passages = []
        entries = read_list(self.path(f"boston104/{part}.csv"))
        for file, grouped in groupby(entries, lambda entry: entry.file):
            rows = list(grouped)
            glosses = [row.gloss for row in rows]
            spans = [Span(row.start or 0.0, row.end or 0.0) for row in rows]
            passages.append(LabelledPassage(load_track(file), glosses, spans, rows[0].signer))
        return passages

    def aslearn(self, *, built_in: bool) -> SpottingTrial:
        """ASLearn's sentences, with the same signer's signs or with the built-in dictionary."""
        passages = self._filmed_passages("aslearn/sentences.csv")
        if built_in:
            return SpottingTrial(passages, Dictionary.open().examples(), ordered=False)
        examples = LabelledExamples.of(self.signs("aslearn/signs.csv"))
        return SpottingTrial(passages, examples, ordered=False)

    def phoenix(self) -> SpottingTrial:
        """Fluent German signing, with the built-in dictionary, which has none of its signs."""
        passages = self._filmed_passages("phoenix/sentences.csv")
        return SpottingTrial(passages, Dictionary.open().examples())

    def _filmed_passages(self, name: str) -> list[LabelledPassage]:
        entries, passages = read_list(self.path(name)), []
        for entry, track in zip(entries, self.tracks([one.file for one in entries]), strict=True):
            if track is None:
                raise SigndexError(f"{entry.file} could not be tracked.")
            passages.append(LabelledPassage(track, entry.glosses))
        return passages


def sign_in(track: Track | None) -> Segment | None:
    try:
        return None if track is None else find_segment(track)
    except InputError:
        return None


def _apply(function: Callable[..., Value], arguments: Sequence[Any]) -> Value:
    return function(*arguments)


def _packed_hand_images(video: Path, sign: Segment) -> bytes:
    return pack_hand_images(cut_hand_images(video, sign))
