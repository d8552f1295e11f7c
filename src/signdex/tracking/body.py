"""MediaPipe's 33 body points, shared by the tracker and the `.pose` reader and writer."""

import numpy as np

from signdex.support.arrays import Floats

BODY_POINTS = (
    "NOSE", "LEFT_EYE_INNER", "LEFT_EYE", "LEFT_EYE_OUTER", "RIGHT_EYE_INNER", "RIGHT_EYE",
    "RIGHT_EYE_OUTER", "LEFT_EAR", "RIGHT_EAR", "MOUTH_LEFT", "MOUTH_RIGHT", "LEFT_SHOULDER",
    "RIGHT_SHOULDER", "LEFT_ELBOW", "RIGHT_ELBOW", "LEFT_WRIST", "RIGHT_WRIST", "LEFT_PINKY",
    "RIGHT_PINKY", "LEFT_INDEX", "RIGHT_INDEX", "LEFT_THUMB", "RIGHT_THUMB", "LEFT_HIP",
    "RIGHT_HIP", "LEFT_KNEE", "RIGHT_KNEE", "LEFT_ANKLE", "RIGHT_ANKLE", "LEFT_HEEL", "RIGHT_HEEL",
    "LEFT_FOOT_INDEX", "RIGHT_FOOT_INDEX",
)  # fmt: skip


def _pair(name: str) -> list[int]:
    """The indices of a point that both sides have, in Track's order: right, then left."""
    return [BODY_POINTS.index(name.format(side)) for side in ("RIGHT", "LEFT")]


NOSE = 0
EYES = _pair("{}_EYE")
EARS = _pair("{}_EAR")
MOUTH = _pair("MOUTH_{}")
SHOULDERS = _pair("{}_SHOULDER")
ELBOWS = _pair("{}_ELBOW")
WRISTS = _pair("{}_WRIST")
PINKIES = _pair("{}_PINKY")
INDEXES = _pair("{}_INDEX")

FACES_PER_EAR_WIDTH = 1.95
FACES_PER_EYE_TO_MOUTH = 3.85


def face_size(body: Floats) -> Floats:
    """The diagonal of the box that a Haar face detector would draw, from (..., 33, 2+) points.

    Turning the head shortens the ear-to-ear line and nodding shortens the eye-to-mouth line, so
    the larger estimate counts. Either will do where the other's points are NaN.
    """
    points = body[..., :2]
    across = points[..., EARS[0], :] - points[..., EARS[1], :]
    down = points[..., EYES, :].mean(axis=-2) - points[..., MOUTH, :].mean(axis=-2)
    return np.asarray(
        np.fmax(
            FACES_PER_EAR_WIDTH * np.linalg.norm(across, axis=-1),
            FACES_PER_EYE_TO_MOUTH * np.linalg.norm(down, axis=-1),
        )
    )
