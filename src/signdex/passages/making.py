"""From an uploaded recording to a kept passage."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Literal

from signdex.errors import InputError
from signdex.interactive import Upload
from signdex.passages.passage import Annotation, Passage, candidates_of
from signdex.passages.store import Passages
from signdex.spotting.transcribing import Transcriber
from signdex.track import Span

Stage = Literal["receiving", "tracking", "spotting", "keeping"]
LONGEST = 600
"""Seconds."""
TOO_LONG = (
    f"it is longer than the limit of {LONGEST // 60} minutes. Cut it into parts, or use "
    "`signdex spot`, which takes any length."
)


def add_passage(
    passages: Passages,
    upload: Upload,
    transcriber: Transcriber,
    dictionary_key: str,
    progress: Callable[[Stage, float], object] = lambda stage, share: None,
) -> str:
    """Track it, spot its signs and keep it. If `progress` raises, nothing is kept.

    A recording that is kept already gives that passage, unless the dictionary has changed since.
    """
    transcriber.prepare()  # an empty dictionary should not wait for tracking
    digest, revision = upload.digest(), transcriber.dictionary.revision()
    find_earlier = partial(passages.find, digest, transcriber.dictionary.about().name, revision)
    with passages.adding:
        if key := find_earlier():
            return key
    track = upload.track(LONGEST, TOO_LONG, partial(progress, "tracking"))
    if not track.seen.any() or len(track) < 2:
        raise InputError(
            f"{upload.name}: no signing was found. Use a recording that shows the signer's face "
            "and hands, upright and in good light."
        )
    result = transcriber.spot(track, progress=partial(progress, "spotting"))
    signs = [
        Annotation(
            id=str(number),
            start=round(max(sign.start, track.whole.start), 3),
            end=round(min(sign.end, track.whole.end), 3),
            gloss=sign.gloss,
            candidates=candidates_of(sign.candidates),
        )
        for number, sign in enumerate(result.signs)
    ]
    passage = Passage(
        name=upload.name, made=datetime.now(UTC), dictionary=result.dictionary.name,
        dictionary_key=dictionary_key, language=result.dictionary.language,
        whole=_rounded(track.whole), timed=track.timed, warnings=result.warnings,
        untracked=list(map(_rounded, result.untracked)), signs=signs, spotted=signs,
        digest=digest, revision=revision,
    )  # fmt: skip
    progress("keeping", 0)
    with passages.adding:
        if key := find_earlier():
            return key
        key = passages.add(passage, track, upload.video)
        try:
            progress("keeping", 1)
        except BaseException:
            passages.delete(key)
            raise
    return key


def _rounded(span: Span) -> Span:
    return Span(round(span.start, 3), round(span.end, 3))
