"""An `.eaf` file's XML tree, its tiers, and the recordings that it links."""

import mimetypes
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, ParseError, SubElement, TreeBuilder

from signdex.errors import InputError
from signdex.support.reading import MEGABYTE, find_spelling, folded, read_bytes
from signdex.video import VIDEO_SUFFIXES

SIZE_LIMIT = 50 * MEGABYTE
ELEMENT_LIMIT = 1_500_000
DEPTH_LIMIT = 20
AUTOMATIC = "signdex (automatic)"
"""The annotator of the tiers that signdex writes."""
CONFIRMED = "confirmed"
"""The role of the tier that marks those of signdex's glosses that a person has checked."""
VARIANT = "variant"
"""The role of the tier that gives a gloss with its variant, as in "dead (2)"."""
UNRECOGNISED = "?"
"""Stands in for the gloss of a sign that has none."""

POINT_SUFFIXES = (".pose", ".csv")
_LINKS = {"MEDIA_DESCRIPTOR": "MEDIA_URL", "LINKED_FILE_DESCRIPTOR": "LINK_URL"}
_UNWRITABLE = re.compile("[\\\\\x00-\x1f\ud800-\udfff\ufffe\uffff]")
"""What XML cannot hold, and the backslash, which readers take for a folder's separator."""


@dataclass(frozen=True)
class Document:
    path: Path
    root: Element

    def number(self, element: Element, attribute: str) -> int | None:
        value = element.get(attribute, "").strip()
        if value and not re.fullmatch(r"[-+]?[0-9]{1,18}", value):
            raise InputError(
                f'{self.path}: the {attribute} "{value[:40]}" is not whole milliseconds. '
                "Correct it, or save the file again in ELAN."
            )
        return int(value) if value else None


class Annotation(NamedTuple):
    id: str
    text: str
    times: tuple[int, int] | None
    """Milliseconds on the document's timeline. None for a part of a parent, with no own times."""
    variant: str = ""


@dataclass(frozen=True, eq=False)
class Tier:
    name: str
    kind: str
    """Its linguistic type."""
    participant: str
    parent: str
    automatic: bool
    annotations: list[Annotation]
    """Those that have text."""
    vouched_for: list[Annotation]
    """Those that a person wrote, or confirmed."""


def is_eaf(path: Path) -> bool:
    return path.suffix.lower() == ".eaf"


def read_document(path: Path) -> Document:
    content = read_bytes(path, SIZE_LIMIT)
    if content.count(b"<") - content.count(b"</") > ELEMENT_LIMIT:
        raise InputError(f"{path}: it has over {ELEMENT_LIMIT:,} elements. Split it into parts.")
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import DefusedXMLParser

    parser = DefusedXMLParser(target=TreeBuilder(insert_comments=True, insert_pis=True))
    try:
        parser.feed(content)
        root = parser.close()
    except DefusedXmlException as error:
        raise InputError(
            f"{path}: it declares XML entities, which ELAN never writes and which can exhaust "
            "memory. Remove its <!DOCTYPE>, or ask for the file again."
        ) from error
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(
            f"{path}: this is not an ELAN file, or it is damaged ({error}). Save it again in ELAN."
        ) from error
    header = root.find("HEADER")
    too_deep = root.find("/".join("*" * DEPTH_LIMIT)) is not None
    if root.tag != "ANNOTATION_DOCUMENT" or header is None or too_deep:
        raise InputError(f"{path}: this is XML, but not an ELAN file. Name an .eaf file.")
    if header.get("TIME_UNITS", "milliseconds") != "milliseconds":
        raise InputError(f"{path}: its times are in frames. Save it again in a current ELAN.")
    return Document(path, root)


def text_of(annotation: Element) -> str:
    return " ".join(annotation.findtext("ANNOTATION_VALUE", "").split())


def remarks_on(document: Document, role: str) -> dict[str, str]:
    """What signdex's dependent tiers of this role say, by the id of the annotation meant."""
    remarks = document.root.iterfind(f"TIER[@LINGUISTIC_TYPE_REF='signdex {role}']/ANNOTATION/*")
    return {one.get("ANNOTATION_REF", ""): text_of(one) for one in remarks}


def confirmed_ids(document: Document) -> set[str]:
    marks = remarks_on(document, CONFIRMED)
    return {name for name, mark in marks.items() if mark.casefold() == "yes"}


