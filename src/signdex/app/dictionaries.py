"""The dictionaries that someone can choose from."""

import re
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from signdex.app.catalogue import Catalogue
from signdex.dictionary import Dictionary
from signdex.dictionary.records import tidy
from signdex.errors import InputError, SigndexError

BUILT_IN, NAMED = "built-in", "named"
_OWN = "own-"


class Dictionaries:
    """The one that was named, if any; the built-in one; and those in the folder `home`."""

    def __init__(self, named: Path | None = None, home: Path | None = None) -> None:
        self.named = named
        self.home = home or user_data_path("signdex", appauthor=False) / "dictionaries"
        self._fixed = {NAMED: Catalogue(Dictionary.open(named))} if named else {}
        self._fixed[BUILT_IN] = Catalogue(Dictionary.open())
        self._own: dict[str, Catalogue] = {}
        self._lock = threading.RLock()

    @property
    def default(self) -> str:
        return next(iter(self._fixed))

    def get(self, key: str) -> Catalogue | None:
        return self._fixed.get(key) or self.catalogues().get(key)

    def catalogues(self) -> dict[str, Catalogue]:
        """By key. The folder is read each time, so what the command line makes there shows."""
        taken = {catalogue.dictionary.folder.resolve() for catalogue in self._fixed.values()}
        with self._lock:
            before, self._own = self._own, {}
            for folder in sorted(self.home.glob("*")):
                key = _OWN + folder.name
                if folder.resolve() not in taken:
                    with suppress(SigndexError):  # not a dictionary
                        self._own[key] = before.get(key) or Catalogue(Dictionary.open(folder))
            return self._fixed | self._own

    def create(self, name: str, language: str = "") -> str:
        """Make an empty dictionary, and return its key. Asking again gives the same one."""
        if not (name := tidy(name)):
            raise InputError("the name is empty. Give the dictionary a name.")
        stem = re.sub(r"\W+", "-", name.casefold())[:40].strip("-") or "signs"
        with self._lock:
            for key, catalogue in self.catalogues().items():
                other = catalogue.dictionary.about()
                if other.name != name:
                    continue
                if key.startswith(_OWN) and not other.signs and other.language == tidy(language):
                    return key
                raise InputError(
                    f"there is a dictionary called {name!r} already. Choose another name."
                )
            folders = (self.home / f"{stem}-{number}" for number in count(1))
            folder = next(folder for folder in folders if not folder.exists())
            Dictionary.create(folder, name=name, language=tidy(language))
        return _OWN + folder.name
