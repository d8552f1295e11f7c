from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from signdex.dictionary import FITTED
from signdex.errors import SigndexError
from signdex.matching.segment import Segment
from signdex.spotting.epenthesis import CrfSpotter, crf
from signdex.spotting.epenthesis.detector import Code, code_of, detect
from signdex.spotting.epenthesis.features import FEATURE_SETS, SHAPE, chain, describe
from signdex.spotting.epenthesis.plot import write_height_plot
from signdex.support.arrays import along_path, resampled, travelled
from signdex.track import Track
from tests.synthetic import (
    ExampleList,
    Signer,
    example_list,
    path_only,
    sentence,
    sign_segment,
    sign_span,
)

TURN = np.linspace(0, 2 * np.pi, 40)
LOOP = 50 + 50 * np.column_stack([np.sin(TURN), -np.cos(TURN)])
SHAPES = {
    "z": [(0, 0), (100, 0), (0, 100), (100, 100)],
    "n": [(0, 100), (0, 0), (100, 100), (100, 0)],
    "clockwise": LOOP,
    "anticlockwise": LOOP[::-1],
}
NAMES = list(SHAPES)


def drawing(*names, rate=30, unit=1.0, timed=True, side=0, dwell=0.0, creep=0.0):
    """Shapes of 1.5 s each, joined at a tenth of that speed.

    Halfway through each, the hand takes `dwell` seconds to move `creep` to the right.
    """
    times, points, spans = [], [], []
    for order, name in enumerate(names):
        path = along_path(np.array(SHAPES[name], float), 60) + np.array([130 * order, 0])
        speed = travelled(path)[-1] / 1.5
        if dwell:
            path[31:] += path[30] - path[31] + (creep, 0)
        start = times[-1] + np.hypot(*(path[0] - points[-1])) / (0.1 * speed) if times else 0.0
        times += list(start + np.linspace(0, 1.5, 60) + dwell * (np.arange(60) > 30))
        points += list(path)
        spans.append((start, times[-1]))
    ticks = np.arange(0, times[-1], 1 / rate)
    centres = np.full((len(ticks), 2, 2), np.nan)
    centres[:, side] = unit * resampled(np.array(points), np.array(times), ticks)
    clock = 1 if timed else rate
    return Track.build(ticks * clock, centres=centres, timed=timed), np.array(spans) * clock


def drawn_examples(names=NAMES):
    tracks = [drawing(name)[0] for name in names]
    return ExampleList([Segment(t, t.whole, 1, "right") for t in tracks], np.arange(len(names)))


@pytest.fixture(scope="module")
def spotter():
    return CrfSpotter(drawn_examples())


def read(spotter, track):
    return [found.candidates[0].sign.id for found in spotter.spot(track)]


def test_the_codes_change_at_the_papers_thresholds():
    codes = code_of(np.array([17.9, 18, 59.9, 60]))
    assert codes.tolist() == [Code.SMALL, Code.MEDIUM, Code.MEDIUM, Code.LARGE]


@pytest.mark.parametrize(
    "form", [{}, {"rate": 10}, {"rate": 120}, {"unit": 1e-3}, {"unit": 50}, {"timed": False}]
)
def test_slow_transitions_are_dropped_at_any_rate_and_in_any_unit(form, spotter):
    track, spans = drawing("z", "clockwise", "n", **form)
    assert np.array(detect(track)[1]) == pytest.approx(spans, abs=0.2 if track.timed else 6)
    assert read(spotter, track) == [0, 2, 1]


def test_a_brief_dip_does_not_split_a_sign_but_a_long_one_does():
    profile, spans = detect(drawing("z", dwell=0.5, creep=12)[0])
    assert (code_of(profile.height[5:-5]) == Code.SMALL).any()
    assert len(spans) == 1
    assert len(detect(drawing("z", dwell=1.5, creep=36)[0])[1]) == 2


@pytest.mark.parametrize("rate", [30, 60])
def test_a_brief_stop_separates_two_signs(rate):
    spans = detect(drawing("z", dwell=0.35, rate=rate)[0])[1]
    assert np.array(spans) == pytest.approx(np.array([(0, 0.76), (1.14, 1.85)]), abs=0.15)


def test_a_briefly_lost_hand_has_not_stopped():
    track = drawing("clockwise")[0]
    centres = track.centres.copy()
    centres[16:28] = np.nan
    profile, spans = detect(replace(track, centres=centres))
    assert not profile.height[5:-5].all()
    assert len(spans) == 1


def test_a_twitch_after_a_stop_stays_with_its_sign():
    times = np.arange(36) / 15
    across = np.interp(times, [0, 1.5, 1.9, 2.1], [0, 300, 300, 322])
    centres = np.full((len(times), 2, 2), np.nan)
    centres[:, 0] = across[:, None]
    (span,) = detect(Track.build(times, centres=centres))[1]
    assert span.end > 1.9


