"""Recordings that are hard to cut or should not be trusted: real ones, and their generated like."""

import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from signdex import Dictionary, Filing, InputError, Searcher, check
from signdex.cli import main
from signdex.formats.pose import write_pose
from signdex.matching.doubts import CUT_OFF, FIDGET
from signdex.matching.segment import Segment
from signdex.matching.span import find_segment
from signdex.recordings import load_track
from signdex.track import LEFT, RIGHT
from signdex.tracking import body as points
from signdex.tracking import find_people
from signdex.tracking.tracker import LOW_LIGHT, SECOND_SIGNER
from signdex.video import frames_at
from tests.dictionaries import WORDS, small_dictionary
from tests.postures import FLAT, after_tail, clasped, joined, lingering
from tests.synthetic import Signer, sentence, sign_track

PLAIN = Signer()


@pytest.fixture(scope="module")
def built_in():
    return Searcher()


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return Searcher(small_dictionary(tmp_path_factory.mktemp("own"), signs=10))


@pytest.mark.parametrize("height", ["", "-high"])
@pytest.mark.parametrize("word", ["airplane", "bus", "water"])
def test_a_real_sign_from_clasped_hands(built_in, data, word, height):
    result = built_in.search(data / f"cases/{word}-clasped{height}.pose")
    assert (result.matches[0].gloss, result.segment.hands, result.confident) == (word, 1, True)


@pytest.mark.parametrize("depth", [0.7, 1.2])
@pytest.mark.parametrize(("index", "hands"), [(0, 1), (4, 1), (2, 2)])
def test_a_hand_that_never_leaves_a_clasp_is_no_part_of_the_sign(own, index, hands, depth):
    track, true = clasped(index, depth)
    result = own.search(track)
    assert (result.matches[0].gloss, result.segment.hands) == (WORDS[index], hands)
    assert result.segment.span == pytest.approx(true, abs=0.35)
    assert result.segment.track.seen[:, LEFT].any() == (hands == 2)
    assert find_segment(track, hands=2).track.seen[:, LEFT].any()


def test_a_clasp_of_which_the_tracker_sees_one_hand_under_both_names():
    track, true = clasped(0, 1.2)
    resting = (track.times < 0.9) | (track.times > true.end + 0.4)
    odd = np.arange(len(track)) // 4 % 2 == 1
    found = find_segment(track.without_hands(resting[:, None] & np.stack([odd, ~odd], axis=1)))
    assert (found.hands, found.span) == (1, pytest.approx(true, abs=0.35))


@pytest.mark.parametrize(("case", "span"), [(1, (1.3, 2.2)), (2, (1.6, 2.4)), (3, (1.1, 2.15))])
def test_a_real_clip_that_opens_on_the_previous_word(built_in, data, case, span):
    result = built_in.search(data / f"cases/after-tail-{case}.pose")
    assert (result.segment.span, result.signs) == (pytest.approx(span, abs=0.15), ())


def test_the_end_of_a_previous_word_matches_too_but_never_first(own):
    result = own.search(after_tail()[0])
    assert [match.gloss for match in result.matches[:2]] == [WORDS[4], WORDS[0]]
    assert (result.confident, result.signs) == (True, ())


@pytest.mark.parametrize(("source", "renewed"), [("rain.pose", True), ("", False)])
def test_a_stored_tail_is_cut_again_unless_someone_chose_it(tmp_path, source, renewed):
    track, tail = after_tail()
    stored = Segment(track, find_segment(tail).span, 1, "right")
    dictionary = Dictionary.create(tmp_path)
    example = dictionary.add_example(Filing("rain", source=source), stored)
    ((_, read),) = dictionary.segments([example])
    assert read.span == pytest.approx(find_segment(track).span if renewed else stored.span)
    assert all(finding.kind != "damaged" for finding in check(dictionary))


@pytest.mark.parametrize("word", ["book", "school"])
def test_real_touching_hands_count_as_two(data, word):
    assert find_segment(load_track(data / f"office/signs/{word}.mkv")).hands == 2


@pytest.mark.parametrize(("visibility", "hands"), [(1, 2), (0.3, 1)])
def test_a_hidden_hand_is_put_at_the_end_of_its_arm(visibility, hands):
    track = lingering((-0.15, 1.2), 0.8, both=True)
    body = np.zeros((len(track), 33, 4), np.float32)
    body[:, points.INDEXES, :2] = body[:, points.PINKIES, :2] = track.centres
    body[:, points.WRISTS, 3] = 1, visibility
    one = track.without_hands(np.broadcast_to([False, True], track.seen.shape))
    found = find_segment(replace(one, body=body))
    assert found.hands == hands
    if hands == 2:
        middle = len(track) // 2
        np.testing.assert_allclose(found.track.joints[middle], track.joints[middle], atol=1)


def test_a_box_drawn_on_a_hidden_hand_leaves_the_one_handed_reading():
    track = lingering((-0.15, 1.2), 0.8, both=True)
    body = np.ones((len(track), 33, 4), np.float32)
    body[:, points.INDEXES, :2] = body[:, points.PINKIES, :2] = track.centres
    one = track.without_hands(np.broadcast_to([False, True], track.seen.shape))
    drawn = find_segment(replace(track, joints=one.joints, body=body))
    assert [reading.hands for reading in (drawn, drawn.rivals[-1])] == [2, 1]


def test_a_real_sentence_offers_its_signs(built_in, data):
    result = built_in.search(data / "aslearn/sentences/cheeseluncheat.mp4")
    assert not result.confident
    assert "several signs" in result.warnings[0]
    assert "eat" in [match.gloss for sign in result.signs for match in sign.matches[:3]]


