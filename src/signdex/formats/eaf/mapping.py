"""Which tiers of an ELAN file hold glosses, whose they are, and which video shows that person."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Literal, NamedTuple

from signdex.errors import InputError
from signdex.formats.eaf.document import Annotation, Tier
from signdex.formats.eaf.media import Media
from signdex.formats.reading import folded

PictureSide = Literal["left", "right"]

_GLOSS = re.compile(r"glos\w*?(?=(?:[lr]h?)?\b|\d)|lemma|lexem")
_NOT_GLOSS = re.compile(r"transl|comment|mouth|meaning|note|candidates")
_HANDS = {"l", "r", "lh", "rh", "left", "right", "hand", "dh", "ndh", "nondh", "dom", "ndom",
          "nondom", "non", "dominant", "nondominant", "strong", "weak", "h1", "h2"}  # fmt: skip
_SIDES: dict[str, PictureSide] = {"left": "left", "right": "right"}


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
        return spelled_out and _fits(tier.name, self.tier)


@dataclass
class Signing:
    """One person's gloss tiers, a tier for each hand or one for both."""

    signer: str
    media: Media
    side: PictureSide | None
    tiers: list[Tier] = field(default_factory=list)


def map_tiers(
    tiers: Sequence[Tier],
    videos: Sequence[Media],
    typed: Sequence[str],
    person_given: bool,
    warn: Callable[[str], object],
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
    if not videos:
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
        named = [tier for tier in tiers if tier.name == choice.tier]
        named = named or [tier for tier in tiers if _fits(tier.name, choice.tier)]
        named = named or [tier for tier in glossing if _fits(_signer(tier), choice.tier)]
        named = list(filter(taken, named))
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


def _gloss_tiers(tiers: Sequence[Tier]) -> list[Tier]:
    """Those named so, or else the only tier. People's tiers come before signdex's own."""
    usable = [tier for tier in tiers if not _NOT_GLOSS.search(folded(f"{tier.name} {tier.kind}"))]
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


def _is_named(video: Media, pattern: str) -> bool:
    name = PurePath(pattern).name
    return _fits(video.name, name) or _fits(PurePath(video.name).stem, name)


def _fits(name: str, pattern: str) -> bool:
    return folded(name) == folded(pattern) or fnmatchcase(folded(name), folded(pattern))
