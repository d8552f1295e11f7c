"""The epenthesis paper's figure 12: H over time for "8-3", with the dropped frames marked.

    python -m benchmarks.epenthesis_figure12

The input is the first simulated video of `benchmarks.epenthesis_table2`.
"""

from benchmarks.common import RESULTS
from benchmarks.numerals import filmed_tracks, passages
from signdex.spotting.epenthesis.plot import write_height_plot


def main() -> None:
    (track,) = filmed_tracks(passages()[:1])
    write_height_plot(track, RESULTS / "epenthesis_figure12.png", title="8-3, simulated")
    print(RESULTS / "epenthesis_figure12.png")


if __name__ == "__main__":
    main()
