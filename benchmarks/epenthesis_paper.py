"""The experiments of the epenthesis paper: its skin tracker, its detector and its CRF.

The reference for hands is the neural tracker's Track, so it is model-labelled.
"""

import time
from dataclasses import replace
from itertools import cycle

import cv2
import numpy as np

from benchmarks import filmed_numerals
from benchmarks.common import DATA, RESULTS, refuse_constants_if_seen, report
from signdex.evaluation.ranking import LabelledExamples
from signdex.matching.dtw import DtwMatcher
from signdex.matching.segment import face_anchor, face_scale
from signdex.matching.span import raised
from signdex.spotting.epenthesis import FEATURE_SETS, CrfSpotter
from signdex.spotting.epenthesis.plot import write_height_plot
from signdex.tracking import TrackingOptions, track_frames, tracked_frames
from signdex.tracking.skin.contours import SMALLEST
from signdex.tracking.skin.masks import MOVED
from signdex.tracking.skin.pictures import cleaned, patch
from signdex.tracking.skin.tracker import SkinTracker
from signdex.training.datasets import sign_in
from signdex.training.trials import MEASURES, SpottingTrial, Trial, measures

APPROACHES = ["skin colour", "frame differencing", "both", "both, with contour processing"]
LEAST_COVER = 0.1
TONES = {"lighter skin (above 41°)": 41, "medium skin": 10, "darker skin (below 10°)": -90}
FOUND = 0.4
PAPER_TABLE2 = [7, 6, 5, 7, 7, 7, 7, 6, 7, 6]
CRF_MEASURES = ["exact", "spotting_rate", "precision", "word_error_rate"]


def table1(_):
    """The epenthesis paper's table 1: false positive and negative frames of four segmentations.

    Frames count if the reference has a raised hand. A frame is a false positive if some contour of
    a fist's area or more touches no reference box, and a false negative if under a tenth of a
    raised hand's box is covered. Faces are removed, and masks closed and opened, for all four.

    Clutter is `home/` and daylight `office/`. Dim light is `office/` at a quarter of its light,
    with noise, and several people is each `office/` clip with another on its right: both are
    simulated. Skin tones are 2 videos of each WLASL signer, none of them fitted to, grouped by the
    individual typology angle of the face's pixels, which the light affects too.
    """
    refuse_constants_if_seen("forearm", "wlasl", "home", "office")
    home, office = sorted(DATA.path("home").iterdir()), sorted(DATA.path("office/signs").iterdir())
    wlasl = DATA.skin_videos(fitted=False, per_signer=2)
    videos = [*home, *office, *wlasl]
    found = {name: [] for name in ("clutter", "several people", "daylight", "dim light", *TONES)}
    for video, reference in zip(videos, DATA.tracks(videos), strict=True):
        if reference is None:
            continue
        frames = list(tracked_frames(video))
        if video in office:
            other = tracked_frames(office[office.index(video) - 1])
            found["daylight"].append(faults(frames, reference))
            found["several people"].append(faults(beside(frames, other), reference, "left"))
            found["dim light"].append(faults(dimmed(frames), reference))
        else:
            condition = "clutter" if video in home else tone(frames[0], reference)
            found[condition].append(faults(frames, reference))
    rows = []
    for condition, clips in found.items():
        frames = np.array([row for clip in clips for row in clip])
        cells = [f"{positive:.0%} / {negative:.0%}" for positive, negative in frames.mean(axis=0)]
        rows.append([condition, len(clips), len(frames), *cells])
    report("epenthesis_table1", ["FP / FN frames", "clips", "frames", *APPROACHES], rows)


def segmentations(tracker, observation):
    masks = tracker.masks
    skin, moved = masks.skin & ~masks.head, cleaned((masks.motion > MOVED).view(np.uint8))
    hands = np.zeros_like(skin)
    for hand in filter(None, observation.hands):
        cv2.fillPoly(hands, [(hand.outline * tracker.segmenter.factor).astype(np.int32)], 1)
    return skin, moved & ~masks.head, skin & moved, hands


