"""The default spotter."""

from signdex.matching.matcher import Matcher
from signdex.matching.span import find_bouts, find_segment
from signdex.spotting.spotter import CANDIDATES, Found, Progress, unreported
from signdex.track import Track


class SpanSpotter:
    """Looks up each stretch of signing between two rests."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher

    def spot(
        self, track: Track, top: int = CANDIDATES, progress: Progress = unreported
    ) -> list[Found]:
        found = []
        for span in find_bouts(track):
            scores = self._matcher.score([find_segment(track, start=span.start, end=span.end)])
            confident = bool(scores.confident[0])
            found.append(Found.ranked(span, scores.confidence[0], top, recognised=confident))
        progress(1)
        return found
