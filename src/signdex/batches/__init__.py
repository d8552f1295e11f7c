"""Spotting many or long recordings: on every core, into files, tracking each only once."""

from signdex.batches.batch import Batch, spot_files
from signdex.batches.outputs import Output
from signdex.batches.results import FileResult
from signdex.batches.settings import SpotSettings

__all__ = ["Batch", "FileResult", "Output", "SpotSettings", "spot_files"]
