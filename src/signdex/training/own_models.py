"""Fitting models to one dictionary, which adopts each only if it helps on what was held out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from signdex.dictionary import Dictionary, DictionaryLike, Snapshot
from signdex.dictionary.caches import fill_caches
from signdex.dictionary.erasing import SET_ASIDE
from signdex.dictionary.records import signer_key
from signdex.errors import SigndexError
from signdex.evaluation.measures import clearly_better, summarise
from signdex.evaluation.ranking import Labelled, LabelledExamples, Ranker
from signdex.matching.learned import Encoder, LearnedMatcher, shipped_encoder
from signdex.matching.learned.encoder import save_encoder, save_weights
from signdex.matching.methods import OWN_BOUNDARIES, OWN_ENCODER
from signdex.spotting.boundary_model import shipped_model
from signdex.support.arrays import Floats
from signdex.training.own_boundaries import (
    FEWEST_SIGNS,
    BoundaryReport,
    annotated_recordings,
    fit_own_boundaries,
)
from signdex.training.recipe import OWN_COLLECTION

HELD_OUT_SHARE = 0.2
FEWEST_QUERIES = 20


@dataclass(frozen=True)
class TrainingReport:
    """Of the encoder, which has no `queries` if there were too few signers to test one."""

    adopted: bool
    held_out_signers: tuple[str, ...]
    queries: int
    shipped: dict[str, float]
    """Top-1, top-5, top-10 and mean reciprocal rank on the held-out signers."""
    trained: dict[str, float]
    boundaries: BoundaryReport | None = None
    """Of the boundary model, if the dictionary was cut from annotated sentences."""


def train(
    dictionary: DictionaryLike, *, public: bool = False, passes: int | None = None, seed: int = 0
) -> TrainingReport:
    """Fit an encoder to a dictionary's examples, and keep it there if it beats the shipped one.

    If the examples were cut from annotated sentences, the boundary model is fitted in the same way.

    Visitors never get an encoder that has seen private examples. With `public`, theirs is fitted.
    """
    from signdex.training.encoder import fit_encoder

    dictionary = Dictionary.open(dictionary)
    if dictionary.built_in:
        raise SigndexError("the built-in dictionary cannot be trained on. Name your own.")
    whole, folder = dictionary, dictionary.folder
    dictionary = dictionary.public() if public else dictionary
    # The public view holds each sign's own frames, and not the sentences around them.
    boundaries = None if public else _train_boundaries(whole, passes, seed)
    by_id = _with_joints(dictionary)
    examples = list(by_id.values())
    signers = held_out_signers(examples)
    taught = [example for example in examples if example.signer not in signers]
    glosses = {example.gloss for example in taught}
    queries = [one for one in examples if one.signer in signers and one.gloss in glosses]
    if len(queries) < FEWEST_QUERIES and boundaries:
        return TrainingReport(False, (), 0, {}, {}, boundaries)
    if len(queries) < FEWEST_QUERIES:
        raise SigndexError(
            f"{folder}: a new encoder must be tested on at least {FEWEST_QUERIES} "
            f"examples of signs that other signers also make, and there are {len(queries)}. "
            "Add more signers, from a list with a `signer` column. A boundary model needs "
            f"{FEWEST_SIGNS} signs in annotated sentences, from at least two recordings."
        )

    recipe = replace(OWN_COLLECTION, passes=passes or OWN_COLLECTION.passes, seed=seed)
    encoder = fit_encoder(taught, recipe, {"dictionary": "examples"}, start=shipped_encoder())
    before, after = (_ranks(one, queries, taught) for one in (shipped_encoder(), encoder))
    if adopted := clearly_better(1 / after - 1 / before):
        learned_from = [number for number, one in by_id.items() if one.signer not in signers]
        _adopt(whole, dictionary, OWN_ENCODER, partial(save_encoder, encoder), learned_from)
        fill_caches(dictionary)
    measures = summarise(before), summarise(after)
    return TrainingReport(adopted, signers, len(queries), *measures, boundaries)


def _train_boundaries(
    dictionary: Dictionary, passes: int | None, seed: int
) -> BoundaryReport | None:
    recordings = annotated_recordings(dictionary)
    without = partial(Snapshot, dictionary.database)
    if not (fitted := fit_own_boundaries(recordings, shipped_model(), without, passes, seed)):
        return None
    model, learned_from, report = fitted
    if report.adopted:
        save = partial(save_weights, model.weights, fitted_to={"dictionary": "examples"})
        _adopt(dictionary, dictionary, OWN_BOUNDARIES, save, learned_from)
    return report


def _adopt(
    whole: Dictionary, view: Dictionary, name: str, save: Callable[..., None], examples: list[int]
) -> None:
    """Save a model with the examples that it learned from, so that a withdrawal sets it aside."""
    with whole.database.writing():  # so that no withdrawal comes between the look and the save
        if not np.isin(examples, view.examples().example_ids).all():
            raise SigndexError(f"{whole.folder}: examples were withdrawn meanwhile. Train again.")
        save(view.folder / name, examples=examples)
        (view.folder / SET_ASIDE[name]).unlink(missing_ok=True)


def held_out_signers(examples: Sequence[Labelled]) -> tuple[str, ...]:
    """Signers who together make about a fifth of the examples that others make too."""
    makers: defaultdict[str, set[str]] = defaultdict(set)
    for example in examples:
        # An example without a signer could be anybody's, so it tests nobody.
        makers[example.gloss] |= {example.signer} - {""}
    shared = Counter(one.signer for one in examples if one.signer and len(makers[one.gloss]) > 1)
    wanted = max(HELD_OUT_SHARE * shared.total(), FEWEST_QUERIES)
    chosen: list[str] = []
    for signer, _ in reversed(shared.most_common()[1:]):
        if sum(shared[name] for name in chosen) < wanted:
            chosen.append(signer)
    return tuple(chosen)


def _with_joints(dictionary: Dictionary) -> dict[int, Labelled]:
    filings = {example.id: example.filing for example in dictionary.examples_of()}
    segments = dict(dictionary.segments(filings))
    # Otherwise "ana" could be held out while "Ana" is trained on.
    signers = {signer_key(filing.signer): filing.signer for filing in filings.values()}
    return {
        id_: Labelled(one.gloss, segment, one.variant, one.also, signers[signer_key(one.signer)])
        for id_, one in filings.items()
        if (segment := segments.get(id_)) and segment.track.has_joints
    }


def _ranks(encoder: Encoder, queries: Sequence[Labelled], taught: Sequence[Labelled]) -> Floats:
    examples = LabelledExamples.of(taught)
    ranker = Ranker(LearnedMatcher(examples, encoder), examples.words)
    return np.array([ranker.rank(query.gloss, query.segment) for query in queries])
