"""The annotations of an ELAN file as the rows of a list, each tier with its signer and video."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Literal, NamedTuple

from signdex.errors import InputError, count
from signdex.formats.eaf.document import (
    UNRECOGNISED,
    Annotation,
    Document,
    Media,
    Tier,
    read_document,
    read_media,
    read_tiers,
)
from signdex.formats.eaf.tiers import TierInfo
from signdex.formats.lists import AS_TYPED, Conventions, Entry, fits
from signdex.support.reading import folded

PictureSide = Literal["left", "right"]

_GLOSS = re.compile(r"glos\w*?(?=(?:[lr]h?)?\b|\d)|lemma|lexem")
_NOT_GLOSS = re.compile(
    r"transl|comment|mouth|meaning|note|candidates|signdex (?:variant|confirmed|kind)"
)
_HANDS = {"l", "r", "lh", "rh", "left", "right", "hand", "dh", "ndh", "nondh", "dom", "ndom",
          "nondom", "non", "dominant", "nondominant", "strong", "weak", "h1", "h2"}  # fmt: skip
_SIDES: dict[str, PictureSide] = {"left": "left", "right": "right"}

TimedGloss = tuple[int, int, str, str, str]
"""Start and end in milliseconds, the gloss, the annotation's id, and the variant."""


class Choice(NamedTuple):
    """TIER[=VIDEO][@left|right]. Both names may have wildcards."""

    tier: str
    video: str = ""
    side: PictureSide | None = None

    @classmethod
    def parse(cls, text: str) -> "Choice":
        rest, _, last = text.rpartition("@")
        side = _SIDES.get(last.strip().lower()) if rest else None
        tier, _, video = (rest if side else text).partition("=")
        return cls(tier.strip(), video.strip(), side)

    def takes_guesses(self, tier: Tier) -> bool:
        """Whether this names one of signdex's tiers. A pattern such as "*gloss*" only meets it."""
        spelled_out = folded(self.tier) == folded(tier.name) or "signdex" in folded(self.tier)
        return spelled_out and fits(tier.name, self.tier)


@dataclass
class Signing:
    """One person's gloss tiers, a tier for each hand or one for both."""

    signer: str
    media: Media
    side: PictureSide | None
    tiers: list[Tier] = field(default_factory=list)


