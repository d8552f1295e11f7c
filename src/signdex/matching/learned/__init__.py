"""The learned matcher: an encoder turns a span of a Track into an embedding."""

from signdex.matching.learned.encoder import Encoder, load_encoder, shipped_encoder
from signdex.matching.learned.index import embeddings_of
from signdex.matching.learned.matcher import LearnedMatcher

__all__ = ["Encoder", "LearnedMatcher", "embeddings_of", "load_encoder", "shipped_encoder"]
