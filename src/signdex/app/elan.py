"""Working on a tier of someone's own ELAN file, and saving it back into a copy."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from signdex.app.answers import ElanAnswer, ElanFileAnswer, TierAnswer, TimedSignAnswer
from signdex.app.glossing import Signs, label_of
from signdex.app.upload import Upload
from signdex.errors import InputError
from signdex.formats.eaf.corpus import span_tiers
from signdex.formats.eaf.document import (
    UNRECOGNISED,
    Document,
    origin_of,
    read_document,
    read_media,
)
from signdex.formats.eaf.tiers import (
    TimedText,
    find_tier,
    list_tiers,
    read_annotations,
    write_annotations,
)
from signdex.spotting.results import TimedSign
from signdex.support.reading import digest_of, folded
from signdex.track import Track


@dataclass(frozen=True)
class ElanFile:
    """An upload that waits for its recording."""

    name: str
    content: bytes
    document: Document

    @classmethod
    def read(cls, upload: Upload) -> "ElanFile":
        with upload.opened() as path:
            document = replace(read_document(path), path=Path(upload.name))
        return cls(upload.name, upload.file.path.read_bytes(), document)

    def answer(self, key: str) -> ElanFileAnswer:
        tiers, likely = list_tiers(self.document), []
        if not tiers:
            raise InputError(f"{self.name}: it has no tiers. Open its video alone instead.")
        with suppress(InputError):  # The person chooses in any case.
            likely = span_tiers(self.document, tiers, ())
        tiers.sort(key=lambda tier: (tier.name not in likely, bool(tier.parent), -tier.spans))
        return ElanFileAnswer(
            id=key,
            media=[media.name for media in read_media(self.document)],
            tiers=[TierAnswer(name=one.name, annotations=one.spans) for one in tiers],
        )


class OpenTier:
    """One tier of an ElanFile, on the clock of the recording called `recording`."""

    def __init__(self, file: ElanFile, tier: str, recording: str) -> None:
        self.file, self._recording = file, recording
        self.about = ElanAnswer(
            file=file.name, digest=digest_of(file.content), tier=tier,
            parent=find_tier(file.document, tier).get("PARENT_REF", ""),
            origin=origin_of(file.document, Path(recording)), beyond=[],
        )  # fmt: skip
        self.annotations = read_annotations(file.document, tier, self.about["origin"])

    def within(self, track: Track) -> tuple[ElanAnswer, dict[str, TimedText], list[str]]:
        """What a passage keeps about it, its annotations by the id of their sign, and warnings."""
        if not track.timed:
            raise InputError(f"{self._recording}: it has no times, which an ELAN file needs.")
        first, last = track.whole
        numbered = {str(number): one for number, one in enumerate(self.annotations)}
        beyond = [key for key, one in numbered.items() if one.start >= last or one.end <= first]
        warnings = []
        linked = [media.name for media in read_media(self.file.document)]
        if linked and _stem(self._recording) not in map(_stem, linked):
            warnings.append(f"{self.file.name}: it links {linked[0]}, not {self._recording}.")
        if beyond:
            warnings.append(
                f"annotations outside the recording are not shown, and stay as they are: "
                f"{len(beyond)} of {len(numbered)}."
            )
        for key in beyond:
            del numbered[key]
        about = self.about.copy()
        about["beyond"] = beyond
        return about, numbered, warnings


def with_text(sign: TimedSign, annotation: TimedText) -> TimedSign:
    """What the file says takes the place of a guess."""
    if annotation.text in ("", UNRECOGNISED):
        return sign
    return replace(sign, gloss=annotation.text, variant="", confirmed=annotation.confirmed)


def edited_copy(original: Path, about: ElanAnswer, signs: Signs) -> bytes:
    """A person's own tier cannot mark a guess, so there an unconfirmed sign keeps its old text.

    It loses that only if they have rejected it.
    """
    document = replace(read_document(original), path=Path(about["file"]))
    annotations = read_annotations(document, about["tier"], about["origin"])
    old = {str(number): one for number, one in enumerate(annotations)}
    automatic = any(one.automatic for one in list_tiers(document) if one.name == about["tier"])

    def edited(sign: TimedSignAnswer) -> TimedText:
        was = old.get(sign["id"], TimedText(0, 0, ""))
        kept = "" if was.text in sign["rejected"] else was.text
        text = label_of(sign) if sign["confirmed"] else kept
        if automatic and not sign["confirmed"]:
            text = sign["gloss"] or UNRECOGNISED
        return TimedText(sign["start"], sign["end"], text, was.id, sign["confirmed"])

    content = [*map(edited, signs.values()), *(old[key] for key in about["beyond"])]
    return write_annotations(document, about["tier"], content, about["origin"])


def _stem(name: str) -> str:
    return folded(PurePath(name).stem)
