"""The epenthesis paper's spotter (sections 2.3 to 2.5): drop slow frames; label the rest."""

from signdex.spotting.epenthesis.features import FEATURE_SETS
from signdex.spotting.epenthesis.spotter import CrfSpotter

__all__ = ["FEATURE_SETS", "CrfSpotter"]