def faults(frames, reference, person=None):
    """(frames, approach, false positive and false negative)"""
    tracker, found = SkinTracker(TrackingOptions("skin", person)), []
    for frame, boxes, up in zip(frames, reference.boxes, raised(reference), strict=True):
        observation = tracker.push(frame)
        if not up.any():
            continue
        areas = {}
        for side in np.flatnonzero(np.isfinite(boxes[:, 0])):
            left, top, right, bottom = (boxes[side] * tracker.segmenter.factor).clip(0).astype(int)
            areas[side] = np.s_[top : bottom + 1, left : right + 1]
        row = []
        for mask in segmentations(tracker, observation):
            _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
            stray = stats[:, cv2.CC_STAT_AREA] > SMALLEST * tracker.segmenter.unit**2
            for touched in (0, *(labels[area] for area in areas.values())):
                stray[touched] = False
            covers = [mask[areas[side]] for side in np.flatnonzero(up)]
            row.append((stray.any(), any(c.sum() < LEAST_COVER * c.size for c in covers)))
        found.append(row)
    return found


def dimmed(frames):
    random = np.random.default_rng(0)
    for frame in frames:
        noise = 2 * random.standard_normal(frame.image.shape, np.float32)
        yield replace(frame, image=(frame.image / np.float32(4) + noise).clip(0).astype(np.uint8))


def beside(frames, others):
    for frame, other in zip(frames, cycle(others), strict=False):
        yield replace(frame, image=np.hstack([frame.image, other.image]))


def tone(frame, reference):
    nose, size = face_anchor(reference, frame.time)
    pixels = patch(frame.image, nose, round(0.4 * size), round(0.25 * size)).astype(np.float32)
    light, _, yellow = np.median(cv2.cvtColor(pixels / 255, cv2.COLOR_RGB2Lab), axis=(0, 1))
    angle = np.degrees(np.arctan2(light - 50, abs(yellow)))
    return next(name for name, least in TONES.items() if angle >= least)


def skin_tracker(options):
    """The epenthesis paper's skin tracker beside the neural one: hands, speed and look-up.

    A raised hand is found if the skin tracker has a centre within 0.4 face sizes of it. Time is CPU
    time without decoding. In look-up, `aslearn/signs.csv` and `office/signs.csv` are tracked by
    either tracker, and the dictionary, WLASL's 2,000 videos, by the neural one.
    """
    matchers = {"learned": options.matcher_for("aslearn", "office"), "dtw": DtwMatcher}
    lists = ["wlasl/queries.csv", "aslearn/signs.csv", "office/signs.csv"]
    sets = {name: DATA.files(name) for name in lists}
    sets["home/"] = sorted(DATA.path("home").iterdir())
    header = ["videos", "with a face", "face size / neural (10th to 90th percentile)",
              "hands found", "on the same side", "median error, faces", "false hands",
              "ms a frame"]  # fmt: skip
    report("skin_tracker", header, [[name, *agreement(videos)] for name, videos in sets.items()])

    dictionary = DATA.signs("wlasl/videos.csv")
    known = {one.gloss for one in dictionary}
    neural = [one for name in lists[1:] for one in DATA.signs(name) if one.gloss in known]
    tracked = zip(neural, skin_tracks([one.file for one in neural]), strict=True)
    skin = [replace(one, segment=sign_in(track)) for one, (track, _) in tracked]
    rows = [
        [method, tracker, len(queries), *measures(Trial(queries, dictionary).ranks(matcher))]
        for method, matcher in matchers.items()
        for tracker, queries in (("neural", neural), ("skin", skin))
    ]
    report("skin_lookup", ["method", "queries' tracker", "queries", *MEASURES], rows)


def timed_track(video):
    frames = list(tracked_frames(video))
    start = time.process_time()
    return track_frames(lambda: frames, TrackingOptions("skin")), time.process_time() - start


def skin_tracks(videos):
    names = [str(video.relative_to(DATA.folder)) for video in videos]
    return DATA.cached("skin-tracks", timed_track, videos, names)


def agreement(videos):
    sizes, errors, sided, extra, seconds, frames = [], [], [], [], 0, 0
    for reference, (track, spent) in zip(DATA.tracks(videos), skin_tracks(videos), strict=True):
        seconds, frames = seconds + spent, frames + len(track)
        if reference is None:
            continue
        if np.isfinite(track.face_size).any():
            sizes.append(face_scale(track) / face_scale(reference))
        offsets = reference.centres[:, :, None] - track.centres[:, None]
        distances, up = np.linalg.norm(offsets, axis=-1) / face_scale(reference), raised(reference)
        errors += np.fmin.reduce(distances, axis=2, initial=np.inf)[up].tolist()
        sided += (distances.diagonal(0, 1, 2)[up] < FOUND).tolist()
        extra += (np.fmin.reduce(distances, axis=1, initial=np.inf)[raised(track)] > FOUND).tolist()
    found = np.array(errors) < FOUND
    low, middle, high = np.percentile(sizes, [10, 50, 90])
    return [
        f"{len(sizes)} of {len(videos)}", f"{middle:.2f} ({low:.2f} to {high:.2f})",
        f"{found.mean():.0%}", f"{np.mean(sided):.0%}", f"{np.median(np.array(errors)[found]):.2f}",
        f"{np.mean(extra):.0%}", f"{1000 * seconds / frames:.1f}",
    ]  # fmt: skip


