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
    from signdex.batches import spot_files as spot_files
    from signdex.dictionary import Dictionary as Dictionary
    from signdex.dictionary import Filing as Filing
    from signdex.dictionary.adding import add as add
    from signdex.dictionary.adding.listing import export_list as export_list
    from signdex.dictionary.adding.report import AddReport as AddReport
    from signdex.dictionary.checking import check as check
    from signdex.evaluation import evaluate as evaluate
    from signdex.figure.pictures import show as show
    from signdex.live import LiveSearcher as LiveSearcher
    from signdex.lookup import Searcher as Searcher
    from signdex.lookup import SearchResult as SearchResult
    from signdex.lookup import search as search
    from signdex.recordings import track_recording as track_recording
    from signdex.site.export import export_site as export_site
    from signdex.spotting.results import SpotResult as SpotResult
    from signdex.spotting.transcriber import Transcriber as Transcriber
    from signdex.spotting.transcriber import spot as spot
    from signdex.track import Track as Track
    from signdex.training.own_models import train as train

_HOMES = {
    "AddReport": "dictionary.adding.report",
    "Dictionary": "dictionary",
    "Filing": "dictionary",
    "LiveSearcher": "live",
    "SearchResult": "lookup",
    "Searcher": "lookup",
    "SpotResult": "spotting.results",
    "Track": "track",
    "Transcriber": "spotting.transcriber",
    "add": "dictionary.adding",
    "check": "dictionary.checking",
    "evaluate": "evaluation",
    "export_list": "dictionary.adding.listing",
    "export_site": "site.export",
    "search": "lookup",
    "show": "figure.pictures",
    "spot": "spotting.transcriber",
    "spot_files": "batches",
    "track_recording": "recordings",
    "train": "training.own_models",
}
__all__ = ["InputError", "SigndexError"]
__all__ += list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
