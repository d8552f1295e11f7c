"""What the page does, with no HTTP, so that it can run in a server or in a browser.

It starts no thread and takes no lock: a caller with threads makes its changes one at a time.
Native code is reached only through `signdex.video` and `signdex.tracking`, which load it on
first use. What the page is told is plain JSON, whose shapes are in `answers`.
"""
