"""`spot --sign` and `spot --like` at the default score, which was chosen on this same set.

Each gloss of the 17 ASLearn sentences is sought in every sentence: by its name in the built-in
dictionary, and by the same signer's clip of it. A sentence is found if it gives any occurrence.
"""

import numpy as np

from benchmarks.common import data, report, tracks_of
from signdex.dictionary import Dictionary
from signdex.formats.lists import read_list
from signdex.matching.span import find_segment
from signdex.spotting.transcriber import CLIP_ID, LEAST_SCORE, SoughtClip, Transcriber, occurrences


def main() -> None:
    dictionary, sentences = Dictionary.open(), read_list(data("aslearn/sentences.csv"))
    tracks = tracks_of([entry.file for entry in sentences])
    words = {gloss for entry in sentences for gloss in entry.glosses}
    clips = [entry for entry in read_list(data("aslearn/signs.csv")) if entry.gloss in words]
    spotted = list(map(Transcriber(dictionary).spot, tracks))
    true, by_gloss, by_clip = [], [], []
    for clip, track in zip(clips, tracks_of([entry.file for entry in clips]), strict=True):
        true += [clip.gloss in entry.glosses for entry in sentences]
        ids = {sign.id for sign in dictionary.signs() if clip.gloss in (sign.gloss, *sign.also)}
        by_gloss += [occurrences(result.signs, ids, LEAST_SCORE) for result in spotted]
        sought = SoughtClip(find_segment(track), clip.gloss)
        alike = map(Transcriber(dictionary, view=sought).spot, tracks)
        by_clip += [occurrences(result.signs, {CLIP_ID}, LEAST_SCORE) for result in alike]
    rows = []
    for option, results in (("--sign", by_gloss), ("--like", by_clip)):
        found = np.array([bool(signs) for signs in results])
        right = (found & true).sum()
        rows.append([option, sum(true), f"{right / sum(true):.0%}", f"{right / found.sum():.0%}"])
    report("one_sign", ["Option", "Occurrences", "Found", "Finds that are right"], rows)


if __name__ == "__main__":
    main()
