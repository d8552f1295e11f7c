"""Figure 2 of the search paper: its method beside Stefan et al. and motion energy images.

    python -m benchmarks.search_figure2 [--encoder FILE]

The dictionary is WLASL's 2,000 videos. Every curve has the same queries: group B's videos in
wlasl/queries.csv, and the ASLearn signs that the dictionary holds. The benchmark's encoder adds
the learned matcher's curve.
"""

from benchmarks.baselines import POSITIONS_ONLY, dtw_without_resampling, motion_energy
from benchmarks.options import chosen_matcher, parse_options
from benchmarks.search_curves import report_curves, shared_trial
from signdex.matching.dtw import DtwMatcher


def main() -> None:
    options = parse_options(__doc__, method=False)
    trial = shared_trial()
    methods = {
        "the paper's method": DtwMatcher,
        "Stefan et al.": dtw_without_resampling(POSITIONS_ONLY),
        "motion energy images": motion_energy(trial),
    }
    if options.encoder:
        methods["learned matcher"] = chosen_matcher(options)
    ranks = {name: trial.ranks(make_matcher) for name, make_matcher in methods.items()}
    report_curves("search_figure2", "2,000 videos", ranks)


if __name__ == "__main__":
    main()
