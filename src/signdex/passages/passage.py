"""A passage's signs, and the changes that someone can make to them."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import cast

from pydantic import BaseModel, ConfigDict, Field

from signdex.dictionary.records import tidy
from signdex.errors import InputError
from signdex.formats.transcripts import Transcript
from signdex.searching import Match
from signdex.track import Span

ROUNDING = 0.002
"""Times are kept to a millisecond, so ends that are this close merely touch."""


class Candidate(BaseModel):
    """Known by its name, since a dictionary that is built again numbers its signs anew."""

    gloss: str
    variant: str
    score: float


def candidates_of(matches: Iterable[Match]) -> list[Candidate]:
    return [Candidate.model_validate(match.as_json()) for match in matches]


class Edit(BaseModel):
    """What a person can say about a sign."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    start: float
    end: float
    gloss: str | None = Field(default=None, max_length=200)
    confirmed: bool = Field(default=False, description="Whether a person has checked the gloss.")

    @property
    def span(self) -> Span:
        return Span(round(self.start, 3), round(self.end, 3))


class Annotation(Edit):
    id: str
    candidates: list[Candidate]


class Passage(BaseModel):
    name: str
    """Of the file that it came from."""
    made: datetime
    dictionary: str
    """The name of the one that its candidates come from."""
    dictionary_key: str
    language: str
    whole: Span
    timed: bool
    untracked: list[Span]
    warnings: tuple[str, ...]
    signs: list[Annotation]
    """In order, and without overlap."""
    spotted: list[Annotation]
    """The signs as they were found, whose candidates come back when an edit is undone."""
    digest: str = ""
    """Of its recording's content."""
    revision: str = ""
    """Of its dictionary, when it was spotted."""

    def put(self, sign: str, edit: Edit, look_up: Callable[[Span], list[Candidate]]) -> None:
        """Change the sign with this id, or add it. A new span gets its candidates by `look_up`."""
        start, end = span = edit.span
        others = [other for other in self.signs if other.id != sign]
        if not self.whole.start - ROUNDING <= start < end <= self.whole.end + ROUNDING:
            raise InputError("a sign must lie inside the passage, and end after it starts.")
        if any(start < other.end - ROUNDING and other.start < end - ROUNDING for other in others):
            raise InputError("this would overlap another sign. Shorten or delete that one first.")
        same = next((one for one in (*self.spotted, *self.signs) if one.span == span), None)
        changed = Annotation(
            id=sign, start=start, end=end, gloss=tidy(edit.gloss or "") or None,
            confirmed=edit.confirmed, candidates=same.candidates if same else look_up(span),
        )  # fmt: skip
        self.signs = sorted([*others, changed], key=lambda one: one.start)

    def remove(self, sign: str) -> None:
        self.signs = [other for other in self.signs if other.id != sign]

    def transcript(self) -> Transcript:
        """For `formats.transcripts.render`."""
        transcript = {
            "query": self.name,
            "signs": [sign.model_dump(exclude={"id"}) for sign in self.signs],
            "untracked": [span._asdict() for span in self.untracked],
            "unit": "seconds" if self.timed else "frames",
            "dictionary": self.dictionary,
            "language": self.language or None,
            "warnings": list(self.warnings),
        }
        return cast(Transcript, transcript)