def read_tiers(document: Document, blank: str = "") -> list[Tier]:
    """An annotation without text is left out, unless there is a `blank` to stand for it."""
    times, confirmed = _times(document), confirmed_ids(document)
    labels = remarks_on(document, VARIANT)
    tiers = []
    for tier in document.root.iterfind("TIER"):
        annotations = []
        for element in tier.iterfind("ANNOTATION/*"):
            if text := text_of(element) or blank:
                name = element.get("ANNOTATION_ID", "")
                # A gloss that was corrected no longer fits its label, and so loses the variant.
                label = labels.get(name, "")
                variant = label[len(text) + 2 : -1] if label.startswith(f"{text} (") else ""
                annotations.append(Annotation(name, text, times.get(element), variant))
        automatic = tier.get("ANNOTATOR") == AUTOMATIC
        tiers.append(
            Tier(
                tier.get("TIER_ID", ""), tier.get("LINGUISTIC_TYPE_REF", ""),
                tier.get("PARTICIPANT", "").strip(), tier.get("PARENT_REF", ""),
                automatic, annotations,
                [one for one in annotations if not automatic or one.id in confirmed],
            )
        )  # fmt: skip
    return tiers


def _times(document: Document) -> dict[Element, tuple[int, int]]:
    """Of each aligned annotation, and of each that is its parent's only child on its tier."""
    root = document.root
    slots = {
        slot.get("TIME_SLOT_ID"): document.number(slot, "TIME_VALUE")
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
    }
    times = {}
    for element in root.iterfind("TIER/ANNOTATION/ALIGNABLE_ANNOTATION"):
        start, end = (slots.get(element.get(f"TIME_SLOT_REF{which}")) for which in (1, 2))
        if start is not None and end is not None:
            times[element] = start, end
    heirs: dict[str | None, list[Element]] = {}
    for tier in root.iterfind("TIER"):
        children = tier.findall("ANNOTATION/REF_ANNOTATION")
        siblings = Counter(child.get("ANNOTATION_REF") for child in children)
        for child in children:
            if siblings[parent := child.get("ANNOTATION_REF")] == 1:
                heirs.setdefault(parent, []).append(child)
    timed = list(times)
    for element in timed:
        for child in heirs.pop(element.get("ANNOTATION_ID"), []):
            times[child] = times[element]
            timed.append(child)
    return times


@dataclass(frozen=True)
class Media:
    name: str
    places: tuple[Path, ...]
    """Where it may be, likeliest first."""
    origin: int
    """Its own time, in milliseconds, at which the document's timeline begins."""

    def find(self) -> Path | None:
        """The file or, failing that, a `.pose` file that was made from it."""
        places = [*self.places, *(place.with_suffix(".pose") for place in self.places)]
        return next(filter(os.path.isfile, map(find_spelling, places)), None)


def read_media(document: Document) -> list[Media]:
    """The linked videos or, if there are none, the linked files of points. Sound is left out."""
    videos: dict[Media, None] = {}
    points: dict[Media, None] = {}
    for tag, attribute in _LINKS.items():
        for link in document.root.iterfind(f"HEADER/{tag}"):
            urls = [link.get(f"RELATIVE_{attribute}", ""), link.get(attribute, "")]
            names = [name for name in map(_path_in, urls) if PurePosixPath(name).stem.strip(".")]
            if not names:
                continue
            bare = PurePosixPath(names[0]).name
            homes = (*names, bare, f"../media/{bare}")
            # ELAN leaves a space or "%" as it is, and other programs escape them.
            spellings = [form(one) for one in homes for form in (str, _unescaped)]
            # A path that starts with "//" would make Windows call on another computer.
            places = [document.path.parent / one for one in spellings if not one.startswith("//")]
            is_literal = any(os.path.isfile(one) for one in places if one.name == bare)  # noqa: PTH113
            name = PurePosixPath(bare if is_literal else _unescaped(bare))
            origin = document.number(link, "TIME_ORIGIN") or 0
            media = Media(name.name, tuple(dict.fromkeys(places)), origin)
            if name.suffix.lower() in POINT_SUFFIXES:
                points[media] = None
            elif name.suffix.lower() in VIDEO_SUFFIXES or "video" in link.get("MIME_TYPE", ""):
                videos[media] = None
    return list(videos or points)


