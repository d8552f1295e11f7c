"""Real processes that are killed, or run out of room or memory, in the middle of their work."""

import re
import shutil
import signal
import struct
import subprocess
import sys

import pytest

import signdex
from signdex import Dictionary, Filing
from signdex.errors import SigndexError
from signdex.matching.learned.encoder import SHIPPED
from signdex.recordings import load_track
from tests.dictionaries import labels, save_sign, segment, small_dictionary
from tests.videos import moving_square, write_video

pytest.importorskip("resource", reason="limits on a process are POSIX's")

COMMAND = "from signdex.cli import main; main()"
SAVE_ENCODER = (
    "import pathlib; from signdex.matching.learned.encoder import *;"
    "save_encoder(shipped_encoder(), pathlib.Path('d/encoder.npz'))"
)


def killed_at(function):
    module, name = function.split(":")
    return (
        f"import os, {module};"
        f"{module}.{name} = lambda *_, **__: os.kill(os.getpid(), {signal.SIGKILL:d})"
    )


def limited(resource, size):
    return f"import resource as r; r.setrlimit(r.{resource}, ({size}, {size}))"


def run(fault, line="", code=COMMAND):
    command = [sys.executable, "-B", "-c", f"{fault}; {code}", *line.split()]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def assert_one_clear_line(done):
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1, done.stderr
    assert "fault in signdex" not in done.stderr


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SIGNDEX_DEBUG", raising=False)
    store = small_dictionary(tmp_path / "d")
    video = write_video(tmp_path / "moon.mp4", moving_square(60))
    store.add_example(Filing("moon"), segment(4), video)
    return store


def clips(store):
    return list((store.folder / "clips").iterdir())


def test_a_removal_killed_midway_removes_nothing(store):
    before = labels(store)
    done = run(killed_at("signdex.dictionary.writer:Writer.drop_empty_signs"), "remove moon -d d")
    assert done.returncode == -signal.SIGKILL
    assert (labels(store), len(clips(store))) == (before, 1)


def test_a_removal_killed_before_its_clips_went_is_finished_by_running_it_again(store):
    done = run(killed_at("signdex.dictionary.store:sweep_clips"), "remove moon -d d")
    assert done.returncode == -signal.SIGKILL
    assert "moon" not in labels(store)
    run("pass", "remove moon -d d")
    assert not clips(store)


@pytest.mark.parametrize("line", ["remove moon -d d", "add sun.pose -d d --jobs 1"])
def test_without_room_the_dictionary_is_unchanged(store, tmp_path, line):
    save_sign(tmp_path / "sun.pose", 5)
    before = labels(store)
    assert_one_clear_line(run(limited("RLIMIT_FSIZE", 1000), line))
    assert (labels(store), len(clips(store))) == (before, 1)


@pytest.mark.parametrize("fault", [killed_at("os:fsync"), limited("RLIMIT_FSIZE", 100_000)])
def test_training_that_cannot_save_its_encoder_keeps_the_old_one(store, fault):
    own = store.folder / "encoder.npz"
    own.write_bytes(b"the old one")
    done = run(fault, code=SAVE_ENCODER)
    assert done.returncode == -signal.SIGKILL or "File too large" in done.stderr
    assert own.read_bytes() == b"the old one"


@pytest.mark.parametrize("place", [0, 200, 2_000_000, -70, -30, -5])
def test_a_damaged_encoder_is_named(store, place):
    content = bytearray(SHIPPED.read_bytes())
    content[place : place + 4] = b"\xff" * 4
    (store.folder / "encoder.npz").write_bytes(content)
    try:
        found = signdex.search(segment(1).track, store.folder).matches[0].gloss
    except SigndexError as error:
        found = str(error)
    assert found == "water" or "encoder cannot be read" in found


@pytest.mark.parametrize("kept", [0, 50, 5000, 20_000])
def test_a_dictionary_that_was_cut_short_is_named_and_left_alone(store, tmp_path, kept):
    file = shutil.copytree(store.folder, tmp_path / "cut") / "dictionary.sqlite"
    file.write_bytes(content := file.read_bytes()[:kept])
    with pytest.raises(SigndexError, match=r"cut: .*(damaged|missing or empty)"):
        signdex.search(segment(1).track, Dictionary.open(file.parent))
    assert file.read_bytes() == content


def test_files_that_claim_to_be_huge_are_refused_within_a_gigabyte(tmp_path):
    pose = save_sign(tmp_path / "long.pose", 0).read_bytes()
    count = struct.pack("<IH", len(load_track(tmp_path / "long.pose")), 1)
    assert count in pose
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    files = {
        "wide.mp4": b"YUV4MPEG2 W15000 H15000 F30:1 C420\nFRAME\n",
        "wide.gif": b"GIF89a\xff\xff\xff\xff\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;",
        "long.pose": pose.replace(count, struct.pack("<IH", 2**32 - 1, 60_000), 1),
        "laughs.eaf": f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e10;</a>'.encode(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    done = run(limited("RLIMIT_DATA", 2**30), f"add {' '.join(files)} -d d --jobs 1")
    assert done.returncode == 1
    for cause in ("wide.mp4: .*8K", "wide.gif: .*8K", "long.pose: .*damaged", "eaf: .*DOCTYPE"):
        assert re.search(cause, done.stderr)
