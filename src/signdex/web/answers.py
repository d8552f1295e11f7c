"""The library's values as the API gives them."""

from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from signdex.app.catalogue import Catalogue, Place
from signdex.app.query import HeldQuery, Marks
from signdex.dictionary import Example, Sign
from signdex.matching.segment import Hands
from signdex.support.arrays import Floats
from signdex.track import Side, Span
from signdex.tracking import Box, Person
from signdex.tracking.corrections import Correction


class RequestBody(BaseModel):
    """What a request sends. A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class DictionaryAnswer(BaseModel):
    key: str
    name: str
    language: str
    credit: str
    signs: int
    examples: int
    writable: bool
    folder: str | None = Field(description="Where it is kept, if it is writable.")
    notes: dict[str, list[str]] = Field(description="Each column's values; none for free text.")


class ExampleAnswer(BaseModel):
    id: int
    video: Span | None = Field(description="Where the sign is in its video, if it has one.")


class SignAnswer(BaseModel):
    id: int
    gloss: str
    variant: str
    also: tuple[str, ...]
    links: list[str]
    examples: list[ExampleAnswer] = Field(description="Those that can be shown, videos first.")
    score: float | None = Field(description="From 0 to 1, when a query was given.")
    public: bool = Field(description="Whether visitors to a public site get it.")


class PageAnswer(BaseModel):
    signs: list[SignAnswer]
    total: int
    confident: bool | None = Field(default=None, description="False means no close match.")
    warnings: tuple[str, ...] = ()


class EntryAnswer(BaseModel):
    sign: SignAnswer
    notes: dict[str, str]
    hands: list[int]
    places: list[Place]
    estimated: bool = Field(description="Whether hands and places are those of similar signs.")
    variants: list[SignAnswer]
    similar: list[SignAnswer]


class QueryAnswer(BaseModel):
    id: str
    name: str | None = Field(description="Of the file, if it came from one.")
    span: Span | None
    hands: Hands | None
    dominant: Side | None
    problem: str | None = Field(description="Why there is no span.")
    marks: Marks = Field(description="What the user has set.")
    signs: list[Span] = Field(description="Each stretch that may be a sign.")
    timed: bool
    times: list[float] = Field(description="Of each frame.")
    boxes: list[list[Box | None]] | None = Field(description="Right and left, if it was filmed.")
    corrections: tuple[Correction, ...]
    picture: tuple[int, int] | None
    focus: Box | None = Field(description="The part of the picture that holds the signer.")
    person: Person
    people: list[Box] = Field(description="Everyone in view in the frame `people_frame`.")
    people_frame: int
    warnings: tuple[str, ...]


def dictionary_answer(key: str, catalogue: Catalogue, writable: bool) -> DictionaryAnswer:
    dictionary = catalogue.dictionary
    return DictionaryAnswer(
        key=key, **vars(dictionary.about()), writable=writable, notes=catalogue.note_columns(),
        folder=str(dictionary.folder.absolute()) if writable else None,
    )  # fmt: skip


def sign_answer(catalogue: Catalogue, sign: Sign, score: float | None = None) -> SignAnswer:
    examples = catalogue.examples(sign)
    shown = [_example_answer(example) for example in examples if example.span]
    return SignAnswer(
        id=sign.id, gloss=sign.gloss, variant=sign.variant, also=sign.also, score=score,
        links=[link for link in sign.links if link.startswith(("https://", "http://"))],
        examples=sorted(shown, key=lambda example: example.video is None),
        public=sign.public and any(example.filing.public for example in examples),
    )  # fmt: skip


def _example_answer(example: Example) -> ExampleAnswer:
    span, zero = example.span, example.video_start or 0.0
    video = Span(span.start - zero, span.end - zero) if span and example.video else None
    return ExampleAnswer(id=example.id, video=video)


def query_answer(key: str, query: HeldQuery) -> QueryAnswer:
    reading = query.reading
    track, segment = reading.track, reading.segment
    return QueryAnswer(
        id=key, name=query.upload.name if query.upload else None, problem=reading.problem,
        span=segment.span if segment else None, hands=segment.hands if segment else None,
        dominant=segment.dominant if segment else None, marks=reading.marks, signs=reading.signs(),
        timed=track.timed, times=track.times.tolist(), picture=track.picture,
        boxes=[list(map(rounded, pair)) for pair in track.boxes] if query.footage else None,
        corrections=reading.corrections, focus=reading.focus(), person=query.person,
        people=query.people, people_frame=query.people_frame, warnings=track.warnings,
    )  # fmt: skip


def rounded(points: Floats | None) -> Any:
    """Pixels as lists, or None if any is missing."""
    if points is None or not np.isfinite(points).all():
        return None
    return points.astype(float).round(1).tolist()
