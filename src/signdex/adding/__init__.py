"""Adding recordings to a dictionary, and keeping it in step with a list."""

from signdex.adding.report import AddReport, Event, Kind
from signdex.adding.running import add

__all__ = ["AddReport", "Event", "Kind", "add"]
