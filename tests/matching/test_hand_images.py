from dataclasses import replace

import numpy as np
import pytest

from signdex.matching.hand_images import (
    cut_hand_images,
    pack_hand_images,
    prepare_hand_image,
    unpack_hand_images,
)
from signdex.matching.segment import Segment
from signdex.track import Span, Track
from tests.videos import write_video

SKIN, BLUE = (200, 140, 120), (20, 60, 200)


def window(height, width, skin_columns):
    image = np.full((height, width, 3), BLUE, np.uint8)
    image[:, skin_columns] = SKIN
    return image


def test_a_window_is_masked_normalised_scaled_and_padded():
    expected = np.zeros((50, 50))
    expected[:, 15:25], expected[:, 25:35] = 1, -1
    image = window(100, 40, slice(0, 20))
    np.testing.assert_allclose(prepare_hand_image(image), expected, atol=1e-5)
    image[:50, 20:] = (0, 255, 0)  # The background's colours make no difference.
    np.testing.assert_allclose(prepare_hand_image(image), expected, atol=1e-5)


@pytest.mark.parametrize("size", [(30, 30), (0, 30)])
def test_a_window_without_skin_is_blank(size):
    assert not prepare_hand_image(window(*size, slice(0))).any()


def test_packed_images_are_small_and_close():
    images = np.stack([prepare_hand_image(window(60, 45, slice(0, 5 + n))) for n in range(4)])
    packed = pack_hand_images(images)
    assert len(packed) < 1000
    np.testing.assert_allclose(unpack_hand_images(packed), images, atol=1 / 16)


def test_images_are_cut_at_the_ends_of_the_span_and_mirrored_for_the_left_hand(tmp_path):
    # Both boxes have skin in their left half until 0.5 s, and in their right half after.
    early, late = (window(64, 128, (np.arange(128) // 32) % 2 == half) for half in (0, 1))
    video = tmp_path / "hands.mp4"
    write_video(video, [early] * 5 + [late] * 5, rate=10)
    boxes = [(0, 0, 64, 64), (64, 0, 128, 64)]
    track = Track.build(np.arange(10) / 10, centres=[(32, 32), (96, 32)], boxes=boxes)
    sign = Segment(track, Span(0.2, 0.7), 2, "right")

    def skin_sides(segment):
        images = cut_hand_images(video, segment)
        return np.sign(images[..., 25:].mean(axis=(1, 2))).tolist()

    assert skin_sides(sign) == [-1, 1, -1, 1]
    assert skin_sides(replace(sign, span=Span(0.1, 0.4), hands=1)) == [-1, -1, 0, 0]
    assert skin_sides(replace(sign, dominant="left")) == [1, -1, 1, -1]
    boxless = Track.build(track.times, centres=track.centres)
    assert skin_sides(replace(sign, track=boxless)) == [0, 0, 0, 0]
