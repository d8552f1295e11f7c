from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import signdex
from signdex.dictionary import Dictionary, Filing
from signdex.evaluation.measures import tally_segments
from signdex.lookup import Match
from signdex.matching.paths.shapes import warped_costs
from signdex.matching.segment import Segment
from signdex.spotting.by_embedding import without_repeats
from signdex.spotting.methods import make_spotter
from signdex.spotting.order import PAUSE, SignOrder
from signdex.spotting.results import TimedSign
from signdex.spotting.untracked import find_untracked
from signdex.support.arrays import along_path
from signdex.track import Track
from tests.dictionaries import WORDS, small_dictionary
from tests.synthetic import ExampleList, Signer, example_list, named_sign, path_only, sentence

DRAWINGS = {
    "2": [(0, 0.2), (0.3, 0), (0.6, 0.2), (0, 1), (0.6, 1)],
    "mirrored 2": [(0.6, 0.2), (0.3, 0), (0, 0.2), (0.6, 1), (0, 1)],
    "3": [(0, 0), (0.6, 0.2), (0.2, 0.5), (0.6, 0.8), (0, 1)],
    "7": [(0, 0), (0.6, 0), (0.2, 1)],
}


@cache
def spotter(*, joints=True):
    examples = example_list(8, signers=(0, 1))
    if not joints:
        segments = [replace(one, track=path_only(one.track)) for one in examples.segments]
        examples = replace(examples, segments=segments)
    return make_spotter("spans", examples)


def read(found):
    return [one.candidates[0].sign.id for one in found if one.gloss]


def path_track(points):
    centres = np.stack([points, np.full_like(points, np.nan)], axis=1)
    return Track.build(np.arange(len(points)), centres=centres, timed=False)


def written(*names):
    corners = [np.add(DRAWINGS[name], (0.9 * at, 0)) for at, name in enumerate(names)]
    return path_track(along_path(np.concatenate(corners), 40 * len(names)))


@cache
def drawing_spotter():
    tracks = [written(name) for name in DRAWINGS]
    segments = [Segment(track, track.whole, 1, "right") for track in tracks]
    return make_spotter("spans", ExampleList(segments, np.arange(len(tracks))))


@pytest.mark.parametrize("joints", [True, False])
@pytest.mark.parametrize("signer", [Signer(5), Signer(6, left_handed=True, speed=1.3, fps=15)])
def test_signs_are_read_in_order_with_their_times(signer, joints):
    track, spans = sentence([3, 0, 5, 1], signer)
    found = spotter(joints=joints).spot(track if joints else path_only(track), top=3)
    assert read(found) == [3, 0, 5, 1]
    assert tally_segments(spans, [one.span for one in found]).shared_segments == 4
    scores = np.array([[match.score for match in one.candidates] for one in found])
    assert scores.shape == (len(found), 3)
    assert (np.diff(scores) <= 0).all()


def test_a_long_passage_is_read_across_its_windows_with_rising_progress():
    signs, shares = [3, 0, 5, 1] * 6, []
    assert read(spotter().spot(sentence(signs, 5)[0], progress=shares.append)) == signs
    assert len(shares) > 2
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_times_are_the_recordings_own_however_late():
    track, _ = sentence([3, 0])
    late = spotter().spot(replace(track, times=track.times + 1.7e9))
    spans = np.array([one.span for one in late]) - 1.7e9
    assert spans == pytest.approx(np.array([one.span for one in spotter().spot(track)]), abs=0.05)


@pytest.mark.parametrize("joints", [True, False])
@pytest.mark.parametrize("frames", [1, 3, 10])
def test_rest_holds_no_sign(frames, joints):
    track = sentence([0])[0].take(slice(frames))
    assert spotter(joints=joints).spot(track if joints else path_only(track)) == []


@pytest.mark.parametrize(("together", "starts"), [(3, [0, 0.8, 2]), (-1, [0, 0.4, 0.8, 2])])
def test_a_repeat_is_one_sign_only_if_the_whole_matches_better(together, starts):
    def sign(start, index):
        return TimedSign(start, start + 0.3, f"sign {index}", (Match(named_sign(index), 0.8),))

    found = [sign(0, 1), sign(0.4, 1), sign(0.8, 2), sign(2, 2)]
    joined = without_repeats(found, lambda spans, sign: np.array([together, 1, 2]))
    assert [one.span.start for one in joined] == starts


@pytest.mark.parametrize(("together", "akin", "glosses"), [(3, 0.1, 1), (1.9, 0.1, 2), (3, 0, 2)])
def test_a_compound_takes_in_a_part_that_is_a_sign_of_its_own(together, akin, glosses):
    eat, lunch = named_sign(0, "eat"), named_sign(1, "lunch")
    found = [
        TimedSign(0, 0.3, "eat", (Match(eat, 0.9), Match(lunch, akin))),
        TimedSign(0.4, 1, "lunch", (Match(lunch, 0.6), Match(eat, 0))),
    ]
    joined = without_repeats(found, lambda spans, sign: np.array([together, 0, 2]))
    assert [one.gloss for one in joined] == ["eat", "lunch"][-glosses:]
    assert (joined[0].start, joined[-1].end) == (0, 1)


