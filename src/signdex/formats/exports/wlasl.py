"""WLASL's JSON: a list of glosses, each with its instances."""

import json
from pathlib import Path
from typing import Any

from signdex.errors import InputError
from signdex.formats.exports.export import Export, Recordings, paired_entry, videos_folder
from signdex.formats.lists import Entry
from signdex.formats.reading import TABLE_SIZE_LIMIT, folded, read_bytes
from signdex.formats.table import Row, Table

RATE = 25
"""Frames a second, whatever the video's own rate."""
_NOTES = ("source", "split", "url")
_TABLE = Table([], [], mark=".")


def read_wlasl(path: Path, videos: Path | None) -> Export:
    try:
        words = json.loads(read_bytes(path, TABLE_SIZE_LIMIT))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not valid JSON ({error}). Export it again.") from error
    if not (isinstance(words, list) and words and all(map(_is_word, words))):
        raise InputError(
            f'{path}: this is not WLASL\'s JSON, a list of {{"gloss", "instances"}}. '
            "Give that, or a list as CSV."
        )
    recordings = Recordings(videos_folder(path, videos, path.parent / "videos"), _key)
    entries = [
        _entry(path, _text(word.get("gloss")), instance, recordings)
        for word in words
        for instance in word["instances"]
    ]
    return Export("WLASL", entries, (), recordings.folder, recordings.files)


def _is_word(word: object) -> bool:
    instances = word.get("instances") if isinstance(word, dict) else None
    return isinstance(instances, list) and all(isinstance(one, dict) for one in instances)


def _entry(path: Path, gloss: str, instance: dict[str, Any], recordings: Recordings) -> Entry:
    video = _text(instance.get("video_id"))
    place = f'"{gloss}", video {video or "without an id"}'
    first = _text(instance.get("frame_start")) or "1"
    last = _text(instance.get("frame_end")) or "-1"
    if not (video and first.isdecimal() and (last.isdecimal() or last == "-1")):
        problem = f"{path}, {place}: it needs a video_id, and frames as whole numbers. Correct it."
        return Entry(path, (), video, problem=problem)
    variation = _text(instance.get("variation_id"))
    cells = {name: _text(instance.get(name)) for name in _NOTES} | {
        "gloss": gloss, "id": video, "signer": _text(instance.get("signer_id")),
        "variant": "" if variation == "0" else variation,
    }  # fmt: skip
    if int(first) > 1 or last != "-1":  # Otherwise the whole video, in which the sign is found.
        cells["start"] = _seconds(first)
        cells["end"] = "" if last == "-1" else _seconds(last)
    return paired_entry(path, _TABLE, Row(0, cells, False), recordings[_key(video)], place)


def _seconds(frame: str) -> str:
    return f"{max(int(frame) - 1, 0) / RATE:.2f}"


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def _key(name: str) -> str:
    """Ids have leading zeros, which a program that took them for numbers has dropped."""
    return folded(name).lstrip("0")