def origin_of(document: Document, recording: Path) -> int:
    """The time offset of the linked file that `recording` is, or was tracked from."""
    linked = read_media(document)
    same = [one for one in linked if (at := one.find()) and at.resolve() == recording.resolve()]
    named = [one for one in linked if folded(Path(one.name).stem) == folded(recording.stem)]
    origins = {one.origin for one in same or named or linked} or {0}
    if len(origins) > 1:
        choices = ", ".join(f"{one.name} ({one.origin} ms)" for one in linked)
        raise InputError(
            f"{document.path}: its videos have different time offsets, and the name "
            f"{recording.name} does not tell which applies. Name it as one of: {choices}."
        )
    return origins.pop()


def link_recording(header: Element, recording: Path, folder: Path | None) -> None:
    """ELAN cannot play a file of points, so the video of that name is linked if it lies there."""
    if folder and recording.suffix.lower() in POINT_SUFFIXES:
        suffixes = sorted(VIDEO_SUFFIXES, key=lambda suffix: (suffix != ".mp4", suffix))
        beside = (recording.with_suffix(s) for one in suffixes for s in (one, one.upper()))
        recording = next(filter(os.path.isfile, beside), recording)
    playable = recording.suffix.lower() not in POINT_SUFFIXES
    tag = "MEDIA_DESCRIPTOR" if playable else "LINKED_FILE_DESCRIPTOR"
    guess = mimetypes.guess_type(f"a{recording.suffix}")[0] or ""
    kind = guess if guess.startswith("video/") else "video/*" if playable else "unknown"
    relative = _relative_url(recording, folder)
    absolute = _absolute_url(recording) if folder else f"file://{relative[1:]}"
    link = SubElement(header, tag, {_LINKS[tag]: absolute, f"RELATIVE_{_LINKS[tag]}": relative})
    link.set("MIME_TYPE", kind)
    header[:] = sorted(header, key=lambda one: one.tag == "PROPERTY")


def move_links(document: Document, folder: Path) -> None:
    """Keep the links true for a copy of the document in `folder`, in a form that ELAN follows."""
    home = document.path.parent
    for tag, attribute in _LINKS.items():
        for link in document.root.iterfind(f"HEADER/{tag}"):
            for key in {attribute, f"RELATIVE_{attribute}"} & link.attrib.keys():
                if _is_escaped(link.attrib[key], home):
                    link.set(key, _literal(_unescaped(link.attrib[key])))
    if home.resolve() == folder.resolve():
        return
    links = [(f"HEADER/{tag}", f"RELATIVE_{attribute}") for tag, attribute in _LINKS.items()]
    for where, attribute in [*links, ("EXTERNAL_REF[@TYPE='ecv']", "VALUE")]:
        for link in document.root.iterfind(where):
            name = link.get(attribute, "").removeprefix("file:")
            if name and not re.match(r"[/\\]|\w+:", name):
                link.set(attribute, f"{_relative_url(home, folder)}/{name.removeprefix('./')}")


def relative_name(file: Path, folder: Path | None) -> str:
    """How a file in `folder` names `file`. Without a folder, it is to lie beside it."""
    if folder is None:
        return file.name
    place = file.parent.resolve() / file.name
    same_drive = place.drive == folder.resolve().drive
    return Path(os.path.relpath(place, folder.resolve()) if same_drive else place).as_posix()


def _relative_url(file: Path, folder: Path | None) -> str:
    name = _literal(relative_name(file, folder))
    return name if name.startswith("..") or Path(name).is_absolute() else f"./{name}"


def _absolute_url(file: Path) -> str:
    return f"file:///{_literal(file.resolve().as_posix()).removeprefix('/')}"


def _literal(name: str) -> str:
    """ELAN never decodes a link, so only what no link can hold is escaped."""
    return _UNWRITABLE.sub(lambda found: quote(os.fsencode(found[0])), name)


def _unescaped(name: str) -> str:
    return unquote(name, errors="surrogateescape")


def _is_escaped(url: str, home: Path) -> bool:
    """Whether a link leads to a file only once it is decoded."""
    name = _path_in(url)
    if "%" not in name or _unescaped(name).startswith("//"):
        return False
    as_written, decoded = (os.path.isfile(home / one) for one in (name, _unescaped(name)))  # noqa: PTH113
    return decoded and not as_written


def _path_in(url: str) -> str:
    """Of "file:///C:/a.mp4", "C:/a.mp4". An address elsewhere gives only its file's name."""
    url = url.strip().replace("\\", "/")
    if re.match(r"(?i)(?!file)\w{2,}://", url):
        return url.rpartition("/")[2]
    return re.sub(r"(?i)^file:(?://(?:localhost)?(?=/))?(?:/(?=[a-z]:))?", "", url)
