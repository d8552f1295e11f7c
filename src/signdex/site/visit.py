"""One visit to a static site. This runs in the browser, and answers the page as a server would.

Only the page itself calls it, so there are no rights to check and no other visitors to keep apart.
"""

import json
import sqlite3
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any, cast
from zipfile import ZipFile

import numpy as np

from signdex.app.answers import OverviewAnswer, Place, RefusalError, SiteAnswer, error_answer
from signdex.app.camera import Camera, answer_frame
from signdex.app.catalogue import PAGE, Catalogue, Filters, note_filters
from signdex.app.dictionaries import overview
from signdex.app.query import EditableQuery, Marks
from signdex.app.stills import Still, Stills
from signdex.app.upload import Upload
from signdex.builtin.samples import SAMPLE_WORDS
from signdex.dictionary import Dictionary
from signdex.dictionary.database import FILE_NAME
from signdex.errors import InputError, SigndexError
from signdex.matching.segment import Hands
from signdex.support.reading import MEGABYTE
from signdex.track import Track
from signdex.tracking import Person, TrackingOptions, check_upright, track_frames
from signdex.tracking.corrections import Correction

KEY = "site"
LARGEST_FILE = 500 * MEGABYTE
MOST_QUERIES = 4

Lent = bytes | memoryview
"""Bytes as JavaScript hands them over."""


def site_overview(catalogue: Catalogue, *, samples: bool) -> OverviewAnswer:
    """The `samples` are the built-in dictionary's, and would mislead beside another."""
    words = SAMPLE_WORDS if samples else ()
    answer = overview({KEY: catalogue}, samples=words, upload_bytes=LARGEST_FILE)
    title = answer["dictionaries"][0]["name"]
    answer["site"] = SiteAnswer(title=title, host="", minutes=0, keeper=False)
    return answer


class DecodedVideo(Upload):
    """A video that the browser has turned into frames."""

    def __init__(self, name: str, frames: Stills) -> None:
        super().__init__(name)
        self._frames = frames

    def as_query(
        self, person: Person = None, abandoned: Callable[[], bool] = lambda: False
    ) -> tuple[Track, Stills]:
        frames = self._frames
        track = track_frames(lambda: frames, TrackingOptions(person=person))
        if not np.isfinite(track.nose).any():
            check_upright(self.name, [frames[0], frames[-1]])
        return track, frames


class Visit:
    """A browser has its site's dictionary in the place of the built-in one."""

    def __init__(self, dictionary: Dictionary | None = None) -> None:
        self._catalogue = Catalogue(dictionary or Dictionary.open())
        self._queries: dict[str, EditableQuery] = {}
        self._numbers = count(1)
        self._camera: Camera | None = None

    def warm_up(self) -> None:
        """Do now what the first search would otherwise wait for."""
        if self._catalogue.browse(Filters()):
            self._catalogue.searcher().prepare()

    def add_tracks(self, archive: str) -> None:
        """They come later than the rest of the dictionary. Until then, figures fail."""
        file = self._catalogue.dictionary.folder / FILE_NAME
        with ZipFile(archive) as tracks, closing(sqlite3.connect(file)) as db, db:
            rows = ((tracks.read(name), int(name)) for name in tracks.namelist())
            db.executemany("UPDATE recordings SET track = ? WHERE id = ?", rows)
        Path(archive).unlink()

    def answer(
        self, request: str, body: Lent = b"", frames: Sequence[tuple[float, Lent]] = ()
    ) -> tuple[bool, str | bytes]:
        """Whether it worked, and JSON or a JPEG.

        `request` is the JSON of the method, the parts of the address after `api/`, and the
        parameters. A video comes as its timed JPEGs, the `frames`.
        """
        try:
            method, parts, given = json.loads(request)
            answer = self._route([method, *parts], given, bytes(body), frames)
            return True, answer if isinstance(answer, bytes) else json.dumps(answer)
        except ModuleNotFoundError:
            refusal = InputError("a browser cannot search with this file. Open a video instead.")
            return False, json.dumps(error_answer(refusal))
        except Exception as error:
            if not isinstance(error, SigndexError):
                traceback.print_exc()
            return False, json.dumps(error_answer(error))

    def _route(
        self,
        call: list[str],
        given: Mapping[str, str],
        body: bytes,
        frames: Sequence[tuple[float, Lent]],
    ) -> object:
        catalogue = self._catalogue
        match call:
            case ["GET", "dictionaries", _, "signs"]:
                return self._list_signs(given)
            case ["GET", "dictionaries", _, "signs", sign] if sign.isdecimal():
                return catalogue.entry(catalogue.sign(int(sign)))
            case ["GET", "dictionaries", _, "signs", sign, "examples", example, "figure"]:
                return catalogue.figure(catalogue.example(catalogue.sign(int(sign)), int(example)))
            case ["POST", "samples", word]:
                query = EditableQuery.from_sample(word, SAMPLE_WORDS)
                return query.answer(self._keep(query))
            case ["POST", "queries"]:
                stills = Stills(Still(time, bytes(jpeg)) for time, jpeg in frames)
                upload = DecodedVideo(given["name"], stills) if stills else Upload(given["name"])
                upload.file.stream.write(body)
                query = EditableQuery.from_upload(upload)
                return query.answer(self._keep(query))
            case ["DELETE", "queries", key]:
                self._queries.pop(key, None)
                return None
            case ["GET", "queries", key, "frames", frame]:
                return self._query(key).jpeg(int(frame))
            case ["GET", "queries", key, "figure"]:
                return self._query(key).figure(given.get("whole") == "true")
            case ["PUT", "queries", key, part]:
                _change(query := self._query(key), part, json.loads(body))
                return query.answer(key)
            case ["PUT", "camera"]:
                self._camera = Camera()
                return None
            case ["POST", "camera"] if self._camera:
                return answer_frame(self._camera, body, self._keep)
            case ["DELETE", "camera"]:
                self._camera = None
                return None
        raise RefusalError("missing", "this site has no such page.")

    def _list_signs(self, given: Mapping[str, str]) -> object:
        hands = cast(Hands | None, int(given.get("hands", 0)) or None)
        place = cast(Place | None, given.get("place"))
        filters = Filters(given.get("word", "").strip(), hands, place, note_filters(given))
        segment = self._query(given["query"]).segment() if "query" in given else None
        offset, limit = int(given.get("offset", 0)), int(given.get("limit", PAGE))
        return self._catalogue.page(filters, segment, offset, limit)

    def _keep(self, query: EditableQuery) -> str:
        key = str(next(self._numbers))
        self._queries = dict([*self._queries.items(), (key, query)][-MOST_QUERIES:])
        return key

    def _query(self, key: str) -> EditableQuery:
        if key not in self._queries:
            raise RefusalError("missing", "this recording is no longer held. Open it again.")
        return self._queries[key]


def _change(query: EditableQuery, part: str, new: Any) -> None:
    match part, new:
        case "marks", _:
            query.mark(Marks(**new))
        case "signer", {"person": person}:
            query.follow(tuple(person) if isinstance(person, list) else person)
        case "corrections", _:
            boxed = (one | {"box": one.get("box") and tuple(one["box"])} for one in new)
            query.correct([Correction(**one) for one in boxed])
        case _:
            raise RefusalError("missing", "a query has no such part.")
