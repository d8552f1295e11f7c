"""The files that signdex reads and writes, other than videos."""
