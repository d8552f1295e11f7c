"""ASL-LEX's table, which says how each of its signs is made."""

import csv
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

Lexicon = Mapping[str, Sequence[Mapping[str, str]]]
"""For each word, the row of each of its signs."""


def read_asl_lex(table: Path) -> Lexicon:
    entries = defaultdict(list)
    with table.open(encoding="utf-8", errors="replace", newline="") as file:
        for row in csv.DictReader(file):
            entries[re.sub(r"_\d+$", "", row["EntryID"]).replace("_", " ").lower()].append(row)
    return dict(entries)
