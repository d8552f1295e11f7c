"""Looking up with a person in the loop: a live camera, and a query that can be adjusted."""

from signdex.interactive.camera import Camera, Glance
from signdex.interactive.held import HeldQuery, Marks
from signdex.interactive.private_file import PrivateFile
from signdex.interactive.upload import Upload

__all__ = ["Camera", "Glance", "HeldQuery", "Marks", "PrivateFile", "Upload"]
