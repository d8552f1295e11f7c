from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner

from signdex.cli.training import train_command as command
from signdex.dictionary import Dictionary, Filing
from signdex.errors import SigndexError
from signdex.evaluation.measures import clearly_better
from signdex.evaluation.ranking import Labelled, LabelledExamples, Ranker
from signdex.lookup import Searcher
from signdex.matching.learned import LearnedMatcher, shipped_encoder
from signdex.matching.learned.motion import read_motion
from signdex.matching.learned.network import Architecture, Layers, as_right_hands, head, trunk
from signdex.training import own_models
from signdex.training.recipe import Recipe
from tests.dictionaries import segment, small_dictionary

torch = pytest.importorskip("torch", reason="training needs PyTorch: install the `train` extra")

from signdex.training import encoder as fitting  # noqa: E402
from signdex.training.corpus import build_targets  # noqa: E402
from signdex.training.objective import TorchLayers  # noqa: E402

SMALL = Architecture(steps=8, trunk_width=64, hand_width=16, width=64, blocks="ca", embedding=16)
SIMULATED = {"simulated": "all"}
QUICK = Recipe(SMALL, passes=100, batch=32, learning_rate=1e-2)


@cache
def signs_by(*signers):
    return [
        Labelled(str(sign), segment(sign, signer), signer=str(signer))
        for signer in signers
        for sign in range(6)
    ]


def test_numpy_and_pytorch_run_the_same_network():
    encoder, sign = shipped_encoder(), segment(1, 0)
    motion = read_motion(sign.track, sign.span)
    frames = slice(15, 15 + encoder.sizes.steps)
    hands, seen = as_right_hands(np, motion.joints)[None, frames], motion.seen[None, frames]

    def run(layers, hands, seen):
        described = trunk(layers, encoder.sizes, hands, seen, motion.neck)
        return head(layers, encoder.sizes, described, hands[..., :2].mean(axis=-2), seen)[:2]

    layers = TorchLayers(torch.device("cpu"))
    layers.weights = {name: torch.tensor(weight) for name, weight in encoder.weights.items()}
    in_torch = run(layers, torch.tensor(hands), torch.tensor(seen))
    for ours, theirs in zip(run(Layers(encoder.weights), hands, seen), in_torch, strict=True):
        np.testing.assert_allclose(ours, theirs.numpy(), atol=1e-3)


def test_training_pulls_each_sign_together_and_pushes_signs_apart():
    def separation(recipe):
        encoder = fitting.fit_encoder(
            signs_by(0, 1), recipe, SIMULATED, phonology={"0": {"Handshape": "a"}}
        )
        known, new = ([encoder.embed(one.segment) for one in signs_by(who)] for who in (0, 2))
        similarity = np.array(new) @ np.array(known).T
        return similarity.diagonal().mean() - similarity.mean(), encoder

    untrained, _ = separation(replace(QUICK, passes=1, learning_rate=0))
    trained, encoder = separation(QUICK)
    assert trained > untrained + 0.1
    examples = LabelledExamples.of(signs_by(0))
    ranker = Ranker(LearnedMatcher(examples, encoder), examples.words)
    assert [ranker.rank(one.gloss, one.segment) for one in signs_by(2)] == [1] * 6


def test_the_seed_decides_the_encoder():
    recipes = [replace(QUICK, passes=6, seed=seed) for seed in (1, 1, 2)]
    first, again, other = (
        fitting.fit_encoder(signs_by(0), recipe, SIMULATED).key for recipe in recipes
    )
    assert first == again != other


def test_signs_that_share_a_word_are_not_rivals():
    clips = [Labelled("big", None, "1"), Labelled("big", None, "2"),
             Labelled("large", None, also=("big",)), Labelled("small", None)]  # fmt: skip
    akin = build_targets(clips, {}, torch.device("cpu")).akin
    assert akin.int().tolist() == [[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 0], [0, 0, 0, 0]]


def test_only_a_gain_beyond_noise_counts():
    rivals = np.array([1, 2, 3, 1, 5, 1, 2, np.inf])
    assert clearly_better(1 - 1 / rivals)
    assert not clearly_better(np.zeros(8))
    assert not clearly_better(1 / np.array([2, 1, 1, 1, 5, 1, 2, np.inf]) - 1 / rivals)


def test_a_dictionary_adopts_an_encoder_only_if_it_is_better(tmp_path, monkeypatch):
    dictionary = small_dictionary(tmp_path, signs=7, signers=range(5))
    taught, fit = [], fitting.fit_encoder

    def fit_briefly(examples, recipe, fitted_to, **options):
        taught.extend(examples)
        return fit(examples, replace(recipe, batch=8), fitted_to, **options)

    monkeypatch.setattr(fitting, "fit_encoder", fit_briefly)
    result = CliRunner().invoke(command, ["-d", str(tmp_path), "--passes", "1"])
    assert "unchanged" in result.output
    assert Searcher(dictionary).prepare().matcher.encoder.key == shipped_encoder().key

    monkeypatch.setattr(own_models, "clearly_better", lambda gains: True)
    report = own_models.train(dictionary, passes=1)
    assert report.queries == 21
    assert not {example.signer for example in taught} & set(report.held_out_signers)
    own = Searcher(dictionary).prepare().matcher.encoder
    assert own.key != shipped_encoder().key
    assert own.fitted_to == {**shipped_encoder().fitted_to, "dictionary": "examples"}


def test_one_signer_cannot_test_an_encoder(tmp_path):
    with pytest.raises(SigndexError, match="more signers"):
        own_models.train(small_dictionary(tmp_path))


def test_one_signer_spelled_two_ways_is_not_tested_on_themselves(tmp_path):
    dictionary = Dictionary.create(tmp_path)
    with dictionary.writing() as writer:
        for sign in range(own_models.FEWEST_QUERIES):
            for signer in ("Ana", "ana"):
                writer.add_example(Filing(str(sign), signer=signer), segment(0, 0))
    with pytest.raises(SigndexError, match="more signers"):
        own_models.train(dictionary, passes=1)
