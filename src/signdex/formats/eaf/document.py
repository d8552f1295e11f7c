"""An `.eaf` file to its XML tree and its tiers."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from signdex.errors import InputError
from signdex.formats.reading import MEGABYTE, read_bytes

SIZE_LIMIT = 50 * MEGABYTE
ELEMENT_LIMIT = 1_500_000
DEPTH_LIMIT = 20
AUTOMATIC = "signdex (automatic)"
"""The annotator of the tiers that signdex writes."""
CONFIRMED = "confirmed"
"""The role of the tier that marks those of signdex's glosses that a person has checked."""
UNRECOGNISED = "?"
"""Stands in for the gloss of a sign that has none."""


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


def read_tiers(document: Document) -> list[Tier]:
    times = _times(document)
    marks = f"TIER[@LINGUISTIC_TYPE_REF='signdex {CONFIRMED}']/ANNOTATION/*"
    confirmed = {
        mark.get("ANNOTATION_REF")
        for mark in document.root.iterfind(marks)
        if mark.findtext("ANNOTATION_VALUE", "").strip().casefold() == "yes"
    }
    tiers = []
    for tier in document.root.iterfind("TIER"):
        annotations = []
        for element in tier.iterfind("ANNOTATION/*"):
            if text := " ".join(element.findtext("ANNOTATION_VALUE", "").split()):
                name = element.get("ANNOTATION_ID", "")
                annotations.append(Annotation(name, text, times.get(element)))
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
