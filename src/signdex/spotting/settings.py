"""The options of spotting, which the command, the Python API and HTTP share."""

from dataclasses import dataclass

from signdex.errors import SigndexError
from signdex.lookup import Query, check_marks
from signdex.recordings import People
from signdex.spotting.methods import DEFAULT_SPOTTING_METHOD, check_spotting_method
from signdex.spotting.results import CANDIDATES
from signdex.track import Span

LEAST_SCORE = 0.05


@dataclass(frozen=True)
class SpotSettings:
    """The options of `signdex spot`, by the same names."""

    method: str = DEFAULT_SPOTTING_METHOD
    features: str = "full"
    top: int = CANDIDATES
    tracker: str = "neural"
    person: People = None
    start: float | None = None
    end: float | None = None
    sign: str | None = None
    """Give only the occurrences of this gloss."""
    like: Query | None = None
    """Give only the occurrences of the sign in this clip, which need not be in any dictionary."""
    min_score: float = LEAST_SCORE
    """With `sign` or `like`, the score from which a candidate counts as an occurrence."""
    cache: bool = True

    def __post_init__(self) -> None:
        check_spotting_method(self.method)
        check_marks(self.start, self.end)
        if self.top < 1:
            raise SigndexError("top must be 1 or more.")
        if self.sign is not None and self.like is not None:
            raise SigndexError("look for either a gloss (--sign) or a clip (--like), not both.")
        if self.like is not None and self.method != "spans":
            raise SigndexError("--like needs --method spans. A CRF cannot learn from one clip.")
        if self.features != "full" and self.method != "crf":
            raise SigndexError("--features goes with --method crf.")
        if self.min_score != LEAST_SCORE and not self.finds_one_sign:
            raise SigndexError("--min-score goes with --sign or --like.")
        if not 0 <= self.min_score <= 1:
            raise SigndexError("the least score must be from 0 to 1.")

    @property
    def finds_one_sign(self) -> bool:
        return self.sign is not None or self.like is not None

    @property
    def part(self) -> Span:
        return Span.between(self.start, self.end)
