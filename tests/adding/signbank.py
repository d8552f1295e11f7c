"""A made-up Signbank, which writes its export and its tree of recordings."""

import shutil
from dataclasses import dataclass

from tests.dictionaries import save_list, save_sign

HEADER = (
    "Signbank ID,Dataset,Lemma ID Gloss (English),Lemma ID Gloss (Dutch),"
    "Annotation ID Gloss (English),Annotation ID Gloss (Dutch),Senses (English),Senses (Dutch),"
    "Handedness,In the Web dictionary,Notes"
)


@dataclass
class Gloss:
    dutch: str
    sign: int | None
    """The simulated sign in its recording, if it has one."""
    web: object = True
    english: str = ""
    senses: str = ""
    notes: str = ""
    take: int = 0
    dataset: str = "NGT"


def export(folder, entries, name="export.csv", header=HEADER):
    """`entries` is by id. The recordings are under `folder / "glossvideo"`."""
    shutil.rmtree(folder / "glossvideo", ignore_errors=True)
    (folder / "glossvideo").mkdir()
    rows = []
    for number, one in entries.items():
        if one.sign is not None:
            file = f"glossvideo/{one.dataset}/{one.dutch[:2]}/{one.dutch}-{number}.pose"
            save_sign(folder / file, one.sign, one.take)
        words = (one.english, one.dutch)
        rows.append((number, one.dataset, *words, *words, "", one.senses, "-", one.web, one.notes))
    return save_list(folder / name, header, *rows)
