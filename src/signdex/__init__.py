"""Look up a sign by signing it.

    import signdex

    for match in signdex.search("clip.mp4").matches:
        print(match.gloss, match.score)

Each name is imported when it is first used, which keeps the command line quick to start.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from signdex.errors import InputError, SigndexError

if TYPE_CHECKING:
    from signdex.adding import AddReport as AddReport
    from signdex.adding import add as add
    from signdex.batches import spot_files as spot_files
    from signdex.checking import check as check
    from signdex.dictionary import Dictionary as Dictionary
    from signdex.dictionary import Filing as Filing
    from signdex.evaluation.running import evaluate as evaluate
    from signdex.figure.showing import show as show
    from signdex.querying import track_recording as track_recording
    from signdex.searching import Searcher as Searcher
    from signdex.searching import SearchResult as SearchResult
    from signdex.searching import search as search
    from signdex.spotting.results import SpotResult as SpotResult
    from signdex.spotting.transcribing import Transcriber as Transcriber
    from signdex.spotting.transcribing import spot as spot
    from signdex.track import Track as Track
    from signdex.training.adoption import train as train

_HOMES = {
    "AddReport": "adding",
    "Dictionary": "dictionary",
    "Filing": "dictionary",
    "SearchResult": "searching",
    "Searcher": "searching",
    "SpotResult": "spotting.results",
    "Track": "track",
    "Transcriber": "spotting.transcribing",
    "add": "adding",
    "check": "checking",
    "evaluate": "evaluation.running",
    "search": "searching",
    "show": "figure.showing",
    "spot": "spotting.transcribing",
    "spot_files": "batches",
    "track_recording": "querying",
    "train": "training.adoption",
}
__all__ = ["InputError", "SigndexError"]
__all__ += list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
