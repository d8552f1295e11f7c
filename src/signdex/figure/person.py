"""The head, torso and arms. The nose is the origin, and the shoulders are one unit apart."""

import cmath
import math

from signdex.figure.shapes import Colour, Pen, direction

OUTWARD = (-1, 1)
"""For the right and the left side of a signer who faces the camera."""
UPPER_ARM, FOREARM = 0.82, 0.72
HAIR_TOP = -0.48


def draw_body(pen: Pen, neck: float) -> None:
    """`neck` is how far the shoulders are below the nose."""
    bottom = pen.corner.imag + pen.extent + 0.2
    half = [
        0.1 + (neck - 0.15) * 1j,
        0.44 + (neck - 0.03) * 1j,
        0.36 + (neck + 0.9) * 1j,
        0.38 + bottom * 1j,
    ]
    pen.outlined(Colour.SHIRT, Colour.SEAM, 0.16, _symmetrical(half), filled=True)
    pen.outlined(Colour.FACE, Colour.FEATURE, 0.25, [0.1j, (neck - 0.23) * 1j])
    _draw_head(pen)


def _draw_head(pen: Pen) -> None:
    pen.line(Colour.HAIR, 0.52, [(HAIR_TOP + 0.26) * 1j, -0.17j])
    for out in OUTWARD:
        pen.outlined(Colour.FACE, Colour.FEATURE, 0.06, [out * 0.24 - 0.08j, out * 0.225 - 0.01j])
    turns = [cmath.rect(1, math.pi * (step / 12 - 0.5)) for step in range(13)]
    # The jaw narrows, so that the chin can be told from the cheek.
    half = [
        complex(0.222 * turn.real * (1 - 0.14 * max(turn.imag, 0)), 0.305 * turn.imag - 0.07)
        for turn in turns
    ]
    pen.outlined(Colour.FACE, Colour.FEATURE, 0.004, _symmetrical(half), filled=True)
    fringe = [-0.42j, 0.14 - 0.38j, 0.22 - 0.2j, 0.16 - 0.3j, 0.08 - 0.33j, -0.335j]
    pen.line(Colour.HAIR, 0.04, _symmetrical(fringe), filled=True)
    for out in OUTWARD:
        pen.dot(Colour.HAIR, 0.04, out * 0.088 - 0.1j)
        brow = [out * 0.05 - 0.158j, out * 0.095 - 0.168j, out * 0.135 - 0.155j]
        pen.line(Colour.FEATURE, 0.014, brow)
    pen.line(Colour.FEATURE, 0.012, [-0.03 + 0.008j, 0.025j, 0.03 + 0.008j])
    pen.line(
        Colour.FEATURE, 0.015, [-0.062 + 0.102j, -0.025 + 0.11j, 0.025 + 0.11j, 0.062 + 0.102j]
    )


def _symmetrical(half: list[complex]) -> list[complex]:
    return half + [-point.conjugate() for point in reversed(half)]


def resting_wrist(side: int, neck: float) -> complex:
    return complex(OUTWARD[side] * 0.6, neck + UPPER_ARM + FOREARM)


def find_elbow(side: int, neck: float, wrist: complex, pointing: complex) -> complex:
    """An elbow hangs by the side, drawn toward where it would keep the wrist straight.

    Either bone may look shorter than it is, by pointing at the camera, but never longer.
    """
    shoulder = _shoulder(side, neck)
    hanging = shoulder + UPPER_ARM * complex(OUTWARD[side] * 0.17, 0.98)
    elbow = 0.7 * hanging + 0.3 * (wrist - FOREARM * pointing)
    elbow = complex(OUTWARD[side] * max(OUTWARD[side] * elbow.real, 0.5), elbow.imag)
    for _ in range(6):
        elbow = wrist + direction(elbow - wrist) * min(abs(elbow - wrist), FOREARM)
        upper = min(max(abs(elbow - shoulder), 0.6 * UPPER_ARM), UPPER_ARM)
        elbow = shoulder + direction(elbow - shoulder) * upper
    return elbow


def draw_upper_arm(pen: Pen, side: int, neck: float, elbow: complex) -> None:
    shoulder = _shoulder(side, neck)
    pen.outlined(Colour.SLEEVE, Colour.SEAM, 0.21, [shoulder, elbow])


def draw_forearm(pen: Pen, elbow: complex, wrist: complex) -> None:
    """A sleeve, and a bare wrist for the hand to join."""
    cuff = wrist + direction(elbow - wrist) * min(0.17, abs(elbow - wrist))
    pen.outlined(Colour.SLEEVE, Colour.SEAM, 0.18, [elbow, cuff])
    pen.outlined(Colour.HAND_EDGE, Colour.INK, 0.125, [(3 * cuff + 2 * wrist) / 5, wrist])


def _shoulder(side: int, neck: float) -> complex:
    return complex(OUTWARD[side] * 0.48, neck)