def figure12(_):
    """The epenthesis paper's figure 12: H over time for a simulated video of "8-3"."""
    (track,) = filmed_numerals.filmed_tracks(filmed_numerals.pairs()[:1])
    RESULTS.mkdir(parents=True, exist_ok=True)
    write_height_plot(track, RESULTS / "epenthesis_figure12.png", title="8-3, simulated")
    print(f"Wrote {RESULTS / 'epenthesis_figure12.png'}\n")


def table2(_):
    """The epenthesis paper's table 2: ten pairs of numerals in simulated videos.

    Each pair is drawn once by each of seven writers whom the CRF was not trained on, as
    `benchmarks/filmed_numerals.py` describes. A trial is right if both numerals are read, in order,
    with nothing extra. Settings were chosen on the other writers. The last rows have a stop of
    0.3 s in place of the slow transition.
    """
    trials, examples = filmed_numerals.pairs(), filmed_numerals.other_writers()
    filmed = filmed_numerals.filmed_tracks(trials)
    paper, full = (CrfSpotter(examples, features=name) for name in ("paper", "full"))
    stopped = [trial.bare_track() for trial in filmed_numerals.pairs(stop=True)]
    runs = {
        "the paper's features": (paper, filmed),
        "default features": (full, filmed),
        "default features, true paths": (full, [trial.bare_track() for trial in trials]),
        "the paper's features, true paths with a stop": (paper, stopped),
        "default features, true paths with a stop": (full, stopped),
    }
    rows = [
        ["the paper, on its own videos", *PAPER_TABLE2, f"{sum(PAPER_TABLE2)} of 70", "92.8%", ""]
    ]
    for name, (spotter, tracks) in runs.items():
        found = [spotter.spot(track) if track else [] for track in tracks]
        right = np.array([
            tuple(one.gloss for one in signs) == trial.glosses
            for trial, signs in zip(trials, found, strict=True)
        ])  # fmt: skip
        by_pair = right.reshape(len(filmed_numerals.PAIRS), -1).sum(axis=1)
        two = [len(s) == 2 for s in found]
        total = [f"{right.sum()} of {len(right)}", f"{right.mean():.1%}", sum(two)]
        rows.append([f"simulated, {name}", *by_pair, *total])
    header = [
        "",
        *("-".join(pair) for pair in filmed_numerals.PAIRS),
        "right",
        "rate",
        "cut in two",
    ]
    report("epenthesis_table2", header, rows)


def crf(_):
    """The epenthesis paper's spotter on real continuous input, where transitions are not slow.

    `digits/strings.csv` is read with a CRF trained on all of `digits/isolated.csv`. ASLearn's
    sentences are read with one trained on `aslearn/signs.csv`, and scored without order, since they
    are model-labelled from file names. Both are development sets, but nothing here was tuned on
    them.
    """
    strings = SpottingTrial(DATA.numeral_strings(), LabelledExamples.of(DATA.numerals))
    trials = {"digits/strings.csv": strings, "aslearn/sentences.csv": DATA.aslearn(built_in=False)}
    rows = []
    for name, trial in trials.items():
        for features in FEATURE_SETS:
            start = time.process_time()
            spotter = CrfSpotter(trial.examples, features=features)
            training = time.process_time() - start
            readings = [spotter.spot(passage.track) for passage in trial.passages]
            total = trial.score(readings)
            counts = total.passages, total.signs, sum(map(len, readings))
            shares = [f"{total.measures()[measure]:.1%}" for measure in CRF_MEASURES]
            rows.append([name, features, *counts, *shares, f"{training:.0f}"])
    header = ["list", "features", "passages", "signs", "runs kept", "exact", "spotting rate",
              "precision", "word error rate", "training, s"]  # fmt: skip
    report("crf", header, rows)


BENCHMARKS = table1, skin_tracker, figure12, table2, crf