def read_corpus(
    path: Path,
    tiers: Sequence[str] = (),
    person: object = None,
    warn: Callable[[str], object] = lambda line: None,
    conventions: Conventions = AS_TYPED,
    *,
    unglossed: bool = False,
) -> list[Entry]:
    """A row for each sign, with times in its video. Check each `problem`.

    Each of `tiers` is TIER[=VIDEO][@left|right]. `person` is the user's choice for all of them.
    A file that holds nothing but signdex's own guesses has no rows, unless `tiers` names them.
    With `unglossed`, an annotation that is empty, "?" or left out is a row without a gloss.
    """
    document = read_document(path)
    try:
        signings = map_tiers(
            read_tiers(document, UNRECOGNISED if unglossed else ""),
            read_media(document),
            tiers,
            person is not None,
            lambda line: warn(f"{path}: {line}"),
            path.parent,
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
        entries += _entries(path, signing, conventions)
    kept = [one for one in entries if unglossed or one.glosses or one.problem]
    if signings and not kept:
        other = ", or leave out less" if conventions.leave_out else ""
        raise InputError(
            f"{path}: those tiers have no timed gloss. Choose others with --tier{other}."
        )
    return kept


def map_tiers(
    tiers: Sequence[Tier],
    videos: Sequence[Media],
    typed: Sequence[str],
    person_given: bool,
    warn: Callable[[str], object],
    folder: Path,
) -> list[Signing]:
    """Raises InputError, with the choices, wherever it would have to guess.

    Of signdex's own tiers, only the confirmed glosses are taken, unless `typed` names the tier.
    """
    choices = list(map(Choice.parse, typed))

    def taken(tier: Tier) -> list[Annotation]:
        is_named = any(choice.takes_guesses(tier) for choice in choices)
        return tier.annotations if is_named else tier.vouched_for

    if any(tier.automatic for tier in tiers) and not any(map(taken, tiers)):
        if guesses := [tier.name for tier in _gloss_tiers(tiers) if tier.annotations]:
            warn(
                "passed over, since its glosses are signdex's own guesses. Once you have checked "
                f"them, add them with --tier '{guesses[0]}'."
            )
        return []
    tiers = [tier for tier in tiers if tier.annotations]
    if not tiers:
        raise InputError("it has no annotations. Gloss some signs in ELAN first.")
    if not videos and not (choices and all(choice.video for choice in choices)):
        raise InputError("it links no video. Link one in ELAN, under Edit > Linked Files.")

    def refusal(cause: str) -> InputError:
        names = (f'"{t.name}"' + (f" ({t.participant})" if t.participant else "") for t in tiers)
        files = (f"{number}: {video.name}" for number, video in enumerate(videos, 1))
        return InputError(
            f"{cause}. Choose with --tier 'TIER=VIDEO', adding @left or @right where people share "
            f"a video. Tiers: {', '.join(names)}. Videos: {', '.join(files)}."
        )

    glossing = _gloss_tiers(tiers)
    chosen = {} if typed else dict.fromkeys(filter(taken, glossing), Choice(""))
    for choice in choices:
        named = list(filter(taken, _tiers_called(choice.tier, tiers)))
        if not named:
            warn(f'it has no annotations on a tier "{choice.tier}".')
        chosen |= dict.fromkeys(named, choice)
    if not chosen:
        raise refusal("no tier has that name" if typed else "no tier is plainly one of glosses")

    everyone = {_signer(tier) for tier in glossing}
    signings: dict[tuple[Media, PictureSide | None], Signing] = {}
    for tier, choice in chosen.items():
        signer = _signer(tier)
        fitting = [
            video
            for number, video in enumerate(videos, 1)
            if not choice.video or choice.video == str(number) or _is_named(video, choice.video)
        ]
        fitting = fitting or _unlinked(choice.video, videos, folder)
        if not fitting:
            raise refusal(f'it links no video "{choice.video}"')
        others = [other for other in glossing if _signer(other) != signer]
        own = [v for v in fitting if _shows(v, tier) and not any(_shows(v, o) for o in others)]
        if len(own or fitting) > 1:
            raise refusal(f'it is not clear which video shows the signer of "{tier.name}"')
        is_settled = own or choice.video or choice.side or (typed and person_given)
        if everyone - {signer} and signer and not is_settled:
            raise refusal(f'it is not clear which person in the video signs "{tier.name}"')
        (video,) = own or fitting
        signing = signings.setdefault((video, choice.side), Signing(signer, video, choice.side))
        for other in signing.tiers:
            if len({signing.signer, signer} - {""}) > 1:
                raise refusal(f'"{other.name}" and "{tier.name}" are two people in one video')
            if not typed and _without_hand(other) != _without_hand(tier):
                raise refusal(f'"{other.name}" and "{tier.name}" could both be the glosses')
        signing.tiers.append(replace(tier, annotations=taken(tier)))
    return list(signings.values())


def span_tiers(document: Document, listed: Sequence[TierInfo], typed: Sequence[str]) -> list[str]:
    """The names of the tiers whose spans are meant. Their annotations may all be empty."""
    timed = {tier.name for tier in listed if tier.spans}
    tiers = [tier for tier in read_tiers(document) if tier.name in timed]

    def refusal(cause: str) -> InputError:
        names = ", ".join(f'"{tier.name}"' for tier in tiers)
        advice = f"Choose with --tier, from: {names}." if tiers else "Mark some signs in ELAN."
        return InputError(f"{document.path}: {cause}. {advice}")

    chosen = [] if typed else _gloss_tiers(tiers)
    for name in typed:
        if not (named := _tiers_called(name, tiers)):
            raise refusal(f'it has no annotations on a tier "{name}"')
        chosen += named
    if not chosen or (not typed and len({tuple(_without_hand(tier)) for tier in chosen}) > 1):
        raise refusal("it is not clear which tier has the spans" if tiers else "it has no spans")
    if len(set(map(_signer, chosen)) - {""}) > 1:
        raise refusal("those tiers are of several people, and a run follows one")
    return list(dict.fromkeys(tier.name for tier in chosen))


def _tiers_called(name: str, tiers: Sequence[Tier]) -> list[Tier]:
    """By their own name, a pattern or their signer.

    A pattern passes over what only comments on the glosses, as "Gloss*" would "Gloss English".
    """
    if exact := [tier for tier in tiers if tier.name == name]:
        return exact
    fitting = [tier for tier in tiers if fits(tier.name, name)]
    if "signdex" not in folded(name):
        fitting = [tier for tier in fitting if not tier.automatic or tier.vouched_for] or fitting
    fitting = [tier for tier in fitting if not _is_commentary(tier)] or fitting
    parents, names = {tier.name: tier.parent for tier in tiers}, {tier.name for tier in fitting}

    def is_dependent(tier: Tier) -> bool:
        above = [tier.parent]
        while above[-1] and len(above) <= len(tiers):
            above.append(parents.get(above[-1], ""))
        return not names.isdisjoint(above)

    own = [tier for tier in fitting if not is_dependent(tier)]
    return own or [tier for tier in _gloss_tiers(tiers) if fits(_signer(tier), name)]


def _is_commentary(tier: Tier) -> bool:
    return bool(_NOT_GLOSS.search(folded(f"{tier.name} {tier.kind}")))


def _gloss_tiers(tiers: Sequence[Tier]) -> list[Tier]:
    """Those named so, or else the only tier. People's tiers come before signdex's own."""
    usable = [tier for tier in tiers if not _is_commentary(tier)]
    named = [tier for tier in usable if _GLOSS.search(folded(f"{tier.name} {tier.kind}"))]
    names = {tier.name for tier in named if not tier.automatic}
    named = [tier for tier in named if tier.parent not in names]
    top = [tier for tier in tiers if not tier.parent and not tier.automatic]
    only = [tier for tier in top if tier in usable and len(top) == 1]
    return [tier for tier in named if not tier.automatic] or only or named


def _words(name: str) -> list[str]:
    """Of "GlossL S1" and "glossl_s1", gloss, l and s1."""
    spaced = folded(re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=^[LR]H)", " ", name))
    return _GLOSS.sub(r" \g<0> ", spaced).split()


def _without_hand(tier: Tier) -> list[str]:
    return [word for word in _words(tier.name) if word not in _HANDS]


def _label(tier: Tier) -> str:
    """What a tier's name says of the person, such as S1, signer 2 or B."""
    rest = " ".join(word for word in _without_hand(tier) if not _GLOSS.search(word))
    found = re.search(r"\b(?:(?:signer|participant) \w+|[a-z]*\d+|[a-d])\b", rest)
    return found[0].upper() if found else ""


def _signer(tier: Tier) -> str:
    return tier.participant or _label(tier)


def _shows(video: Media, tier: Tier) -> bool:
    """Whether the video is named for the tier's person. A bare number could be any camera's."""
    name = f" {' '.join(_words(PurePath(video.name).stem))} "
    labels = (" ".join(_words(label)) for label in (tier.participant, _label(tier)))
    return any(len(label) > 1 and not label.isdigit() and f" {label} " in name for label in labels)


def _unlinked(name: str, linked: Sequence[Media], folder: Path) -> list[Media]:
    """A video that the file knows by another name, if it exists and its time offset is clear."""
    origins = {video.origin for video in linked} or {0}
    places = folder / name, folder / "../media" / name, Path(name)
    video = Media(PurePath(name).name, places, min(origins))
    return [video] if len(origins) == 1 and video.find() else []


def _is_named(video: Media, pattern: str) -> bool:
    name = PurePath(pattern).name
    return fits(video.name, name) or fits(PurePath(video.name).stem, name)


def _entries(path: Path, signing: Signing, conventions: Conventions) -> list[Entry]:
    media = signing.media
    file = media.find()
    if file is None:
        missing = (
            f"{path}: its video {media.name} was not found. Put it, or its .pose file, beside the "
            "ELAN file, or link it again in ELAN."
        )
        return [Entry(path.parent / media.name, (), problem=missing)]
    entries = []
    for start, end, gloss, name, variant in _merged(signing.tiers, conventions):
        start, end = start + media.origin, end + media.origin
        if not gloss and not 0 <= start < end:
            continue
        problem = (
            f'{path}: "{gloss}" ({name}) has no length, or lies before the video starts. '
            "Correct its times in ELAN."
        )
        entries.append(
            Entry(
                file, (gloss,) if gloss else (), variant=variant, signer=signing.signer,
                start=start / 1000, end=end / 1000,
                person=signing.side, problem=None if 0 <= start < end else problem,
            )
        )  # fmt: skip
    return entries


def _merged(tiers: Sequence[Tier], conventions: Conventions) -> list[TimedGloss]:
    """One sign for a gloss that both hands have at once. One that is left out has no gloss."""
    by_gloss: defaultdict[str, list[tuple[TimedGloss, Tier]]] = defaultdict(list)
    for tier in tiers:
        for name, text, times, variant in tier.annotations:
            if times:
                typed = "" if text == UNRECOGNISED else unicodedata.normalize("NFC", text)
                gloss = conventions.gloss(typed)
                by_gloss[gloss].append(((*times, gloss, name, variant), tier))
    signs: list[TimedGloss] = []
    for alike in by_gloss.values():
        groups: list[list[tuple[TimedGloss, Tier]]] = []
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


def _as_signs(overlapping: list[tuple[TimedGloss, Tier]]) -> list[TimedGloss]:
    """Where one hand is held while the other repeats the sign, each repetition is a sign."""
    by_tier: defaultdict[Tier, list[TimedGloss]] = defaultdict(list)
    for sign, tier in overlapping:
        by_tier[tier].append(sign)
    busiest = max(by_tier.values(), key=len)
    if len(busiest) > 1:
        return busiest
    starts, ends, *_ = zip(*(sign for sign, _ in overlapping), strict=True)
    shortest = min((sign for sign, _ in overlapping), key=lambda sign: sign[1] - sign[0])
    # A hand that stays up through the next signs must not draw them into the example.
    lingers = max(ends) - min(starts) > 2 * (shortest[1] - shortest[0])
    return [shortest if lingers else (min(starts), max(ends), *busiest[0][2:])]
