"""The annotations of an ELAN file, as the rows of a list."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from signdex.errors import InputError
from signdex.formats.eaf.document import UNRECOGNISED, Tier, read_document, read_tiers
from signdex.formats.eaf.mapping import Signing, map_tiers
from signdex.formats.eaf.media import read_media
from signdex.formats.lists import Entry
from signdex.messages import count

Sign = tuple[int, int, str, str]
"""Start and end in milliseconds, the gloss, and the annotation's id."""


def read_corpus(
    path: Path,
    tiers: Sequence[str] = (),
    person: object = None,
    warn: Callable[[str], object] = lambda line: None,
) -> list[Entry]:
    """A row for each sign, with times in its video. Check each `problem`.

    Each of `tiers` is TIER[=VIDEO][@left|right]. `person` is the user's choice for all of them.
    A file that holds nothing but signdex's own guesses has no rows, unless `tiers` names them.
    """
    document = read_document(path)
    try:
        signings = map_tiers(
            read_tiers(document),
            read_media(document),
            tiers,
            person is not None,
            lambda line: warn(f"{path}: {line}"),
        )
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    entries = []
    for signing in signings:
        for tier in signing.tiers:
            if untimed := sum(one.times is None for one in tier.annotations):
                left_out = count(untimed, "annotation")
                warn(f'{path}: left out {left_out} of "{tier.name}", for want of a start and end.')
            if tier.annotations != tier.vouched_for:
                warn(f'{path}: "{tier.name}" was written by signdex. Add only what you checked.')
        entries += _entries(path, signing)
    if signings and not entries:
        raise InputError(f"{path}: those tiers have no timed gloss. Choose others with --tier.")
    return entries


def _entries(path: Path, signing: Signing) -> list[Entry]:
    media = signing.media
    file = media.find()
    if file is None:
        missing = (
            f"{path}: its video {media.name} was not found. Put it, or its .pose file, beside the "
            "ELAN file, or link it again in ELAN."
        )
        return [Entry(path.parent / media.name, (), problem=missing)]
    entries = []
    for start, end, gloss, name in _merged(signing.tiers):
        start, end = start + media.origin, end + media.origin
        problem = (
            f'{path}: "{gloss}" ({name}) has no length, or lies before the video starts. '
            "Correct its times in ELAN."
        )
        entries.append(
            Entry(
                file, (gloss,), signer=signing.signer, start=start / 1000, end=end / 1000,
                person=signing.side, problem=None if 0 <= start < end else problem,
            )
        )  # fmt: skip
    return entries


def _merged(tiers: Sequence[Tier]) -> list[Sign]:
    """One sign for a gloss that both hands have at once."""
    by_gloss: defaultdict[str, list[tuple[Sign, Tier]]] = defaultdict(list)
    for tier in tiers:
        for name, text, times in tier.annotations:
            if times and text != UNRECOGNISED:
                gloss = unicodedata.normalize("NFC", text)
                by_gloss[gloss].append(((*times, gloss, name), tier))
    signs: list[Sign] = []
    for alike in by_gloss.values():
        groups: list[list[tuple[Sign, Tier]]] = []
        reach = 0
        for sign, tier in sorted(alike, key=lambda pair: pair[0]):
            if not groups or sign[0] >= reach:
                groups.append([])
                reach = sign[1]
            groups[-1].append((sign, tier))
            reach = max(reach, sign[1])
        for group in groups:
            signs += _as_signs(group)
    return sorted(signs)


def _as_signs(overlapping: list[tuple[Sign, Tier]]) -> list[Sign]:
    """Where one hand is held while the other repeats the sign, each repetition is a sign."""
    by_tier: defaultdict[Tier, list[Sign]] = defaultdict(list)
    for sign, tier in overlapping:
        by_tier[tier].append(sign)
    busiest = max(by_tier.values(), key=len)
    if len(busiest) > 1:
        return busiest
    starts, ends, *_ = zip(*(sign for sign, _ in overlapping), strict=True)
    shortest = min((sign for sign, _ in overlapping), key=lambda sign: sign[1] - sign[0])
    # A hand that stays up through the next signs must not draw them into the example.
    held = max(ends) - min(starts) > 2 * (shortest[1] - shortest[0])
    return [shortest if held else (min(starts), max(ends), *busiest[0][2:])]
