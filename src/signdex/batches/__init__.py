"""Spotting many or long recordings: on every core, into files, tracking each only once."""

from signdex.batches.results import FileResult
from signdex.batches.running import Batch, spot_files
from signdex.batches.settings import SpotSettings
from signdex.batches.targets import Output

__all__ = ["Batch", "FileResult", "Output", "SpotSettings", "spot_files"]