@pytest.mark.parametrize("features", FEATURE_SETS)
def test_reversing_a_path_changes_the_answer(features):
    spotter = CrfSpotter(drawn_examples(), features=features)
    assert read(spotter, drawing("anticlockwise", "n", "clockwise", "z")[0]) == [3, 1, 2, 0]


def test_reversing_a_chain_of_the_papers_features_changes_the_answer():
    """Both ways have the same heights and angles, so only their order tells them apart."""
    table = describe(drawn_examples(["clockwise"]).segments[0])
    forward, backward = (chain(rows, "paper", mirror=False) for rows in (table, table[::-1]))
    model = crf.Crf(crf.train([(forward, 0), (backward, 1)]), 2)
    assert model.probabilities(forward)[0] > 0.9
    assert model.probabilities(backward)[1] > 0.9


def test_a_drawing_by_the_left_hand_is_not_mirrored(spotter):
    assert read(spotter, drawing("clockwise", "z", side=1)[0]) == [2, 0]


def test_a_still_hand_no_hand_and_one_frame_have_no_signs(spotter):
    jitter = np.random.default_rng(0).normal(200, 0.7, (90, 2, 2))
    times = np.arange(90) / 30
    still = Track.build(times, centres=jitter, nose=(200, 100), face_size=100)
    one = drawing("z")[0].take(slice(1))
    for track in (still, Track.build(times), one, replace(one, timed=False)):
        assert spotter.spot(track) == []


@pytest.fixture(scope="module")
def sign_spotter():
    return CrfSpotter(example_list(9, signers=(0, 1)))


@pytest.mark.parametrize("signer", [Signer(5), Signer(6, left_handed=True, rest_in_view=False)])
@pytest.mark.parametrize("index", [0, 2, 5, 7, 8])
def test_one_and_two_handed_signs_are_read_without_their_rise(sign_spotter, index, signer):
    track = sentence([index], signer)[0]
    (found,) = sign_spotter.spot(track)
    assert found.gloss == f"sign {index}"
    assert found.span == pytest.approx(sign_span(index, signer), abs=0.3)
    assert read(sign_spotter, path_only(track)) == [index]


def test_the_histogram_comes_from_joints_or_an_outline_and_a_bare_path_has_none():
    segment = sign_segment(0)
    bare = path_only(segment.track)
    outline = np.broadcast_to(along_path(LOOP, 32), (len(bare), 2, 32, 2))
    tracks = (segment.track, replace(bare, outlines=outline), bare)
    shapes = [describe(replace(segment, track=track))[:, 0, SHAPE] for track in tracks]
    assert [bool(np.isfinite(shape).all()) for shape in shapes] == [True, True, False]
    assert not np.allclose(*shapes[:2])


def test_the_model_is_cached_until_the_examples_change_or_it_is_damaged(tmp_path, monkeypatch):
    trainings, train = [], crf.train
    monkeypatch.setattr(crf, "train", lambda c: trainings.append(1) or train(c))
    track = drawing("z")[0]
    for _ in range(2):
        assert read(CrfSpotter(drawn_examples(["z", "n"]), tmp_path), track) == [0]
    assert len(trainings) == 1
    assert read(CrfSpotter(drawn_examples(["n", "z"]), tmp_path), track) == [1]
    (model,) = (tmp_path / FITTED).iterdir()
    model.write_bytes(model.read_bytes()[:200])
    assert read(CrfSpotter(drawn_examples(["n", "z"]), tmp_path), track) == [1]
    assert len(trainings) == 3


def test_a_model_cached_by_another_version_is_trained_again(tmp_path, monkeypatch):
    CrfSpotter(drawn_examples(["z", "n"]), tmp_path, "paper")
    trainings, train = [], crf.train
    monkeypatch.setattr(crf, "train", lambda c: trainings.append(1) or train(c))
    monkeypatch.setattr(crf, "VERSION", crf.VERSION + 1)
    CrfSpotter(drawn_examples(["z", "n"]), tmp_path, "paper")
    assert trainings


def test_a_folder_that_cannot_take_the_cache_still_spots(tmp_path):
    (tmp_path / FITTED).touch()
    assert read(CrfSpotter(drawn_examples(["z"]), tmp_path), drawing("z")[0]) == [0]


def test_a_large_vocabulary_is_refused_in_favour_of_the_default_spotter():
    with pytest.raises(SigndexError, match=r"has 201\..*--method spans"):
        CrfSpotter(ExampleList([], np.arange(201)))


def test_the_plot_shades_the_dropped_frames(tmp_path):
    write_height_plot(drawing("z", "n")[0], tmp_path / "h.png")
    picture = np.array(Image.open(tmp_path / "h.png"))
    shaded = picture[72, [120, 450, 780], 0] < 240
    assert shaded.tolist() == [False, True, False]
    with pytest.raises(SigndexError, match=r"\.png"):
        write_height_plot(drawing("z")[0], tmp_path / "h.txt")
