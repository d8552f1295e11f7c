"""Spans without a dictionary, what a corpus teaches about them, and spelled words."""

import csv
import io
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner

import signdex
from signdex.cli.spotting import spot_command
from signdex.evaluation.measures import tally_segments
from signdex.formats.transcripts import render
from signdex.matching.learned.motion import Motion
from signdex.matching.segment import Segment
from signdex.spotting.boundary_model import RATE, moment_features
from signdex.spotting.by_embedding import LookUps
from signdex.spotting.habits import likelihoods
from signdex.spotting.methods import make_spotter
from signdex.spotting.results import TimedSign
from signdex.track import Span
from signdex.training.hurrying import Citation
from signdex.training.splicing import SPELLED, sentences
from tests.synthetic import (
    ExampleList,
    example_list,
    named_sign,
    path_only,
    save_hand_path,
    sentence,
    sign_segment,
)


@cache
def spliced():
    signs = [Citation.of(str(index), sign_segment(index)) for index in range(8)]
    made = sentences([signs], np.random.default_rng(0), hurry=0.7)
    return [next(made) for _ in range(15)]


def unnamed(examples=None):
    return make_spotter("boundaries", examples or example_list(2))


def test_spans_are_marked_with_no_gloss_and_no_candidates():
    track, spans = sentence([3, 0, 5, 1], 5)
    result = signdex.spot(track, method="boundaries")
    assert tally_segments(spans, [sign.span for sign in result.signs]).shared_segments == 4
    assert {(sign.gloss, sign.candidates) for sign in result.signs} == {(None, ())}
    assert (result.warnings, result.as_json()["language"]) == ((), None)
    with pytest.raises(signdex.InputError, match="needs times"):
        signdex.spot(path_only(track, timed=False), method="boundaries")


def test_spans_are_marked_for_a_dictionary_that_has_no_sign_yet(tmp_path):
    empty, (track, _) = signdex.Dictionary.create(tmp_path, language="NGT"), sentence([3, 0], 5)
    result = signdex.spot(track, empty, method="boundaries")
    assert result.signs == signdex.spot(track, method="boundaries").signs != []
    assert result.as_json()["language"] == "NGT"
    with pytest.raises(signdex.SigndexError, match="is empty"):
        signdex.spot(track, empty)
    with pytest.raises(signdex.SigndexError, match="is empty"):
        signdex.Transcriber(empty, "boundaries").name_spans(track, [track.whole])


@pytest.mark.parametrize("method", ["spans", "boundaries"])
def test_a_higher_fineness_gives_more_spans_that_never_overlap(method):
    spotter, counts = make_spotter(method, example_list(2)), []
    for fineness in (-4, 0, 4):
        readings = [spotter.spot(one.track, fineness=fineness) for one in spliced()[:8]]
        assert all((np.diff(np.ravel([s.span for s in found])) >= 0).all() for found in readings)
        counts.append(sum(map(len, readings)))
    assert counts[0] < counts[1] < counts[2]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--fineness", "nan"], "from -5 to 5"),
        (["--fineness", "1", "--method", "crf"], "--fineness goes with"),
        (["--method", "boundaries", "--sign", "book"], "names no sign"),
    ],
)
def test_options_that_cannot_work_are_refused(options, said, tmp_path):
    save_hand_path(sentence([0])[0], path := tmp_path / "path.csv")
    result = CliRunner().invoke(spot_command, [str(path), *options])
    assert result.exit_code == 2
    assert said in result.output


def test_signs_are_found_where_the_recording_opens_and_closes_on_them():
    reached = 0
    for one in spliced():
        track = one.track.during(Span(np.mean(one.spans[0]), np.mean(one.spans[-1])))
        edges = np.ravel([sign.span for sign in unnamed().spot(track)])
        reached += sum(np.any(abs(edges - end) < 0.041) for end in track.whole)
    assert reached > 0.55 * 2 * len(spliced())


def test_a_tremor_that_only_a_fast_camera_shows_is_not_read():
    times, still = np.arange(50) / RATE, np.ones((50, 2, 21, 3), np.float32)
    tremor = 0.02 * (-1) ** np.arange(50, dtype=np.float32)[:, None, None, None]
    calm, shaky = (
        moment_features(Motion(times, joints, np.ones((50, 2), np.float32), 0.6), times[5:-5])
        for joints in (still, still + tremor)
    )
    assert shaky == pytest.approx(calm, abs=0.01)


def test_twins_share_a_close_match_and_a_far_rival_does_not():
    evidence = np.array([[9, 6], [9, -3]], np.float32)
    looked_up = LookUps(None, np.logaddexp(*evidence.T), None, evidence)
    odds, totals = looked_up.odds_of_signs(0)
    beside_twin, alone = odds[:, 0] / totals
    assert 0.5 < beside_twin < 0.75 < 0.98 < alone


