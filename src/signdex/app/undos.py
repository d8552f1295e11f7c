"""Removals and renames that the keeper can still take back."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from signdex.dictionary import Dictionary, Example, Sign
from signdex.errors import InputError

Change = Literal["removed", "removedExample", "renamed"]


@dataclass(frozen=True)
class Undo:
    dictionary: Dictionary
    change: Change
    label: str
    """Of the sign, as it was before the change."""
    new_label: str | None
    take_back: Callable[[], object]


class Undos:
    """Each is held in memory until it is used or dismissed: it may be a recording's only copy."""

    def __init__(self) -> None:
        self._held: dict[str, Undo] = {}
        self._lock = threading.Lock()

    def of(self, dictionary: Dictionary) -> dict[str, Undo]:
        """By key, oldest first."""
        held = self._held.copy().items()
        return {key: undo for key, undo in held if undo.dictionary.folder == dictionary.folder}

    def remove(self, dictionary: Dictionary, sign: Sign, example: Example | None = None) -> str:
        """Remove a sign, or one example of it. Returns the key of its Undo."""
        change: Change
        with self._lock:
            if example:
                change = "removedExample"
                removal = dictionary.remove(examples=[example.id], undoable=True)
            else:
                change, removal = "removed", dictionary.remove(signs=[sign.id], undoable=True)
            if not removal.examples:
                raise InputError("this has been removed already.")
            return self._hold(
                Undo(dictionary, change, sign.label, None, lambda: dictionary.restore(removal))
            )

    def renamed(self, dictionary: Dictionary, old: Sign, new: Sign) -> None:
        def rename_back() -> None:
            if [sign.label for sign in dictionary.signs([new.id])] != [new.label]:
                raise InputError(
                    f"the sign {new.label!r} has been renamed or removed since. Undo that first."
                )
            dictionary.rename(new.id, old.gloss, old.variant)

        if (old.gloss, old.variant) != (new.gloss, new.variant):
            self._hold(Undo(dictionary, "renamed", old.label, new.label, rename_back))

    def use(self, dictionary: Dictionary, key: str) -> bool:
        """Whether it was still held. One that fails is kept for another try."""
        with self._lock:
            if undo := self.of(dictionary).get(key):
                undo.take_back()
                del self._held[key]
            return undo is not None

    def dismiss(self, dictionary: Dictionary, key: str) -> None:
        with self._lock:
            if key in self.of(dictionary):
                del self._held[key]

    def _hold(self, undo: Undo) -> str:
        key = secrets.token_urlsafe(16)
        self._held[key] = undo
        return key
