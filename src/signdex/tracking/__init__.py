"""Frames to Track."""
