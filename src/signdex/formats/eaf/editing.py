"""Adding signdex's tiers to an ELAN document, without disturbing what is there."""

import re
from collections import deque
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from signdex.formats.eaf.document import AUTOMATIC, Document

SECTIONS = ("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE",
            "CONSTRAINT")  # fmt: skip
"""In the order that the schema demands, as far as the last that is ever added."""
ASSOCIATION = "Symbolic_Association"
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"


def new_document() -> Document:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", AUTHOR="signdex", DATE=now, FORMAT="3.0", VERSION="3.0")
    root.set(_SCHEMA, "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    return Document(Path(), root)


class Editor:
    """Every name and id that it gives is new to the document."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._root = root = document.root
        self.header = self._section("HEADER")
        self._slots = self._section("TIME_ORDER")
        last = self.header.find("PROPERTY[@NAME='lastUsedAnnotationId']")
        if last is None:
            last = SubElement(self.header, "PROPERTY", NAME="lastUsedAnnotationId")
        self._last_id = last
        ids = [one.get("ANNOTATION_ID", "") for one in root.iterfind("TIER/ANNOTATION/*")]
        self._annotations = _highest([*ids, last.text or ""])
        self._slot_numbers = count(_highest(s.get("TIME_SLOT_ID", "") for s in self._slots) + 1)
        self._new_slots: list[tuple[int, Element]] = []

    def add_tier(self, role: str, whose: str, values: Iterable[tuple[int, int, str]]) -> Element:
        """A tier of (start, end, text), in milliseconds."""
        tier = self._tier(role, whose, TIME_ALIGNABLE="true")
        for start, end, text in values:
            slots = {"TIME_SLOT_REF1": self._slot(start), "TIME_SLOT_REF2": self._slot(end)}
            self._annotate(tier, "ALIGNABLE_ANNOTATION", slots, text)
        return tier

    def add_child_tier(self, role: str, parent: Element, texts: Iterable[str | None]) -> None:
        """A text or None for each annotation of `parent`, which moves with it in ELAN."""
        self._section("CONSTRAINT", STEREOTYPE=ASSOCIATION)
        whose = parent.get("PARTICIPANT", "")
        tier = self._tier(role, whose, TIME_ALIGNABLE="false", CONSTRAINTS=ASSOCIATION)
        tier.set("PARENT_REF", parent.attrib["TIER_ID"])
        for annotation, text in zip(parent.iterfind("ANNOTATION/*"), texts, strict=True):
            if text is not None:
                link = {"ANNOTATION_REF": annotation.attrib["ANNOTATION_ID"]}
                self._annotate(tier, "REF_ANNOTATION", link, text)

    def to_bytes(self) -> bytes:
        self._last_id.text = str(self._annotations)
        self._place_slots()
        indent(self._root, "    ")
        content: bytes = tostring(self._root, "UTF-8", xml_declaration=True)
        # ElementTree leaves a carriage return in text bare, which reads back as a line feed.
        return content.replace(b"\r", b"&#13;") + b"\n"

    def _place_slots(self) -> None:
        """Put each new slot before the first aligned slot that is later.

        ELAN orders aligned slots by time and unaligned ones by position, and cannot open a file
        in which the two orders conflict.
        """
        waiting = deque(sorted(self._new_slots, key=lambda new: new[0]))
        placed = []
        for slot in self._slots:
            time = self._document.number(slot, "TIME_VALUE")
            while time is not None and waiting and waiting[0][0] < time:
                placed.append(waiting.popleft()[1])
            placed.append(slot)
        self._slots[:] = [*placed, *(slot for _, slot in waiting)]
        self._new_slots.clear()

    def _tier(self, role: str, whose: str, **kind: str) -> Element:
        base = f"signdex {role}"
        self._section(
            "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=base, GRAPHIC_REFERENCES="false", **kind
        )
        taken = {tier.get("TIER_ID") for tier in self._root.iterfind("TIER")}
        first = f"{base} {whose}".strip()
        names = (f"{first} {number}" if number > 1 else first for number in count(1))
        name = next(name for name in names if name not in taken)
        tier = self._section("TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=base, ANNOTATOR=AUTOMATIC)
        if whose:
            tier.set("PARTICIPANT", whose)
        return tier

    def _section(self, tag: str, **attributes: str) -> Element:
        """The child of the root that has the first of these attributes, made if there is none."""
        key = list(attributes.items())[:1]
        for element in self._root.iterfind(tag):
            if all(element.get(name) == value for name, value in key):
                return element
        earlier = SECTIONS[: SECTIONS.index(tag) + 1]
        place = max(place for place, one in enumerate(self._root, 1) if one.tag in earlier)
        self._root.insert(place, element := Element(tag, attributes))
        return element

    def _slot(self, time: int) -> str:
        name = f"ts{next(self._slot_numbers)}"
        slot = Element("TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(time))
        self._new_slots.append((time, slot))
        return name

    def _annotate(self, tier: Element, tag: str, links: dict[str, str], text: str) -> None:
        self._annotations += 1
        attributes = {"ANNOTATION_ID": f"a{self._annotations}", **links}
        annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, attributes)
        SubElement(annotation, "ANNOTATION_VALUE").text = text


def _highest(ids: Iterable[str]) -> int:
    return max(map(int, re.findall("[0-9]{1,18}", " ".join(ids))), default=0)
