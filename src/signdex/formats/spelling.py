"""Finding the files of a list that was typed on Windows or macOS.

Those ignore the letter case of a name, and hide its suffix.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from signdex.formats.reading import folded


def respelled(files: Sequence[Path]) -> list[Path]:
    """Each of `files` or, if that is missing, the only one that it can mean.

    That is never one of the other `files`, since `Book.mp4` and `book.mp4` can be two signs.
    """
    names_in = cache(_names_in)

    @cache
    def find(path: Path) -> Path:
        if os.path.exists(path) or path == path.parent:  # noqa: PTH110 (a name can be too long)
            return path
        fitting = names_in(find(path.parent)).get(folded(path.name), [])
        return fitting[0] if len(fitting) == 1 else path

    named = set(files)
    return [file if find(file) in named else find(file) for file in files]


def _names_in(folder: Path) -> dict[str, list[Path]]:
    names = defaultdict(list)
    with suppress(OSError):
        for child in folder.iterdir():
            for name in {child.name, child.stem}:
                names[folded(name)].append(child)
    return names
