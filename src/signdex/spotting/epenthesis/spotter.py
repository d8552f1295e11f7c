"""The CRF spotter: each run of frames that the detector keeps gets one label."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from signdex.arrays import Floats, Ints
from signdex.dictionary import FITTED
from signdex.errors import SigndexError
from signdex.matching.calibration import fitted, probabilities
from signdex.matching.matcher import Coverage, Examples
from signdex.matching.segment import Segment
from signdex.matching.span import find_segment
from signdex.spotting.epenthesis.crf import Crf, cached, train
from signdex.spotting.epenthesis.detector import detect
from signdex.spotting.epenthesis.features import FACE, FEATURE_SETS, Chain, chain, describe, varied
from signdex.spotting.spotter import CANDIDATES, Found, Progress, unreported
from signdex.track import Track

MOST_SIGNS = 200
"""Training time grows with the square of the number of signs."""
VERSION = 1
"""Raise it with any change to the features or the training, so that caches are made again."""
CHAINS_PER_SIGN = 12
"""A sign with fewer examples is made up to this many with varied copies."""
LEAST_SHARE = 0.3
"""Of the CRF's probability. A run whose best label has less gets no gloss."""
MARGIN = 1.0
"""Seconds around a run that show which hands rest. The whole Track would be slow."""


class CrfSpotter:
    """Trained on isolated examples. The model is cached in `folder`, a dictionary's, if given."""

    def __init__(
        self, examples: Examples, folder: Path | None = None, features: str = "full"
    ) -> None:
        if features not in FEATURE_SETS:
            raise SigndexError(
                f"there is no feature set {features!r}. Choose {' or '.join(FEATURE_SETS)}."
            )
        if not 0 < examples.sign_count <= MOST_SIGNS:
            raise SigndexError(
                f"the crf method is for dictionaries of 1 to {MOST_SIGNS} signs, and this one has "
                f"{examples.sign_count:,}. Use the default spotter (--method spans), or another "
                "dictionary."
            )
        key = f"crf-{features}-{VERSION}"
        rows, tables = examples.described(key, partial(describe, features=features, trim=True))
        signs = examples.signs[rows].astype(np.int64)
        self._features = features
        self.coverage = Coverage.of(signs, examples.sign_count)
        # Signs are mirrored by left-handers, but what is drawn in the air is not.
        self._on_body = bool((tables[:, 0, 0, FACE] == 1).any())

        def fit() -> bytes:
            return train(self._training_chains(tables, signs))

        source = key.encode() + signs.tobytes() + tables.tobytes()
        model = cached(folder / FITTED / f"crf-{features}", source, fit) if folder else fit()
        self._crf = Crf(model, examples.sign_count)

    def spot(
        self, track: Track, top: int = CANDIDATES, progress: Progress = unreported
    ) -> list[Found]:
        found = []
        spans = detect(track)[1]
        for span in spans:
            near = track.during(span.widened(MARGIN))
            segment = find_segment(near, start=span.start, end=span.end)
            log_shares = self.log_shares(segment)
            sure = bool(np.exp(log_shares.max()) >= LEAST_SHARE)
            scores = probabilities(self.coverage.evidence(fitted("crf"), log_shares))
            found.append(Found.ranked(span, scores, top, recognised=sure))
            progress(len(found) / len(spans))
        progress(1)
        return found

    def unseen(self, track: Track) -> Ints:
        return self.coverage.unseen

    def log_shares(self, segment: Segment) -> Floats:
        """Each sign's share of the CRF's probability, which leaves none for an unknown sign."""
        shares = self._crf.probabilities(self._chain(describe(segment, self._features)))
        return np.asarray(np.log(np.maximum(shares, np.finfo(float).tiny)))

    def _chain(self, table: Floats) -> Chain:
        return chain(table, self._features, mirror=self._on_body)

    def _training_chains(self, tables: Floats, signs: Ints) -> Iterator[tuple[Chain, int]]:
        random = np.random.default_rng(0)
        counts = np.bincount(signs)
        for table, sign in zip(tables, signs.tolist(), strict=True):
            yield self._chain(table), sign
            for _ in range(max(CHAINS_PER_SIGN // counts[sign] - 1, 1)):
                yield self._chain(varied(table, random)), sign
