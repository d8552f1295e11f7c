import pytest
from hypothesis import given
from hypothesis import strategies as st

from signdex.errors import InputError
from signdex.formats.eaf.corpus import read_corpus
from signdex.formats.transcripts import write_transcripts
from tests.elan_files import save_eaf

BOOK, RAIN = (100, 500, "BOOK"), (700, 900, "RAIN")
PAIR = {("GlossL S1", "S003"): [BOOK], ("GlossR S1", "S003"): [BOOK], ("GlossR S2", "S004"): [RAIN]}


@pytest.fixture
def read(tmp_path):
    def read(tiers, videos=("talk.mp4",), chosen=(), origins=(), **options):
        for video in videos:
            (tmp_path / video).touch()
        return read_corpus(save_eaf(tmp_path / "a.eaf", tiers, videos, origins), chosen, **options)

    return read


def signs(entries):
    return [(entry.gloss, entry.start, entry.end) for entry in entries]


def whose(entries):
    return [(entry.gloss, entry.file.name, entry.signer, entry.person) for entry in entries]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("GlossL S1", "GlossR S1"),
        ("glossl_s1", "glossr_s1"),
        ("LH-IDgloss", "RH-IDgloss"),
        ("Glosa_NonDH S1", "Glosa_DH S1"),
        ("Gloss left hand", "Gloss right hand"),
    ],
)
def test_the_hands_are_merged(read, left, right):
    tiers = {
        left: [(150, 550, "BOOK"), (1000, 3000, "TREE"), (4000, 5000, "GO")],
        right: [BOOK, RAIN, (1000, 1400, "TREE"), (4000, 4500, "GO"), (4500, 5000, "GO")],
        "Translation": [(0, 5000, "It rains.")],
    }
    assert signs(read(tiers)) == [
        ("BOOK", 0.1, 0.55), ("RAIN", 0.7, 0.9), ("TREE", 1, 1.4), ("GO", 4, 4.5), ("GO", 4.5, 5)
    ]  # fmt: skip


@pytest.mark.parametrize("names", [("x_S004.mp4", "x_S003.mp4"), ("x-s2.mp4", "x-s1.mp4")])
def test_videos_named_for_people_need_no_help(read, names):
    entries = read(PAIR, [*names, "S003_S004.mp4"], origins=[2000, 0, 0])
    assert whose(entries) == [("BOOK", names[1], "S003", None), ("RAIN", names[0], "S004", None)]
    assert signs(entries) == [("BOOK", 0.1, 0.5), ("RAIN", 2.7, 2.9)]


@pytest.mark.parametrize(
    ("videos", "chosen", "expected"),
    [
        (["a.mp4", "b.mp4"], ["S003=b.mp4", "* S2=1"], [("b.mp4", None), ("a.mp4", None)]),
        (["a.mp4"], ["Gloss? S1@right", "S004@left"], [("a.mp4", "right"), ("a.mp4", "left")]),
        (["S003_b.mp4", "S003_f.mp4", "S004_b.mp4"], ["Gloss*=*_b"],
         [("S003_b.mp4", None), ("S004_b.mp4", None)]),
    ],
)  # fmt: skip
def test_choosing_videos_and_people(read, videos, chosen, expected):
    assert [(entry.file.name, entry.person) for entry in read(PAIR, videos, chosen)] == expected


