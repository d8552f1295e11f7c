"""Every likely token of one sign, across the passages."""

from collections import Counter
from collections.abc import Iterator

from signdex.app.answers import ConcordanceAnswer, MatchAnswer, TimedSignAnswer, TokenAnswer
from signdex.app.glossing import label_of
from signdex.app.passages import Passages
from signdex.spotting.settings import LEAST_SCORE
from signdex.support.reading import folded

SUGGESTED = 40


def concordance(passages: Passages, word: str) -> ConcordanceAnswer:
    """`word` is a gloss, for any of its variants, or a label such as "dead (2)", in any case."""
    wanted, tokens, counts = folded(word.strip()), [], Counter[str]()
    for key, passage in passages.all().items():
        if passage is None:
            continue
        video = bool(passages.video(key))
        for sign in passage.signs.values():
            readings = list(_readings(sign))
            counts.update(label_of(one) for one in readings[:1])
            named = (r for r in readings if wanted in (folded(r["gloss"]), folded(label_of(r))))
            if reading := next(named, None):
                token = TokenAnswer(
                    passage=key, name=passage.name, timed=passage.timed, video=video,
                    video_start=passage.video_start, sign=sign, reading=reading,
                )  # fmt: skip
                tokens.append(token)
    tokens.sort(key=lambda token: (token["sign"]["confirmed"], -token["reading"]["score"]))
    return ConcordanceAnswer(tokens=tokens, frequent=counts.most_common(SUGGESTED))


def _readings(sign: TimedSignAnswer) -> Iterator[MatchAnswer]:
    """What it may still be: its gloss and, until that is confirmed, its likely candidates."""
    if sign["gloss"]:
        scores = (one["score"] for one in sign["candidates"] if label_of(one) == label_of(sign))
        yield MatchAnswer(gloss=sign["gloss"], variant=sign["variant"], score=next(scores, 0.0))
    if not sign["confirmed"]:
        for one in sign["candidates"]:
            if one["score"] >= LEAST_SCORE and label_of(one) not in sign["rejected"]:
                yield one
