"""ELAN files as corpora have them, and a plain reading of those that signdex writes."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement


def save_eaf(path, tiers, videos=("talk.mp4",), origins=()):
    """`tiers` maps a name, or (name, participant), to its (start, end, text) in milliseconds."""
    root = Element("ANNOTATION_DOCUMENT", AUTHOR="", DATE="2020-01-01T00:00:00Z", VERSION="3.0")
    header = SubElement(root, "HEADER", TIME_UNITS="milliseconds")
    for number, video in enumerate(videos):
        link = SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=f"file:///C:/corpus/{video}")
        link.attrib |= {"MIME_TYPE": "video/mp4", "RELATIVE_MEDIA_URL": f"./{video}"}
        if origins:
            link.set("TIME_ORIGIN", str(origins[number]))
    slots = SubElement(root, "TIME_ORDER")
    for key, annotations in tiers.items():
        name, participant = (key, "") if isinstance(key, str) else key
        tier = SubElement(root, "TIER", TIER_ID=name, PARTICIPANT=participant)
        tier.set("LINGUISTIC_TYPE_REF", "default-lt")
        for *times, text in annotations:
            annotation = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
            annotation.set("ANNOTATION_ID", f"a{len(slots) // 2 + 1}")
            for which, time in enumerate(times, 1):
                slot = SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=f"ts{len(slots) + 1}")
                slot.attrib |= {} if time is None else {"TIME_VALUE": str(time)}
                annotation.set(f"TIME_SLOT_REF{which}", slot.get("TIME_SLOT_ID"))
            SubElement(annotation, "ANNOTATION_VALUE").text = text
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="default-lt")
    ElementTree.ElementTree(root).write(path, "UTF-8", xml_declaration=True)
    return path


def tiers_in(content):
    """Each tier's (start, end, text), or just the texts where they hang on another tier."""
    root = ElementTree.fromstring(content)
    times = {s.get("TIME_SLOT_ID"): int(s.get("TIME_VALUE")) for s in root.iter("TIME_SLOT")}

    def value(annotation):
        text = annotation.findtext("ANNOTATION_VALUE")
        slots = [annotation.get(f"TIME_SLOT_REF{which}") for which in (1, 2)]
        return (*map(times.get, slots), text) if slots[0] else text

    return {
        tier.get("TIER_ID"): [value(one) for one in tier.iterfind("ANNOTATION/*")]
        for tier in root.iter("TIER")
    }


def save_layered_eaf(path):
    """Glosses, of which one is empty and two share a slot, with a translation and timed parts."""

    def annotation(tag, number, text, links):
        value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
        return f'<ANNOTATION><{tag} ANNOTATION_ID="a{number}" {links}>{value}</{tag}></ANNOTATION>'

    def timed(number, text, first, last):
        slots = f'TIME_SLOT_REF1="ts{first}" TIME_SLOT_REF2="ts{last}"'
        return annotation("ALIGNABLE_ANNOTATION", number, text, slots)

    def below(number, text, parent):
        return annotation("REF_ANNOTATION", number, text, f'ANNOTATION_REF="a{parent}"')

    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="ts{number}"' + (f' TIME_VALUE="{time}"/>' if time else "/>")
        for number, time in enumerate((200, None, 1000, 1500, 2000, 2400), 1)
    )
    path.write_text(
        f"""<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00Z" VERSION="3.0">
        <HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///talk.mp4" MIME_TYPE="video/mp4"/>
        <PROPERTY NAME="lastUsedAnnotationId">7</PROPERTY></HEADER>
        <TIME_ORDER>{slots}</TIME_ORDER>
        <TIER TIER_ID="Gloss" LINGUISTIC_TYPE_REF="main">
        {timed(1, "BOOK", 1, 3)}{timed(2, "", 3, 4)}{timed(3, "HELP", 5, 6)}</TIER>
        <TIER TIER_ID="Gloss English" LINGUISTIC_TYPE_REF="one" PARENT_REF="Gloss">
        {below(4, "a book", 1)}{below(5, "to help", 3)}</TIER>
        <TIER TIER_ID="Phases" LINGUISTIC_TYPE_REF="parts" PARENT_REF="Gloss">
        {timed(6, "rise", 1, 2)}{timed(7, "stroke", 2, 3)}</TIER>
        <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="main"/>
        <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="one" CONSTRAINTS="Symbolic_Association"/>
        <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="parts" CONSTRAINTS="Time_Subdivision"/>
        <CONSTRAINT STEREOTYPE="Symbolic_Association"/><CONSTRAINT STEREOTYPE="Time_Subdivision"/>
        </ANNOTATION_DOCUMENT>""",
        encoding="utf-8",
    )
    return path
