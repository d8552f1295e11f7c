"""The search of "A System for Large Vocabulary Sign Search" (Wang et al., 2010)."""

from signdex.matching.dtw.matcher import DtwMatcher

__all__ = ["DtwMatcher"]
