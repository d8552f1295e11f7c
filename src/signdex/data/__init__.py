"""Every weight and fitted constant that signdex ships, and the built-in dictionary."""

from pathlib import Path

DATA = Path(__file__).parent
