"""Frames to Track. Importing this loads no model and no video library."""

from signdex.tracking.options import Person, TrackingOptions
from signdex.tracking.running import (
    check_upright,
    find_people,
    make_tracker,
    track_frames,
    track_video,
    tracked_frames,
)
from signdex.tracking.tracker import Box, Hand, Observation, Tracker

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
