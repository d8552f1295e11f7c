"""Refusing outputs that would take the place of each other, or of an input."""

from collections.abc import Iterable
from os.path import realpath
from pathlib import Path

from signdex.errors import SigndexError
from signdex.formats.reading import folded


def check_distinct(sources_and_targets: Iterable[tuple[str | Path, Path]]) -> None:
    taken: dict[str, str | Path] = {}
    for source, target in sources_and_targets:
        first = taken.setdefault(folded(str(target)), source)
        if first != source and realpath(first) != realpath(source):
            raise SigndexError(
                f"{first} and {source} would both become {target}. "
                "Rename one, or write them to different folders."
            )


def check_not_inputs(targets: Iterable[Path], inputs: Iterable[str | Path]) -> None:
    given = set(map(realpath, inputs))
    for target in targets:
        if realpath(target) in given:
            raise SigndexError(f"{target} is an input, and would be lost. Write somewhere else.")
