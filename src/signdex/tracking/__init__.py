"""Frames to Track. Importing this loads no model and no video library."""

from signdex.tracking.tracker import Box, Hand, Observation, Person, Tracker, TrackingOptions
from signdex.tracking.videos import (
    check_upright,
    find_people,
    make_tracker,
    track_frames,
    track_video,
    tracked_frames,
)

__all__ = [
    "Box",
    "Hand",
    "Observation",
    "Person",
    "Tracker",
    "TrackingOptions",
    "check_upright",
    "find_people",
    "make_tracker",
    "track_frames",
    "track_video",
    "tracked_frames",
]