def test_a_sign_that_is_made_twice_at_once_is_counted_twice():
    track, spans = sentence([3, 0, 0, 5], 5)
    assert spans[2].start - spans[1].end <= 0.4
    assert read(spotter().spot(track)) == [3, 0, 0, 5]


@pytest.mark.parametrize("unit", [1e-3, 400])
def test_drawings_are_read_in_any_unit_with_repeats_and_unmirrored(unit):
    track = written("3", "7", "7", "2", "mirrored 2")
    found = drawing_spotter().spot(replace(track, centres=track.centres * unit))
    assert [list(DRAWINGS)[sign] for sign in read(found)] == ["3", "7", "7", "2", "mirrored 2"]


def test_a_hand_that_never_moves_draws_nothing():
    assert drawing_spotter().spot(path_track(np.ones((20, 2)))) == []


def test_warping_forgives_pace_but_not_shape():
    even = np.linspace(0, 1, 24, dtype=np.float32)[None, :, None] * 4
    examples = np.concatenate([even, 4 * (even / 4) ** 1.3, even[:, ::-1]])
    same, paced, backward = warped_costs(even, examples, np.array([[0, 1, 2]]))[0]
    assert same == 0
    assert paced < ((even - examples[1]) ** 2).mean() / 3
    assert backward > 1


def test_order_is_learned_only_from_examples_that_follow_in_one_recording():
    track, spans = sentence([2, 0, 1])
    cut = ExampleList([Segment(track, span, 1, "right") for span in spans], np.array([2, 0, 1]))
    assert SignOrder.of(cut).cost((PAUSE, 2), 0) < SignOrder.of(cut).cost((PAUSE, 2), 1)
    alone = SignOrder.of(example_list(3))
    assert alone.cost((PAUSE, 0), 1) == alone.cost((PAUSE, 0), 2)


def test_order_is_learned_from_a_stored_recording_of_any_length(tmp_path):
    track, spans = sentence([2, 0, 1] * 15)
    assert track.times[-1] > 40
    dictionary, path = Dictionary.create(tmp_path), path_only(track)
    with dictionary.writing() as writer:
        for place, span in enumerate(spans):
            writer.add_example(Filing(str(place % 3)), Segment(path, span, 1, "right"))
    order = SignOrder.of(dictionary.examples())
    assert order.share == 1
    assert order.cost((0, 1), 2) < 0.01


def test_paths_are_read_with_examples_that_were_cut_from_sentences():
    said = [[3, 0, 5], [5, 1, 3], [0, 1, 5, 3]]
    cut = [sentence(signs, signer) for signer, signs in enumerate(said)]
    segments = [Segment(path_only(t), span, 2, "right") for t, spans in cut for span in spans]
    by_place = make_spotter("spans", ExampleList(segments, np.concatenate(said)))
    assert read(by_place.spot(path_only(sentence([1, 3, 0, 5], 7)[0]))) == [1, 3, 0, 5]
    assert by_place.spot(path_only(sentence([0])[0]).take(slice(8))) == []


def test_hands_lost_in_mid_air_are_a_failure_but_hands_resting_out_of_view_are_not():
    track, spans = sentence([0, 1, 0], Signer(rest_in_view=False, wait=2))
    assert find_untracked(track) == []
    lost = (track.times > spans[0].end - 0.1) & (track.times < spans[2].start + 0.1)
    centres = np.where(lost[:, None, None], np.nan, track.centres)
    (failure,) = find_untracked(replace(track, centres=centres))
    assert failure == pytest.approx((spans[0].end - 0.1, spans[2].start + 0.1), abs=0.04)
    assert find_untracked(track.take(~lost)) == [failure]


def test_spot_gives_glosses_between_a_start_and_an_end(tmp_path):
    dictionary = small_dictionary(tmp_path / "signs")
    track, spans = sentence([3, 0, 1])
    result = signdex.spot(track, dictionary, start=spans[0].end + 0.05, top=2).as_json()
    assert [sign["gloss"] for sign in result["signs"]] == [WORDS[0], WORDS[1]]
    assert [len(sign["candidates"]) for sign in result["signs"]] == [2, 2]
    with pytest.raises(signdex.InputError, match="nothing was recorded"):
        signdex.spot(track, dictionary, start=100)


def test_a_sign_that_the_dictionary_lacks_is_marked_without_a_gloss():
    track, spans = sentence([3, 0], 5)
    found = make_spotter("spans", example_list(2)).spot(track)
    assert tally_segments(spans, [one.span for one in found]).shared_segments == 2
    assert [one.gloss for one in found] == [None, "sign 0"]
