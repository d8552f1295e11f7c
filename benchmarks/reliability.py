"""Whether the scores of paths, DTW and the CRF are probabilities, on recordings not fitted to.

    python -m benchmarks.reliability [WORD...]      (only the cases with such a word)

In look-up, each query meets a random dictionary with one example of each sign, unless another depth
is named. About a third of the queries are of a sign that it lacks. In spotting, each found sign
counts. The columns are for the first match: its mean score, how often it is right, and how often
it is right when it is shown at 70% or more.
"""

import sys
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from benchmarks.calibration_sets import Pool, as_path, digits, isl, shuffled, signed_at, wlasl
from benchmarks.common import report
from benchmarks.spotting_sets import Passage, boston, digit_strings, signs_in
from signdex.evaluation.ranking import Labelled, LabelledExamples
from signdex.matching.methods import make_matcher
from signdex.spotting.methods import make_spotter

SURE = 0.7
Shown = tuple[float, bool]
"""A first match's score, and whether it is right."""
Change = Callable[[Labelled], Labelled]


def unchanged(one: Labelled) -> Labelled:
    return one


def bare(one: Labelled) -> Labelled:
    return as_path(one, face=False, timed=False)


def dictionaries(pool: Pool, size: int, most: int) -> Iterator[tuple[list, list]]:
    """Examples of `size` signs, with their queries and half as many of other signs."""
    asked = sorted({query.gloss for query in pool.queries})
    words = shuffled(asked) + sorted({one.gloss for one in pool.examples} - set(asked))
    for first in range(0, min(len(words) - size, len(asked) - 1, most * size - 1) + 1, size):
        listed = set(words[first : first + size])
        present = [query for query in pool.queries if query.gloss in listed][:200]
        absent = shuffled([query for query in pool.queries if query.gloss not in listed], first)
        examples = [one for one in pool.examples if one.gloss in listed]
        yield examples, present + absent[: (len(present) + first // size % 2) // 2]


def looked_up(
    pool: Pool, size: int, method: str, query: Change = unchanged, first: Change = unchanged
) -> Iterator[Shown]:
    """`first` changes the first example of each dictionary. Then only its own scores count."""
    for chosen, queries in dictionaries(pool, size, most=200):
        examples = LabelledExamples.of([first(chosen[0]), *chosen[1:]])
        scores = make_matcher(method, examples).score([query(one).segment for one in queries])
        for one, similarity, confidence in zip(
            queries, scores.similarity, scores.confidence, strict=True
        ):
            if (best := similarity.argmax()) == 0 or first is unchanged:
                yield confidence[best], one.gloss in examples.words[best]


def spotted_alone(
    pool: Pool, size: int, method: str, change: Change = unchanged
) -> Iterator[Shown]:
    """Each recording holds one sign, and its longest found sign counts."""
    for chosen, queries in dictionaries(pool, size, most=12):
        examples = LabelledExamples.of(map(change, chosen))
        spotter = make_spotter(method, examples)
        for query in shuffled(queries)[:40]:
            if found := spotter.spot(change(query).segment.track, top=1):
                one = max(found, key=lambda one: one.span.end - one.span.start)
                yield (
                    one.candidates[0].score,
                    query.gloss in examples.words[one.candidates[0].sign.id],
                )


def spotted(passages: Sequence[Passage], signs: Sequence[Labelled]) -> Iterator[Shown]:
    """Without true times, only the passages in which as many signs are found as were signed."""
    examples = LabelledExamples.of(signs)
    spotter = make_spotter("spans", examples)
    for passage in passages:
        found = spotter.spot(passage.track, top=1)
        truths = (
            [signed_at(passage, one.span) for one in found] if passage.spans else passage.glosses
        )
        if len(truths) == len(found):
            for one, gloss in zip(found, truths, strict=True):
                yield one.candidates[0].score, gloss in examples.words[one.candidates[0].sign.id]


def cases() -> Iterator[tuple[str, Iterator[Shown]]]:
    signs, numerals = wlasl(test=True, queries=500).with_depth(1), digits(test=True, queries=200)
    for size in (1, 5, 300):
        yield f"dtw, WLASL, {size} signs", looked_up(signs, size, "dtw")
    yield "bare path, WLASL, 5 signs", looked_up(signs, 5, "learned", bare)
    for size in (5, 300):
        yield f"path with a face, WLASL, {size} signs", looked_up(signs, size, "learned", as_path)
    yield "one path among 5 signs, when first", looked_up(signs, 5, "learned", first=as_path)
    yield "one bare path among 5 signs, when first", looked_up(signs, 5, "learned", first=bare)
    indian = Pool.of(isl("queries"), isl("signs"), most=100)
    yield "dtw, ISL, 5 signs", looked_up(indian, 5, "dtw")
    yield "path with a face, ISL, 5 signs", looked_up(indian, 5, "learned", as_path)
    for size, depth in ((5, 1), (5, 100), (10, 100)):
        name = f"numerals, {size} signs, {depth} of each"
        yield name, looked_up(numerals.with_depth(depth), size, "learned")
    yield "spot paths, WLASL, 5 signs", spotted_alone(signs, 5, "spans", as_path)
    yield "spot, Boston", spotted(boston("test"), signs_in(boston("train")))
    yield "spot, strings of numerals", spotted(digit_strings()[::3], numerals.examples)
    yield "crf, WLASL, 5 signs", spotted_alone(signs, 5, "crf")
    yield "crf, numerals, 5 signs, 5 of each", spotted_alone(numerals.with_depth(5), 5, "crf")


def main() -> None:
    rows = []
    for name, shown in cases():
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        scores, right = np.array(list(shown), float).T
        sure = right[scores >= SURE]
        rows.append([
            name, len(scores), f"{scores.mean():.0%}", f"{right.mean():.0%}",
            f"{sure.sum():.0f} of {len(sure)}",
        ])  # fmt: skip
        print(*rows[-1], sep=" | ", file=sys.stderr)
    report("reliability", ["Case", "Matches", "Mean score", "Right", "Right at 70%+"], rows)


if __name__ == "__main__":
    main()
