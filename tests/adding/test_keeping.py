"""Any mix of a keeper's acts and changes to the source, against a simple model."""

import shutil
import tempfile
from functools import cache
from pathlib import Path
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import signdex
from signdex import Dictionary
from signdex.dictionary import adding
from signdex.dictionary.adding.rows import existing_examples
from signdex.formats.pose import write_pose
from signdex.support.reading import content_digest
from tests.dictionaries import save_list, segment

takes = st.integers(0, 5)
glosses = st.sampled_from(["a", "b", "c", "d"])
picks = st.integers(0, 11)
flags = st.sampled_from(["yes", "yes", "no"])


@cache
def recording(take):
    """Its content and its digest. Even takes are Ana's."""
    with tempfile.TemporaryDirectory() as folder:
        write_pose(segment(take).track, file := Path(folder, "take.pose"))
        return file.read_bytes(), content_digest(file)


class Keeping(RuleBasedStateMachine):
    """The model knows only footage: what is private, what was removed and what must be held."""

    @initialize(with_ids=st.booleans())
    def start(self, with_ids):
        self.folder = Path(tempfile.mkdtemp())
        self.dictionary = Dictionary.create(self.folder / "store")
        self.with_ids, self.rows, self.files = with_ids, [], 0
        self.private, self.refused, self.removed, self.kept = set(), set(), set(), set()
        for take in range(4):
            self.add_row(take, "abcd"[take], "yes")
        self.add(sync=False)

    def teardown(self):
        if hasattr(self, "folder"):
            shutil.rmtree(self.folder)

    def held(self, where=lambda example: True):
        return {
            h.footage.digest
            for h in existing_examples(self.dictionary.database)
            if where(h.example)
        }

    def pick(self, number):
        examples = self.dictionary.examples_of()
        return examples[number % len(examples)]

    def new_name(self):
        self.files += 1
        return f"{self.files}.pose"

    @rule(take=takes, gloss=glosses, flag=flags)
    def add_row(self, take, gloss, flag):
        name = self.new_name()
        self.rows.append({"file": name, "gloss": gloss, "id": name, "flag": flag, "take": take})

    @rule(
        pick=picks,
        change=st.tuples(st.just("gloss"), glosses) | st.tuples(st.just("take"), takes)
        | st.tuples(st.just("flag"), flags)
        | st.sampled_from([("file", 0), ("damaged", 1), ("damaged", 0)]),
    )  # fmt: skip
    def change_row(self, pick, change):
        key, value = change
        self.rows[pick % len(self.rows)][key] = self.new_name() if key == "file" else value

    @precondition(lambda self: len(self.rows) > 1)
    @rule(pick=picks)
    def delete_row(self, pick):
        del self.rows[pick % len(self.rows)]

    @rule(sync=st.booleans())
    def add(self, sync):
        table = []
        for row in self.rows:
            content, _ = recording(row["take"])
            (self.folder / row["file"]).write_bytes(
                content[: -9000 if row.get("damaged") else None]
            )
            signer = ["Ana", "Bo", "ana ", "Bo", "ANA", "Bo"][row["take"]]
            table.append(
                [row["file"], row["gloss"], row["id"] * self.with_ids, signer, row["flag"]]
            )
        listed = save_list(self.folder / "list.csv", "file,gloss,id,signer,public", *table)
        with patch.object(adding, "_describe"):  # Filling the matcher's cache only costs time.
            signdex.add(listed, self.dictionary, sync=sync, force=sync, jobs=1)
        sound = [(recording(r["take"])[1], r["flag"]) for r in self.rows if not r.get("damaged")]
        wanted = {digest for digest, _ in sound} - self.removed
        self.kept = wanted if sync else self.kept | wanted
        self.refused = {digest for digest, flag in sound if flag == "no"}
        if sync and len(sound) == len(self.rows) and not self.removed:
            assert self.held() == wanted

    @precondition(lambda self: self.held())
    @rule(pick=picks, gloss=glosses)
    def rename(self, pick, gloss):
        self.dictionary.rename(self.pick(pick).sign, gloss, merge=True)

    @precondition(lambda self: self.held())
    @rule(pick=picks, whole_sign=st.booleans())
    def unpublish(self, pick, whole_sign):
        example = self.pick(pick)
        if whole_sign:
            self.private |= self.held(lambda other: other.sign == example.sign)
            self.dictionary.set_public(False, signs=[example.sign])
        else:
            self.private |= self.held(lambda other: other == example)
            self.dictionary.set_public(False, examples=[example.id])

    @rule()
    def unpublish_ana(self):
        self.private |= {recording(take)[1] for take in (0, 2, 4)}
        self.dictionary.set_public(False, signer="Ana")

    @precondition(lambda self: self.held())
    @rule(pick=picks, undo=st.booleans())
    def remove(self, pick, undo):
        before = self.held()
        removal = self.dictionary.remove(examples=[self.pick(pick).id], undoable=True)
        if undo:
            self.dictionary.restore(removal)
        self.removed |= before - self.held()
        self.kept -= self.removed

    @invariant()
    def nothing_private_is_public(self):
        shown = {example.id for example in self.dictionary.public().examples_of()}
        assert not self.held(lambda example: example.id in shown) & (self.private | self.refused)

    @invariant()
    def nothing_is_lost_unasked_and_nothing_removed_returns(self):
        held = self.held()
        assert self.kept <= held
        assert not self.removed & held


TestKeeping = Keeping.TestCase
TestKeeping.settings = settings(max_examples=25, stateful_step_count=20)
