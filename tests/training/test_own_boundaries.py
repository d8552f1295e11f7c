import pytest
from click.testing import CliRunner

import signdex
from signdex.cli.training import train_command
from signdex.dictionary import Dictionary, Filing
from signdex.dictionary.packing import pack_track
from signdex.dictionary.records import Recording
from signdex.matching.segment import Segment
from signdex.track import Span
from signdex.training import own_boundaries
from tests.synthetic import path_only, sentence

pytest.importorskip("torch", reason="training needs PyTorch: install the `train` extra")


def halved(seed):
    """A sentence whose annotators take each half of a sign for a sign."""
    track, spans = sentence([(seed + place) % 6 for place in range(5)], seed)
    halves = [(Span(a, (a + b) / 2), Span((a + b) / 2, b)) for a, b in spans]
    return path_only(track), [half for both in halves for half in both]


def cut_from(annotated, folder):
    dictionary = Dictionary.create(folder)
    with dictionary.writing() as writer:
        for seed in range(11):
            track, spans = annotated(seed)
            recording = writer.add_recording(Recording(str(seed), pack_track(track)))
            for place, span in enumerate(spans):
                segment = Segment(track, span, 2, "right")
                writer.add_example(Filing(str(place)), segment, recording=recording)
    return dictionary


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(own_boundaries, "_MOMENTS", 3000)
    return cut_from(halved, tmp_path)


def test_a_corpus_keeps_a_better_boundary_model_until_an_example_is_withdrawn(corpus):
    result = CliRunner().invoke(train_command, ["-d", str(corpus.folder), "--passes", "6"])
    assert "now uses the trained boundary model" in result.output
    track, spans = halved(20)
    assert abs(len(signdex.spot(track, corpus, method="boundaries").signs) - len(spans)) <= 1

    corpus.remove(signs=[corpus.signs()[0].id])
    assert [file.name for file in corpus.folder.glob("*.npz")] == ["boundaries-withdrawn.npz"]


def test_a_model_that_is_no_better_is_not_kept(corpus, monkeypatch):
    monkeypatch.setattr(own_boundaries, "fit", lambda mixture, steps, start, **_: start)
    report = signdex.train(corpus).boundaries
    assert (report.adopted, report.trained) == (False, report.shipped)
    assert not list(corpus.folder.glob("*.npz"))

    (corpus.folder / "boundaries.npz").write_text("cut short")
    with pytest.raises(signdex.SigndexError, match="boundary model cannot be read"):
        signdex.spot(halved(0)[0], corpus)


def test_the_shipped_model_is_tested_with_the_habits_that_spotting_takes(tmp_path, monkeypatch):
    monkeypatch.setattr(own_boundaries, "_MOMENTS", 3000)
    monkeypatch.setattr(own_boundaries, "fit", lambda mixture, steps, start, **_: start)

    def late(seed):
        track, spans = sentence([(seed + place) % 6 for place in range(10)], seed)
        return path_only(track), [Span(start + 0.3, end + 0.3) for start, end in spans]

    corpus = cut_from(late, tmp_path)
    with_habits = signdex.train(corpus).boundaries.shipped
    monkeypatch.setattr(own_boundaries, "following", lambda boundaries, examples: boundaries)
    assert with_habits > signdex.train(corpus).boundaries.shipped + 0.2