@pytest.mark.parametrize(
    ("tiers", "videos", "chosen", "cause"),
    [
        (PAIR, ["cam_1.mp4", "cam_2.mp4"], [], "which video"),
        (PAIR, ["S003_b.mp4", "S003_f.mp4", "S004.mp4"], [], "which video"),
        (PAIR, ["a.mp4"], [], "which person"),
        (PAIR, ["a.mp4"], ["GlossR S2"], "which person"),
        (PAIR, ["a.mp4"], ["Gloss*=a.mp4"], "two people in one video"),
        (PAIR, ["a.mp4"], ["S003=b.mp4"], "no video"),
        (PAIR, ["a.mp4"], ["nothing"], "no tier has that name"),
        ({"gloss": [BOOK], "gloss english": [RAIN]}, ["a.mp4"], [], "could both be"),
        ({"one": [BOOK], "two": [RAIN]}, ["a.mp4"], [], "no tier is plainly"),
        ({"Translation": [BOOK]}, ["a.mp4"], [], "no tier is plainly"),
    ],
)
def test_ambiguity_is_refused_with_the_choices(read, tiers, videos, chosen, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(tiers, videos, chosen)
    names = [key if isinstance(key, str) else key[0] for key in tiers]
    assert all(choice in str(refusal.value) for choice in ("a.eaf", *names, *videos))


def test_what_cannot_be_an_example_is_told(read):
    warnings = []
    odd = [(1, None, "A"), (5, 5, "B"), (6, 7, " "), (8, 9, "?"), (10, 20, "null")]
    bad, good = read({"words": odd}, chosen=["words", "wrods"], warn=warnings.append)
    assert "has no length" in bad.problem
    assert good.gloss == "null"
    assert '"wrods"' in warnings[0]
    assert "left out 1 annotation" in warnings[1]


def spotted(path, *glosses, confirmed=(), into=None):
    (path.parent / "talk.mp4").touch()
    found = [
        {"start": at, "end": at + 1, "gloss": gloss, "candidates": [{"gloss": "x", "score": 1}],
         "confirmed": gloss in confirmed}
        for at, gloss in enumerate(glosses)
    ]  # fmt: skip
    gaps = [{"start": 8, "end": 9}]
    transcript = {"query": str(path.parent / "talk.mp4"), "signs": found, "untracked": gaps}
    write_transcripts([transcript], path, into=into)
    return path


@pytest.mark.parametrize("chosen", [[], ["*"], ["*gloss*"], ["Gloss S1"]])
def test_signdexs_own_guesses_are_no_rows(tmp_path, chosen):
    warnings = []
    assert read_corpus(spotted(tmp_path / "a.eaf", "bus"), chosen, warn=warnings.append) == []
    assert "--tier 'signdex gloss'" in warnings[0]
    assert read_corpus(spotted(tmp_path / "empty.eaf"), chosen) == []


@pytest.mark.parametrize("chosen", ["signdex gloss", "Signdex gloss*=talk.mp4@left"])
def test_guesses_are_rows_when_their_tier_is_named(tmp_path, chosen):
    assert signs(read_corpus(spotted(tmp_path / "a.eaf", "bus"), [chosen])) == [("bus", 0, 1)]


@pytest.mark.parametrize("chosen", [[], ["*gloss*"]])
def test_confirmed_glosses_are_rows(tmp_path, chosen):
    warnings, path = [], spotted(tmp_path / "a.eaf", "bus", "car", "van", confirmed=["car"])
    assert signs(read_corpus(path, chosen, warn=warnings.append)) == [("car", 1, 2)]
    assert not warnings


@pytest.mark.parametrize(("name", "chosen"), [("gloss", []), ("words", []), ("gloss", ["*"])])
def test_a_copy_gives_the_users_glosses_alone(tmp_path, name, chosen):
    mine = save_eaf(tmp_path / "mine.eaf", {name: [BOOK]})
    copy = spotted(tmp_path / "a.eaf", "bus", into=mine)
    assert signs(read_corpus(copy, chosen)) == [("BOOK", 0.1, 0.5)]


def test_a_copy_without_glosses_of_the_users_does_not_fall_back_on_guesses(tmp_path):
    mine = save_eaf(tmp_path / "mine.eaf", {"Translation": [BOOK]})
    with pytest.raises(InputError, match="no tier is plainly"):
        read_corpus(spotted(tmp_path / "a.eaf", "bus", into=mine))


def test_a_missing_video_is_named_and_its_pose_file_will_do(tmp_path):
    path = save_eaf(tmp_path / "a.eaf", {"gloss": [BOOK]}, ["media/caf%C3%A9 1.mp4"])
    assert "café 1.mp4 was not found" in read_corpus(path)[0].problem
    (pose := tmp_path / "cafe\u0301 1.pose").touch()
    assert read_corpus(path)[0].file.samefile(pose)


def test_a_dependent_tier_has_its_parents_times(data, tmp_path):
    (path := tmp_path / "a.eaf").write_bytes((data / "formats" / "example.eaf").read_bytes())
    (tmp_path / "video_02.mp4").touch()
    assert signs(read_corpus(path, ["pos=2"]))[0] == ("pronoun", 0.49, 1.59)


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
BODY = "<ANNOTATION_DOCUMENT><HEADER>{}</HEADER></ANNOTATION_DOCUMENT>"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]>' + BODY.format("&e12;"), "entities"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]>' + BODY.format("&e;"), "entities"),
        (BODY.format("<a>" * 5000 + "</a>" * 5000), "not an ELAN file"),
        (BODY.format("<a/>" * 1_600_000), "Split it"),
        ('<?xml version="1.0" encoding="nonsense"?><a/>', "damaged"),
        ("<html></html>", "not an ELAN file"),
        (BODY[:30], "damaged"),
        ("", "empty"),
    ],
    ids=range(8),
)
def test_bad_files_are_refused(tmp_path, content, cause):
    (path := tmp_path / "a.eaf").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_corpus(path)


@given(place=st.integers(0, 900), damage=st.binary(max_size=3))
def test_damage_gives_rows_or_one_line(tmp_path_factory, place, damage):
    path = save_eaf(tmp_path_factory.mktemp("eaf") / "a.eaf", {"gloss": [BOOK, RAIN]})
    content = path.read_bytes()
    path.write_bytes(content[:place] + damage + content[place + 1 :])
    try:
        told = read_corpus(path)[0].problem
    except InputError as error:
        told = str(error)
    assert told.startswith(f"{path}: ")
