import pytest

from signdex.site import export
from signdex.site.program import Program


@pytest.fixture
def without_runtimes(monkeypatch):
    """For tests of what is written about a dictionary, which need no 40 MB of program."""
    program = Program({"index.html": b"page", "offline.js": b""}, {}, {})
    monkeypatch.setattr(export, "make_program", lambda: program)
