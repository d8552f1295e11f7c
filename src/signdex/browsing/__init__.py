"""Finding one's way in a dictionary: by word, by how a sign is made, and by likeness."""

from signdex.browsing.catalogue import Catalogue, Filters
from signdex.browsing.places import PLACES, Place
from signdex.browsing.shelf import Shelf

__all__ = ["PLACES", "Catalogue", "Filters", "Place", "Shelf"]
