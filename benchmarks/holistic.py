"""Runs MediaPipe Holistic for `speed holistic`, in Holistic's own environment.

Reads pickled pairs of a video and its frame numbers (or None) from standard input. It answers each
with the hands (frames, right/left, 21, 2) in pixels, the body, and the CPU seconds spent on
decoding and tracking. Starting the graph is not counted.
"""

import pickle
import sys
import time

import av
import mediapipe
import numpy as np


def pixels(found, count, image):
    if found is None:
        return np.full((count, 2), np.nan)
    return np.array([(point.x, point.y) for point in found.landmark]) * image.shape[1::-1]


def run(video, numbers):
    hands, bodies = [], []
    with mediapipe.solutions.holistic.Holistic() as holistic, av.open(video) as container:
        holistic.process(np.zeros((64, 64, 3), np.uint8))
        started = time.process_time()
        for number, frame in enumerate(container.decode(video=0)):
            if numbers is None or number in numbers:
                image = frame.to_ndarray(format="rgb24")
                found = holistic.process(image)
                sides = found.right_hand_landmarks, found.left_hand_landmarks
                hands.append([pixels(side, 21, image) for side in sides])
                bodies.append(pixels(found.pose_landmarks, 33, image))
        seconds = time.process_time() - started
    return np.array(hands).tolist(), np.array(bodies).tolist(), seconds  # for any NumPy


if __name__ == "__main__":
    while sys.stdin.buffer.peek():
        pickle.dump(run(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.flush()
