from itertools import product

import numpy as np
import pytest

from signdex.evaluation.ranking import Labelled, LabelledExamples
from signdex.matching.span import find_segment
from signdex.spotting.methods import make_span_spotter
from signdex.spotting.order import PAUSE, SignOrder, in_context
from signdex.spotting.tokens import measure_tokens
from signdex.track import Span, Track
from tests.synthetic import path_only, sentence


def test_context_equals_summing_over_every_reading():
    evidence = np.random.default_rng(0).normal(size=(4, 3))
    order, naive = SignOrder([[0, 1, 2], [0, 1], [2, 2, 1]], 3), np.zeros((4, 3))
    for reading in product(range(3), repeat=4):
        padded = PAUSE, PAUSE, *reading, PAUSE
        cost = sum(order.cost(padded[at : at + 2], padded[at + 2]) for at in range(5))
        naive[range(4), reading] += np.exp(evidence[range(4), reading].sum() - 0.5 * cost)
    np.testing.assert_allclose(in_context(evidence, order, 0.5), naive / naive.sum(1)[:, None])


@pytest.mark.parametrize("face", [True, False], ids=["places", "shapes"])
def test_bare_paths_are_named(face):
    examples = []
    for signer in (0, 2):
        track, spans = sentence(range(4), signer)
        path = path_only(track, face=face)
        for sign, (start, end) in enumerate(spans):
            examples.append(Labelled(str(sign), find_segment(path, start=start, end=end)))
    track, spans = sentence([3, 1, 0], 0)
    awkward = [Span(0, 0), Span(0.01, 0.2), Span(spans[0].start, spans[0].start), track.whole]
    named = make_span_spotter(LabelledExamples.of(examples)).name(
        path_only(track, face=face), spans + awkward
    )
    assert [sign.candidates[0].gloss for sign in named[:3]] == ["3", "1", "0"]
    assert [sign.span for sign in named] == spans + awkward
    assert all(0 <= match.score <= 1 for sign in named for match in sign.candidates)


def test_the_same_spans_on_two_tiers_get_the_same_names():
    track, spans = sentence([0, 1, 0, 1, 3])
    path = path_only(track)
    cuts = [find_segment(path, start=start, end=end) for start, end in spans]
    namer = make_span_spotter(LabelledExamples.of(map(Labelled, "ababc", cuts)))
    once, twice = (namer.name(path, spans * tiers) for tiers in (1, 2))
    assert [sign.candidates for sign in twice] == [sign.candidates for sign in once] * 2


@pytest.mark.parametrize("rate", [25, 60])
@pytest.mark.parametrize("cycles", [1, 3])
def test_measures_of_a_known_movement(rate, cycles):
    """Shoulders are 100 wide. The right hand goes 40 down and back, and the left hangs."""
    times = np.arange(2 * rate + 1) / rate
    centres = np.tile([[170.0, 200], [260, 320]], (len(times), 1, 1))
    centres[:, 0, 1] -= 20 * np.cos(np.pi * cycles * times)
    track = Track.build(times, centres=centres, nose=(200, 100), shoulders=[(150, 160), (250, 160)])
    token, outside = measure_tokens(track, [Span(0, 2), Span(5, 6)])
    assert token[:3] == (2, "right", "chest")
    assert (token.place_x_sw, token.place_y_sw) == pytest.approx((0.3, -1), abs=0.02)
    assert token.path_length_sw == pytest.approx(0.8 * cycles, rel=0.06)
    assert token.peak_speed_sw_per_s == pytest.approx(0.2 * np.pi * cycles, rel=0.06)
    assert (token.repeats, token.tracked) == (cycles - 1, 1)
    assert outside == (1, *[None] * 7, 0)
