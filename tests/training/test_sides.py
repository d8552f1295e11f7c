import numpy as np

from signdex.training.wlasl import assign_sides
from tests.synthetic import Signer, sign_hands, sign_track


def test_shuffled_slots_are_put_back():
    track = sign_track(next(sign for sign in range(9) if sign_hands(sign) == 2), Signer())
    shuffled = track.joints.copy()
    swapped = np.random.default_rng(0).random(len(track)) < 0.5
    shuffled[swapped] = shuffled[swapped, ::-1]
    np.testing.assert_array_equal(assign_sides(shuffled, 320, 125), track.joints)


def test_one_hand_found_twice_is_one_hand():
    hands = sign_track(0, Signer()).joints.copy()
    hands[:, 1] = np.nan
    hands[10:13, 1] = hands[10:13, 0] + 2
    assert np.isnan(assign_sides(hands, 320, 125)[:, 1]).all()
