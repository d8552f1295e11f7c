"""`signdex.app` has to run in a browser's Python, which has NumPy and little else."""

import json
import subprocess
import sys
from pathlib import Path

import signdex.app
from signdex.builtin.samples import sample_track
from signdex.dictionary.packing import pack_track
from tests.test_imports import imported_by

ABSENT = ["fastapi", "starlette", "pydantic", "cv2", "av", "PIL", "numba", "ai_edge_litert",
          "platformdirs", "threadpoolctl", "openpyxl", "defusedxml", "tqdm"]  # fmt: skip
FILES = sorted(Path(signdex.app.__file__).parent.glob("*.py"))
LOOK_UP = f"""
import importlib, json, sys

sys.modules.update(dict.fromkeys({ABSENT}))  # importing any of these now fails
for name in {[file.stem for file in FILES]}:
    importlib.import_module("signdex.app." + name)

from signdex.app.catalogue import Catalogue, Filters
from signdex.app.dictionaries import overview
from signdex.app.query import EditableQuery, Marks
from signdex.dictionary import Dictionary
from signdex.dictionary.packing import unpack_track

catalogue = Catalogue(Dictionary.open())
query = EditableQuery(unpack_track(sys.stdin.buffer.read()))
query.mark(Marks(hands=2))
page = catalogue.page(Filters(hands=2), query.segment())
entry = catalogue.entry(catalogue.sign(page["signs"][0]["id"]))
start = overview({{"built-in": catalogue}}, samples=(), upload_bytes=0)
answers = {{"page": page, "entry": entry, "query": query.answer("q"), "figure": query.figure(),
           "overview": start}}
print(json.dumps(answers, allow_nan=False))
"""


def test_a_track_is_looked_up_and_every_answer_is_plain_json():
    track = pack_track(sample_track("book"))
    done = subprocess.run([sys.executable, "-c", LOOK_UP], input=track, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    answers = json.loads(done.stdout)
    assert answers["page"]["signs"][0]["gloss"] == answers["entry"]["sign"]["gloss"] == "book"
    assert answers["query"]["marks"]["hands"] == 2
    assert not answers["overview"]["dictionaries"][0]["writable"]


def test_no_module_imports_threads_or_native_code_even_lazily():
    imported = {name.split(".")[0] for file in FILES for name in imported_by(file)}
    assert "numpy" in imported
    assert not imported & {*ABSENT, "threading", "concurrent", "asyncio"}
