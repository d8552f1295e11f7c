"""The recordings that an ELAN document links, and where they are on this computer."""

import mimetypes
import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, SubElement

from signdex.errors import InputError
from signdex.formats.eaf.document import Document
from signdex.formats.reading import find_spelling, folded
from signdex.video import VIDEO_SUFFIXES

POINT_SUFFIXES = (".pose", ".csv")
_LINKS = {"MEDIA_DESCRIPTOR": "MEDIA_URL", "LINKED_FILE_DESCRIPTOR": "LINK_URL"}
_UNWRITABLE = re.compile("[\\\\\x00-\x1f\ud800-\udfff\ufffe\uffff]")
"""What XML cannot hold, and the backslash, which readers take for a folder's separator."""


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
