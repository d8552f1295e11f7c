"""Small dictionaries and their sources, from simulated signing."""

import csv
from functools import cache

from signdex.dictionary import Dictionary, Filing
from signdex.formats.pose import write_pose
from tests.synthetic import sign_segment

WORDS = ["book", "water", "help", "friend", "rain", "school", "green", "bread", "train", "moon"]

segment = cache(sign_segment)


def small_dictionary(folder, signs=4, signers=(0,), **about):
    """Sign number `i` is called `WORDS[i]`."""
    dictionary = Dictionary.create(folder, **about)
    with dictionary.writing() as writer:
        for signer in signers:
            for index in range(signs):
                filing = Filing(WORDS[index], signer=f"signer {signer}")
                writer.add_example(filing, segment(index, signer))
    return dictionary


def save_sign(path, index, signer=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_pose(segment(index, signer).track, path)
    return path


def save_list(path, header, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def labels(dictionary):
    """How many examples each sign has."""
    return {sign.label: sign.examples for sign in Dictionary.open(dictionary).signs()}


def bytes_on_disk(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file())
