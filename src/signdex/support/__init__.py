"""Plumbing that knows nothing of signs: arrays, safe files, progress and parallel work."""
