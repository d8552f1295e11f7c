"""The page's strings: the English ones, under those that a keeper has translated."""

import json
import re
from pathlib import Path
from typing import Any

from signdex.errors import SigndexError
from signdex.web.guard import tell_keeper

STRINGS_FILE = "strings.json"
ENGLISH = Path(__file__).with_name("static") / STRINGS_FILE
Strings = dict[str, str | dict[str, str]]

_PLURAL_FORMS = {"zero", "one", "two", "few", "many", "other"}
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|\d{3}))?", re.IGNORECASE | re.ASCII)


class Translation:
    """A faulty file is refused at the start. Later, the last good strings stay in use."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._strings = folder, read_strings(folder)

    def current(self) -> Strings:
        try:
            self._strings = read_strings(self._folder)
        except (SigndexError, OSError) as error:
            tell_keeper(error)
        return self._strings


def read_strings(folder: Path | None = None) -> Strings:
    """With the translation in a dictionary's `folder`, if it has one.

    What that lacks stays English, and what the page no longer has is left out, so a translation
    outlasts an upgrade.
    """
    english: Strings = json.loads(ENGLISH.read_bytes())
    if folder is None or not (path := folder / STRINGS_FILE).exists():
        return english
    own = {key: entry for key, entry in _load(path).items() if key in english}
    for key, entry in own.items():
        if fault := _fault(key, entry, english[key]):
            raise SigndexError(f'{path}: "{key}" {fault}')
    return english | own


def _load(path: Path) -> dict[str, Any]:
    try:
        loaded = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise SigndexError(
            f"{path}: line {error.lineno} is not JSON. Check the quotes and commas around it."
        ) from None
    except UnicodeDecodeError:
        raise SigndexError(f"{path}: it is not Unicode text. Save it as UTF-8.") from None
    if not isinstance(loaded, dict):
        raise SigndexError(f"{path}: it holds no named strings. Start from the page's own file.")
    return loaded


def _fault(key: str, entry: Any, english: str | dict[str, str]) -> str | None:
    """What the page would fail on."""
    if isinstance(entry, dict) and isinstance(english, dict):
        if "other" not in entry or entry.keys() - _PLURAL_FORMS:
            return "needs the plural form other, and may have zero, one, two, few and many."
        texts = list(entry.values())
    else:
        texts = [entry]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        return "has no text. Give it some in quotes, or take its line out."
    if key == "language" and not _LANGUAGE.fullmatch(entry):
        return "is not a language tag. Give one such as nl or pt-BR."
    if unknown := _fields(entry) - _fields(english):
        return f"has {min(unknown)}, which the English lacks. Leave words in braces untranslated."
    return None


def _fields(entry: object) -> set[str]:
    return set(re.findall(r"\{\w+\}", str(entry)))
