"""Scoring spans of a Track against the signs of a dictionary."""
