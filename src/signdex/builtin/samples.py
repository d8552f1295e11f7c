"""Example queries for someone with no camera, synthesised from consensus motions.

The page makes them at run time, so this module imports nothing of the builder or of training.
"""

import zlib
from pathlib import Path

import numpy as np

from signdex.dictionary import Dictionary, DictionaryLike
from signdex.errors import SigndexError
from signdex.figure.body import resting_wrist
from signdex.figure.motions import motion_of
from signdex.support.arrays import resampled, smoothed
from signdex.track import Track

SAMPLE_WORDS = ("book", "mother", "friend", "water", "help", "family")
RATE = 20.0
TRAVEL = 0.3
"""The seconds that the hands take to rise, and to return."""


def sample_track(word: str, dictionary: DictionaryLike = None) -> Track:
    """The sign for `word` from rest to rest, with its pace, tilt, place and size varied a little.

    A word always gives the same Track.
    """
    dictionary = Dictionary.open(dictionary)
    motions = (motion_of(dictionary, sign.id) for sign in dictionary.called(word))
    motion = next(filter(None, motions), None)
    if motion is None:
        raise SigndexError(f"the dictionary holds no motion for {word!r}. Choose another word.")
    track = motion.track.during(motion.span)
    nose, shoulders = track.nose[0], track.shoulders[0]
    width = float(shoulders[1, 0] - shoulders[0, 0])
    chance = np.random.default_rng(zlib.crc32(word.encode()))

    joints = track.joints.astype(np.float64)
    centre = np.nanmean(joints, axis=(0, 1, 2))
    joints = centre + (joints - centre) @ (np.eye(3) + chance.normal(0, 0.04, (3, 3)))
    joints[..., :2] += chance.normal(0, 0.015 * width, 2)
    joints += smoothed(chance.normal(0, 0.006 * width, joints.shape), 1.5)
    joints[..., 2] -= joints[..., :1, 2]

    neck = float(shoulders[0, 1] - nose[1]) / width
    rests = [resting_wrist(side, neck) * width + complex(*nose) for side in range(2)]
    wrists = np.array([[[rest.real, rest.imag, 0]] for rest in rests])
    before, after = (pose - pose[:, :1] + wrists for pose in joints[[0, -1]])
    signing = (track.times - track.times[0]) * chance.uniform(0.9, 1.25) + TRAVEL
    moments = np.concatenate([[0], signing, [signing[-1] + TRAVEL]])
    times = np.arange(round(moments[-1] * RATE) + 1) / RATE
    return Track.build(
        times,
        nose=nose,
        face_size=track.face_size[0],
        shoulders=shoulders,
        joints=resampled(np.concatenate([[before], joints, [after]]), moments, times),
        picture=track.picture,
    )


def write_samples(folder: Path, dictionary: DictionaryLike = None) -> None:
    """`<word>.pose` for each of `SAMPLE_WORDS`."""
    from signdex.formats.pose import write_pose

    for word in SAMPLE_WORDS:
        write_pose(sample_track(word, dictionary), folder / f"{word}.pose")
