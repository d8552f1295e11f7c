"""`.pose` files, the landmark format of the sign-language-processing community."""

from signdex.formats.pose.reader import people_in_pose, read_pose
from signdex.formats.pose.writer import write_pose

__all__ = ["people_in_pose", "read_pose", "write_pose"]
