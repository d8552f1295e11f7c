"""Timed signs as ELAN, WebVTT, CSV or JSON files."""

from signdex.formats.transcripts.shape import Candidate, Stretch, Transcript, TranscriptSign
from signdex.formats.transcripts.writing import FORMATS, render, write_transcripts

__all__ = [
    "FORMATS",
    "Candidate",
    "Stretch",
    "Transcript",
    "TranscriptSign",
    "render",
    "write_transcripts",
]
