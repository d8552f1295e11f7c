"""A linear-chain conditional random field (section 2.5), fitted by CRFsuite."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import numpy as np
import pycrfsuite

from signdex.arrays import Floats
from signdex.files import atomic_write
from signdex.spotting.epenthesis.features import Chain

SETTINGS = {"c1": 0.0, "c2": 0.3, "max_iterations": 60}


class Crf:
    """Gives a whole chain one label, a number below `count`."""

    def __init__(self, model: bytes, count: int) -> None:
        self._model = model  # CRFsuite reads it in place.
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(model)
        self._labels: list[str] = self._tagger.labels()
        self._count, self._lock = count, Lock()

    def probabilities(self, chain: Chain) -> Floats:
        """The probability of each label, given that every link has the same one."""
        found = np.zeros(self._count)
        with self._lock:
            self._tagger.set(chain)
            for label in self._labels:
                found[int(label)] = self._tagger.probability([label] * len(chain))
        found = np.nan_to_num(found)
        return np.asarray(found / (found.sum() or 1))


def train(chains: Iterable[tuple[Chain, int]]) -> bytes:
    trainer = pycrfsuite.Trainer("lbfgs", SETTINGS, verbose=False)
    for chain, label in chains:
        trainer.append(chain, [str(label)] * len(chain))
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model"
        trainer.train(str(path))
        return path.read_bytes()


def cached(path: Path, source: bytes, make: Callable[[], bytes]) -> bytes:
    """The model at `path` if it was made from `source`, or else a new one, which is kept there.

    The file opens with a hash of both, since CRFsuite crashes on a damaged model.
    """
    with suppress(OSError):
        content = path.read_bytes()
        if content[:32] == hashlib.sha256(source + content[32:]).digest():
            return content[32:]
    model = make()
    with suppress(OSError), atomic_write(path) as draft:  # A dictionary may be read-only.
        draft.write_bytes(hashlib.sha256(source + model).digest() + model)
    return model
