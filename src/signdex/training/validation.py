"""The validation part, on which the encoder's recipe is chosen and its scores are calibrated.

Of WLASL's training rows, six signers and a fifth of the words are held out. An encoder is fitted to
the rest by the default recipe, and the six signers' clips are looked up among two examples of each
word. Every encoder that is trained afterwards carries the calibration.
"""

import zlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from signdex.errors import SigndexError
from signdex.evaluation.measures import rank
from signdex.evaluation.ranking import Labelled
from signdex.matching.learned.encoder import Encoder, load_encoder, save_encoder
from signdex.support.arrays import Floats
from signdex.training.calibration import Searches, most_likely
from signdex.training.corpus import read_asl_lex
from signdex.training.datasets import Datasets
from signdex.training.encoder import fit_encoder
from signdex.training.recipe import Recipe
from signdex.training.trials import Trial
from signdex.training.wlasl import labelled

FITTED_TO = {"wlasl": "train"}

_ENCODER_FITTED_TO = {"wlasl": "train without validation", "asllex": "all"}
_HELD_OUT_SIGNERS = {"0", "10", "36", "37", "59", "90"}
_SIZES = (10, 30, 100, 300, 1500)


def validate(data: Datasets, earlier: Path | None) -> tuple[dict[str, Floats], dict[str, float]]:
    """The ranks of the queries, and the calibration. `earlier` is the encoder of another run."""
    encoder = load_encoder(earlier) if earlier else None
    if encoder and encoder.fitted_to != _ENCODER_FITTED_TO:
        raise SigndexError(f"{earlier} may have seen the validation part. Leave out --encoder.")
    clips = labelled(clip for clip in data.wlasl if clip.row["train"] == "1")
    others = [clip for clip in clips if clip.signer not in _HELD_OUT_SIGNERS]
    known = {clip.gloss for clip in others}
    queries = [clip for clip in clips if clip.signer in _HELD_OUT_SIGNERS and clip.gloss in known]
    trial = Trial(queries, others).with_depth(2, by_other_signers=True)
    similarity, right = trial.similarities(encoder or _fit_and_keep(data, others))

    ranks = np.array(list(map(rank, similarity, map(np.flatnonzero, right))))
    new = np.array([_is_held_out(query.gloss) for query in queries])
    calibration = most_likely(Searches(similarity, right).smaller(_SIZES), unlike=0)
    return {"all": ranks, "words never trained on": ranks[new]}, asdict(calibration)


def _fit_and_keep(data: Datasets, clips: Sequence[Labelled]) -> Encoder:
    taught = [clip for clip in clips if not any(map(_is_held_out, (clip.gloss, *clip.also)))]
    phonology = read_asl_lex(data.path("tables/asllex.csv"))
    data.cache.mkdir(parents=True, exist_ok=True)
    encoder = fit_encoder(taught, Recipe(), _ENCODER_FITTED_TO, phonology=phonology)
    save_encoder(encoder, data.cache / "validation.npz")
    print(f"Kept the encoder as {data.cache / 'validation.npz'}.")
    return encoder


def _is_held_out(word: str) -> bool:
    return zlib.crc32(word.encode()) % 5 == 0
