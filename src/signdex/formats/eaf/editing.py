"""Adding signdex's tiers to an ELAN document, without disturbing what is there."""

import re
from collections import deque
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from signdex.formats.eaf.document import AUTOMATIC, Document

SECTIONS = ("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE",
            "CONSTRAINT", "CONTROLLED_VOCABULARY")  # fmt: skip
"""In the order that the schema demands, as far as the last that is ever added."""
ASSOCIATION = "Symbolic_Association"
GLOSS = "gloss"
VOCABULARY = "signdex glosses"
_VOCABULARY_REF = "CONTROLLED_VOCABULARY_REF"
_NO_LANGUAGE = "und"
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
_BREAKS = re.compile("[\t\n\v\f\r\x85\u2028\u2029]+")
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    """On one line, and without the characters that XML cannot hold or that steer a terminal."""
    return _NOT_TEXT.sub("\ufffd", _BREAKS.sub(" ", text))


def milliseconds(start: float, end: float, origin: int = 0) -> tuple[int, int] | None:
    """Counted from `origin`, and at least one long. None if it is over by then."""
    first, last = (round(1000 * time) - origin for time in (start, end))
    last = max(last, first + 1)
    return (max(first, 0), last) if last > 0 else None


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
        self._vocabularies: dict[str, dict[str, str]] = {}

    def add_tier(self, role: str, whose: str, label: str = "") -> Element:
        """An empty independent tier. `label` ends its name, as for one of two hands."""
        return self._tier(role, role, whose, f"{whose} {label}", TIME_ALIGNABLE="true")

    def add_annotation(self, tier: Element, start: int, end: int, text: str) -> Element:
        slots = {"TIME_SLOT_REF1": self.add_slot(start), "TIME_SLOT_REF2": self.add_slot(end)}
        return self._annotate(tier, "ALIGNABLE_ANNOTATION", slots, text)

    def add_child_tier(
        self, role: str, parent: Element, texts: Mapping[str, str], label: str | None = None
    ) -> Element:
        """A text for some annotations of `parent`, by their ids, which moves with them in ELAN.

        `label` ends its name, in place of the participant.
        """
        self._section("CONSTRAINT", STEREOTYPE=ASSOCIATION)
        whose = parent.get("PARTICIPANT", "")
        kind = f"dependent {role}" if role == GLOSS else role  # A type cannot be of both kinds.
        tier = self._tier(
            role, kind, whose, whose if label is None else label,
            TIME_ALIGNABLE="false", CONSTRAINTS=ASSOCIATION,
        )  # fmt: skip
        tier.set("PARENT_REF", parent.attrib["TIER_ID"])
        self.add_children(tier, texts)
        return tier

    def add_children(self, tier: Element, texts: Mapping[str, str]) -> None:
        for parent, text in texts.items():
            self._annotate(tier, "REF_ANNOTATION", {"ANNOTATION_REF": parent}, text)

    def set_text(self, tier: Element, annotation: Element, text: str) -> None:
        """ELAN restores the text of the vocabulary's entry that an annotation names."""
        annotation[:] = [value := Element("ANNOTATION_VALUE")]
        value.text = text
        annotation.attrib.pop("CVE_REF", None)
        if entry := self._entries(tier.get("LINGUISTIC_TYPE_REF", "")).get(text):
            annotation.set("CVE_REF", entry)

    def use_vocabulary(self, tier: Element, words: Iterable[str]) -> None:
        """Offer `words` on `tier`, and on the other tiers of its type, which is signdex's own."""
        self._section("LANGUAGE", LANG_ID=_NO_LANGUAGE)
        vocabulary = self._section("CONTROLLED_VOCABULARY", CV_ID=VOCABULARY)
        if not len(vocabulary):
            SubElement(vocabulary, "DESCRIPTION", LANG_REF=_NO_LANGUAGE).text = "From signdex"
        kind = tier.attrib["LINGUISTIC_TYPE_REF"]
        self._section("LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=kind).set(_VOCABULARY_REF, VOCABULARY)
        self._vocabularies.clear()
        entries = self._entries(kind)
        numbers = count(_highest(entries.values()) + 1)
        for word in words:
            if word not in entries:
                entries[word] = f"signdex{next(numbers)}"
                entry = SubElement(vocabulary, "CV_ENTRY_ML", CVE_ID=entries[word])
                SubElement(entry, "CVE_VALUE", LANG_REF=_NO_LANGUAGE).text = word
        for annotation in tier.iterfind("ANNOTATION/*"):
            self.set_text(tier, annotation, annotation.findtext("ANNOTATION_VALUE", ""))

    def add_slot(self, time: int, *, aligned: bool = True) -> str:
        """An unaligned slot gets only its place among the others from `time`."""
        name = f"ts{next(self._slot_numbers)}"
        value = {"TIME_VALUE": str(time)} if aligned else {}
        self._new_slots.append((time, Element("TIME_SLOT", {"TIME_SLOT_ID": name, **value})))
        return name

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

    def _entries(self, kind: str) -> dict[str, str]:
        """The id of each word in the vocabulary of a linguistic type."""
        if kind not in self._vocabularies:
            types = self._root.iterfind("LINGUISTIC_TYPE")
            used = {
                one.get(_VOCABULARY_REF) for one in types if one.get("LINGUISTIC_TYPE_ID") == kind
            }
            self._vocabularies[kind] = {
                value.text or "": entry.get("CVE_ID", "")
                for vocabulary in self._root.iterfind("CONTROLLED_VOCABULARY")
                if vocabulary.get("CV_ID") in used
                for entry in vocabulary.iterfind("CV_ENTRY_ML")
                for value in entry.iterfind("CVE_VALUE")
            }
        return self._vocabularies[kind]

    def _tier(self, role: str, kind: str, whose: str, label: str, **traits: str) -> Element:
        base = f"signdex {kind}"
        self._section(
            "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=base, GRAPHIC_REFERENCES="false", **traits
        )
        taken = {tier.get("TIER_ID") for tier in self._root.iterfind("TIER")}
        first = f"signdex {role} {label.strip()}".strip()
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

    def _annotate(self, tier: Element, tag: str, links: dict[str, str], text: str) -> Element:
        self._annotations += 1
        attributes = {"ANNOTATION_ID": f"a{self._annotations}", **links}
        annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, attributes)
        SubElement(annotation, "ANNOTATION_VALUE").text = text
        return annotation


def _highest(ids: Iterable[str]) -> int:
    return max(map(int, re.findall("[0-9]{1,18}", " ".join(ids))), default=0)
