from dataclasses import replace

import numpy as np

import signdex
from signdex import Filing
from signdex.track import Span
from tests.dictionaries import segment, small_dictionary
from tests.synthetic import path_only, sign_track


def found(dictionary):
    return [(one.example.id, one.kind) for one in signdex.check(dictionary)]


def followed_by(first, second):
    later = replace(second, times=second.times + first.times[-1] + 0.03).per_frame()
    joined = {name: np.concatenate([v, later[name]]) for name, v in first.per_frame().items()}
    return replace(first, **joined)


def test_each_fault_is_found_and_sound_examples_are_not(tmp_path):
    dictionary = small_dictionary(tmp_path, signs=8, signers=(0, 1))
    assert found(dictionary) == []
    sign = segment(9)
    centres = sign.track.centres.copy()
    centres[np.arange(len(centres)) % 4 > 0] = np.nan
    faulty = [
        ("a", "untracked", replace(sign, track=replace(sign.track, centres=centres))),
        ("b", "odd span", replace(segment(10), span=Span(0.9, 1.0))),
        ("c", "shown twice", replace(sign, track=followed_by(sign.track, sign.track))),
        ("d", "odd span", replace(sign, track=followed_by(sign.track, sign_track(2)))),
        ("e", "two glosses", segment(0)),
        ("water", "unlike others", segment(5, 2)),
    ]
    expected = [
        # The span of an example from a file is found again, so the odd one has to be chosen.
        (dictionary.add_example(Filing(gloss, source="file" * (gloss != "b")), example), kind)
        for gloss, kind, example in faulty
    ]
    assert found(dictionary) == expected


def test_examples_without_joints_or_times_are_checked_as_far_as_they_can_be(tmp_path):
    dictionary = signdex.Dictionary.create(tmp_path)
    for gloss, index in [("a", 0), ("a", 1), ("b", 1)]:
        track = path_only(sign_track(index), face=False, timed=False)
        dictionary.add_example(Filing(gloss), replace(segment(0), track=track, span=track.whole))
    assert found(dictionary) == [(3, "two glosses")]
