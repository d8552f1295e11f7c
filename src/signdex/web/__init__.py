"""The web page and its API: a thin layer over the library."""
