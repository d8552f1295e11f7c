"""The epenthesis paper's spotter (sections 2.3 to 2.5): drop slow frames; label the rest."""

from signdex.spotting.epenthesis.crf import CrfSpotter
from signdex.spotting.epenthesis.features import FEATURE_SETS

__all__ = ["FEATURE_SETS", "CrfSpotter"]
