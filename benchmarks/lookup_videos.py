"""From video to answer, against WLASL's dictionary of 2,000 videos, one for each sign.

    python -m benchmarks.lookup_videos [--method learned] [--encoder FILE]

Every video is tracked with the default options, once, and nothing is marked by hand. A query in
which no sign is found is a miss. The two ASLearn signs that the dictionary lacks are left out.

WLASL's queries are reported only where nothing was fitted to them: for the paper's method, the 97
without train = 1; for the benchmark's encoder, group B's; for the released encoder, none.
"""

from benchmarks.common import report
from benchmarks.options import chosen_matcher, parse_options
from benchmarks.trials import MEASURES, Trial, listed_videos, measures, with_hand_images


def video_trials(*, hand_images: bool) -> dict[str, Trial]:
    """The dictionary with each set of queries."""

    def read(name: str) -> list:
        return with_hand_images(listed_videos(name)) if hand_images else listed_videos(name)

    dictionary, wlasl = read("wlasl/videos.csv"), read("wlasl/queries.csv")
    glosses = {example.gloss for example in dictionary}
    queries = {
        "WLASL, not fitted to": [one for one in wlasl if one.row.get("train") != "1"],
        "WLASL, group B": [one for one in wlasl if one.row.get("group") == "B"],
        "ASLearn": [one for one in read("aslearn/signs.csv") if one.gloss in glosses],
        "office": read("office/signs.csv"),
    }
    return {name: Trial(some, dictionary) for name, some in queries.items()}


def main() -> None:
    options = parse_options(__doc__)
    trials = video_trials(hand_images=options.method == "dtw")
    if options.method == "dtw":
        trials |= {f"{name}, motion alone": t.without_hand_images() for name, t in trials.items()}
    else:
        del trials["WLASL, not fitted to"]
        if not options.encoder:
            del trials["WLASL, group B"]
    make_matcher = chosen_matcher(options)
    rows = [
        (name, len(trial.queries), *measures(trial.ranks(make_matcher)))
        for name, trial in trials.items()
    ]
    report(f"lookup_videos_{options.method}", [options.method, "queries", *MEASURES], rows)
    found = [example.segment is not None for example in trials["ASLearn"].dictionary]
    print(f"A sign was found in {sum(found)} of the {len(found)} dictionary videos.")


if __name__ == "__main__":
    main()