@pytest.mark.parametrize("rests", [False, True])
def test_each_of_several_signs_is_offered(own, rests):
    indices = [0, 3, 1, 4]
    track = joined(*(sign_track(one, PLAIN) for one in indices)) if rests else sentence(indices)[0]
    result = own.search(track)
    offered = dict.fromkeys(sign.matches[0].gloss for sign in result.signs)
    assert (list(offered), result.confident) == ([WORDS[index] for index in indices], False)
    start, end = result.signs[1].segment.span
    assert own.search(track, start=start, end=end).signs == ()


def test_a_start_alone_does_not_say_that_there_is_one_sign(built_in, data):
    assert built_in.search(data / "aslearn/sentences/cheeseluncheat.mp4", start=0.5).signs
    assert FIDGET in built_in.search(data / "cases/head-scratch.pose", start=0.5).warnings


def test_a_real_sign_at_a_learners_pace_is_no_fidget(built_in, data):
    track = load_track(data / "aslearn/signs/orange.mp4")
    result = built_in.search(replace(track, times=1.5 * track.times))
    assert (result.matches[0].gloss, result.warnings) == ("orange", ())


def test_a_real_foreign_sign_is_not_close_merely_for_being_unlike_asl(data, tmp_path):
    dictionary = Dictionary.create(tmp_path)
    with dictionary.writing() as writer:
        writer.add_example(Filing("actor"), find_segment(load_track(data / "isl/signs/actor.pose")))
    searcher, queries = Searcher(dictionary), sorted(data.glob("isl/queries/*.pose"))[::3]
    assert sum(searcher.search(query).confident for query in queries) <= len(queries) / 10


def test_the_hands_that_were_given_hold_for_each_of_several_signs(own):
    track = joined(sign_track(0, PLAIN), sign_track(4, PLAIN))
    assert [sign.segment.hands for sign in own.search(track).signs] == [1, 1]
    assert [sign.segment.hands for sign in own.search(track, hands=2).signs] == [2, 2]


def test_a_sign_shown_twice_is_one_sign(own):
    result = own.search(joined(sign_track(3, PLAIN), sign_track(3, Signer(seed=1, speed=0.8))))
    assert (result.matches[0].gloss, result.confident, result.signs) == (WORDS[3], True, ())


def test_a_long_recording_offers_only_its_first_signs(own):
    result = own.search(joined(*[sign_track(0, PLAIN), sign_track(1, PLAIN)] * 30), top=1)
    assert len(result.signs) == 50
    assert "first 50" in result.warnings[0]


def test_the_command_prints_each_of_several_signs(own, tmp_path):
    write_pose(joined(sign_track(0, PLAIN), sign_track(3, PLAIN)), tmp_path / "two.pose")
    command = ["search", str(tmp_path / "two.pose"), "-d", str(own.dictionary.folder)]
    text = CliRunner().invoke(main, command).stdout
    assert text.index("several signs") < text.index("book") < text.index("Sign 2")
    answer = json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)
    assert [sign["matches"][0]["gloss"] for sign in answer["signs"]] == ["book", "friend"]
    assert answer["confident"] is False


@pytest.mark.parametrize(
    "file", ["cases/head-scratch.pose", "cases/chin-rest.pose", "cases/wave.pose",
             "home/writing-2.mp4"],
)  # fmt: skip
def test_real_fidgets_are_no_match(built_in, data, file):
    result = built_in.search(data / file)
    assert not result.confident
    assert result.matches[0].score < 0.15


@pytest.mark.parametrize(
    ("place", "seconds", "wiggle", "curls", "fidget"),
    [
        ((-0.4, -0.5), 1.8, 0.03, [0.4] * 5, True),  # scratching the head
        ((0, 0.5), 3, 0, [0.9] * 5, True),  # propping the chin
        ((-0.2, 1.1), 3, 0.04, FLAT, True),  # rubbing the chest
        ((0, 0.5), 0.9, 0.05, FLAT, False),  # a tap on the chin
        ((-1.1, 0.5), 3, 0, FLAT, False),  # a letter
    ],
)
def test_a_hand_that_lingers_is_doubted(built_in, place, seconds, wiggle, curls, fidget):
    track = lingering(place, seconds, wiggle, curls)
    assert (FIDGET in built_in.search(track).warnings) == fidget
    assert FIDGET not in built_in.search(track, start=0.5, end=1.2).warnings


@pytest.mark.parametrize(
    ("file", "word", "cause"),
    [("airplane-half-out", "airplane", CUT_OFF), ("water-dark", "water", LOW_LIGHT)],
)
def test_a_real_poor_view_is_named_and_not_guessed_at(built_in, data, file, word, cause):
    result = built_in.search(data / f"cases/{file}.mp4")
    assert cause in result.warnings
    assert result.matches[0].gloss == word or not result.confident


@pytest.mark.parametrize(("nose", "cut_off"), [((320, 110), False), ((95, 110), True)])
def test_a_hand_over_the_edge_is_named(own, nose, cut_off):
    track = sign_track(4, Signer(nose=nose))
    assert (track.centres[len(track) // 2, RIGHT, 0] < 30) == cut_off
    assert (CUT_OFF in own.search(track).warnings) == cut_off


def test_a_real_second_signer_is_noticed_and_one_man_is_one(data):
    assert SECOND_SIGNER in load_track(data / "cases/two-signers.mp4").warnings
    frames = frames_at(data / "office/signs/want.mkv", [0.53, 0.67])
    assert [len(find_people(frame)) for frame in frames] == [1, 1]


def test_watching_can_stop_a_search(built_in, data):
    def stop(frame):
        raise InputError("cancelled")

    with pytest.raises(InputError, match="cancelled"):
        built_in.search(data / "office/signs/book.mkv", watch=stop)
