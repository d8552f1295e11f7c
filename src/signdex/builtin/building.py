"""Writes recordings in the built-in dictionary's form: a fitted model, and not a copy."""

import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from signdex.builtin.consensus import find_consensus
from signdex.builtin.sources import WlaslRecording
from signdex.builtin.variants import Likeness, Variant, find_variants
from signdex.dictionary import Dictionary, Filing
from signdex.dictionary.database import FILE_NAME
from signdex.errors import SigndexError
from signdex.matching.learned import Encoder
from signdex.matching.learned.index import describe, units_in
from signdex.support.writing import atomic_write

NAME, LANGUAGE = "Built-in (WLASL)", "ASL"
CREDIT = "Fitted to WLASL (Li et al. 2020, C-UDA), whose authors allow no commercial use."
MOST_LINKS = 5
MOST_BYTES = 15_000_000


@dataclass(frozen=True)
class BuildReport:
    recordings: int
    signs: int
    animated_signs: int
    words: int
    animated_words: int
    size: int
    """In bytes."""


def build_dictionary(
    sources: Sequence[WlaslRecording], encoder: Encoder, folder: Path
) -> BuildReport:
    """Replace the dictionary in `folder` with one fitted to `sources`."""
    target = folder / FILE_NAME
    if target.exists() and Dictionary.open(folder).about().credit != CREDIT:
        raise SigndexError(f"{folder}: another dictionary is here. Choose an empty folder.")
    progress = tqdm(sources, "Embedding", disable=None, leave=False)
    descriptions = np.stack([describe(encoder, source.segment) for source in progress])
    likeness = Likeness(sources, units_in(descriptions))
    variants = find_variants(likeness)
    animated = []
    with tempfile.TemporaryDirectory(prefix="signdex-") as scratch:
        dictionary = Dictionary.create(scratch, name=NAME, language=LANGUAGE, credit=CREDIT)
        with dictionary.writing() as writer:
            for variant in tqdm(variants, "Averaging", disable=None, leave=False):
                independent = likeness.independent(variant.members)
                motion = find_consensus([sources[member].take for member in independent])
                if motion:
                    animated.append(variant)
                # The consensus rides on a recording's embedding, so it has no say in ranking.
                for place, member in enumerate(independent):
                    writer.add_example(
                        Filing(variant.gloss, variant.name),
                        None if place else motion,
                        descriptions={encoder.key: descriptions[member]},
                    )
                links = [sources[member].link for member in variant.members[:MOST_LINKS]]
                writer.set_sign(variant.gloss, variant.name, also=variant.also, links=links)
        content = _compacted(Path(scratch, FILE_NAME))
    if len(content) > MOST_BYTES:
        raise SigndexError(
            f"the dictionary would take {len(content):,} bytes, and {MOST_BYTES:,} are allowed. "
            "Use an encoder with shorter embeddings."
        )
    with atomic_write(target) as draft:
        draft.write_bytes(content)
    return BuildReport(
        len(sources), len(variants), len(animated), _words(variants), _words(animated), len(content)
    )


def _compacted(file: Path) -> bytes:
    with closing(sqlite3.connect(file)) as db:
        db.execute("VACUUM")
    return file.read_bytes()


def _words(variants: Sequence[Variant]) -> int:
    return len({word for variant in variants for word in (variant.gloss, *variant.also)})