def test_hands_that_stay_in_mid_air_are_not_signing():
    track, spans = sentence([0])
    held = int(np.searchsorted(track.times, spans[0].end))
    frames = np.concatenate([np.arange(held), np.full(150, held), np.arange(held, len(track))])
    frozen = replace(track.take(frames), times=np.arange(len(frames)) * track.times[1])
    found = signdex.spot(frozen).signs
    still = Span(frozen.times[held] + 1, frozen.times[held + 150] - 1)
    assert found
    assert not [sign for sign in found if sign.start < still.end and sign.end > still.start]


def test_a_real_sign_that_is_held_is_no_spelled_word(data):
    track = signdex.track_recording(data / "aslearn/signs/dad.mp4")
    held = int(np.searchsorted(track.times, 1.2))
    frames = np.concatenate([np.arange(held), np.full(60, held), np.arange(held, len(track))])
    frozen = replace(track.take(frames), times=np.arange(len(frames)) / 15)
    assert max(sign.end - sign.start for sign in signdex.spot(frozen).signs) < 1.5


def test_a_spelled_word_is_one_span_of_its_own_kind_with_no_gloss():
    words = [
        (one.track, span)
        for one in spliced()
        for gloss, span in zip(one.glosses, one.spans, strict=True)
        if gloss == SPELLED
    ]
    spotter, marked = make_spotter("spans", example_list(2)), 0
    for track, span in words:
        found = [sign for sign in spotter.spot(track) if sign.spelled]
        assert not any(sign.gloss for sign in found)
        marked += tally_segments([span], [sign.span for sign in found]).shared_segments
    assert marked > len(words) / 2


def test_every_format_tells_a_spelled_word_from_an_unknown_sign():
    signs = [TimedSign(0, 1, None, ()), TimedSign(1, 3, None, (), spelled=True)]
    transcript = {"query": None, "signs": [sign.as_json() for sign in signs], "untracked": []}
    eaf, vtt, table = (render([transcript], name).decode() for name in ("eaf", "vtt", "csv"))
    assert eaf.count(">fingerspelled<") == vtt.count("[fingerspelled]") == 1
    statuses = [row["status"] for row in csv.DictReader(io.StringIO(table))]
    assert statuses == ["unrecognised", "fingerspelled"]


def test_spans_are_as_wide_as_those_of_the_corpus():
    def seconds_marked(margin):
        cut = [(one.track, span.widened(margin)) for one in spliced()[:4] for span in one.spans]
        examples = [Segment(track, span, 2, "right") for track, span in cut]
        found = unnamed(ExampleList(examples, np.arange(len(cut)))).spot(spliced()[5].track)
        return sum(sign.end - sign.start for sign in found)

    assert seconds_marked(0.08) > seconds_marked(0) + 0.08 * len(spliced()[5].spans)


def test_spans_are_as_tight_as_those_of_the_corpus():
    cut = [
        Segment(one.track, sign.span.widened((sign.start - sign.end) / 4), 2, "right")
        for one in spliced()[:6]
        for sign in unnamed().spot(one.track)
    ]
    boundaries = unnamed(ExampleList(cut, np.arange(len(cut)))).boundaries
    assert boundaries.stretch == pytest.approx(0.5, abs=0.05)


def test_spans_are_as_fine_as_those_of_the_corpus():
    cut = [
        Segment(one.track, sign.span, 2, "right")
        for one in spliced()
        for sign in unnamed().spot(one.track, fineness=4)
    ]
    assert unnamed(ExampleList(cut, np.arange(len(cut)))).boundaries.fineness > 0


def test_isolated_examples_teach_no_habit():
    boundaries = unnamed(example_list(12)).boundaries
    assert (boundaries.fineness, boundaries.margins) == (0, (0, 0))


def test_points_and_signs_with_many_examples_are_likelier_than_lone_letters():
    signs = [named_sign(index) for index in range(200)]
    signs[:3] = named_sign(0, "ME"), replace(signs[1], examples=3), named_sign(2, "b")
    assert likelihoods(signs)[0] == likelihoods(signs)[3]  # It may not be the English word.
    signs[4:6] = named_sign(4, "we"), named_sign(5, "you")
    point, common, letter, plain, plural = likelihoods(signs)[:5]
    assert point > common > plain > letter
    assert point > plural
    alphabet = [named_sign(index, letter) for index, letter in enumerate("abcd")]
    assert likelihoods(alphabet) == pytest.approx(0)
