"""Finding signs by what someone typed, from the loosest way to the strictest."""

import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from signdex.dictionary.records import Sign, tidy
from signdex.errors import SigndexError

SUGGESTIONS = 5
LEAST_LIKENESS = 0.65
"""Of a suggested spelling, by difflib's ratio."""


def alphabetical(sign: Sign) -> tuple[str, str, str]:
    return _plain(sign.gloss), sign.gloss, sign.variant


def containing(signs: Iterable[Sign], text: str) -> list[Sign]:
    """Whole words come first, then words that start so. A gloss comes before an `also`."""
    wanted = _plain(tidy(text))

    def closeness(sign: Sign) -> tuple[bool, bool, bool] | None:
        hits = (
            (word != wanted, not word.startswith(wanted), place > 0)
            for place, word in enumerate(map(_plain, (sign.gloss, *sign.also)))
            if wanted in word
        )
        return min(hits, default=None)

    ranked = [(rank, sign) for sign in signs if (rank := closeness(sign))]
    return [sign for _, sign in sorted(ranked, key=lambda pair: pair[0])]


def called(signs: Sequence[Sign], word: str) -> list[Sign]:
    """Case counts only if that finds some. Signs with `word` as their gloss come first."""
    word = tidy(word)
    for spelled in (str, str.casefold):
        found = [s for s in signs if spelled(word) in map(spelled, (s.label, s.gloss, *s.also))]
        if found:
            return sorted(found, key=lambda s: (spelled(s.gloss) != spelled(word), -s.examples))

    known = {one for sign in signs for one in (sign.gloss, *sign.also)}
    near = get_close_matches(word.casefold(), known, SUGGESTIONS, LEAST_LIKENESS)
    near = near or [sign.gloss for sign in containing(signs, word) if word]
    raise SigndexError(f"no sign is filed under {word!r}. {_remedy(near)}")


def named(signs: Sequence[Sign], gloss: str, variant: str | None) -> Sign:
    """It never guesses, since the sign may be about to be changed or removed."""
    found = [sign for sign in signs if sign.gloss == tidy(gloss)]
    found = found or [sign for sign in signs if sign.label == tidy(gloss)]
    chosen = [sign for sign in found if variant is None or sign.variant == tidy(variant)]
    if len(chosen) == 1:
        return chosen[0]
    if found:
        variants = ", ".join(repr(sign.variant) for sign in found)
        raise SigndexError(f"say which variant of {gloss!r} you mean: {variants}.")
    near = [sign.label for sign in containing(signs, gloss)]
    raise SigndexError(f"there is no sign called {gloss!r}. {_remedy(near)}")


def _remedy(near: Sequence[str]) -> str:
    shown = ", ".join(map(repr, dict.fromkeys(near[:SUGGESTIONS])))
    return f"The nearest: {shown}." if near else "`signdex list` shows them all."


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
