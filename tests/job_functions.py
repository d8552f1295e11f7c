"""Jobs for workers to run, in a module that is quick to import."""

import os
import signal
import time
from pathlib import Path

from signdex.errors import InputError, SigndexError


def act(order):
    if order == "crash":
        os._exit(9)
    if order in ("bad", "fatal", "bug"):
        raise {"bad": InputError, "fatal": SigndexError, "bug": KeyError}[order](order)
    if order == "slow":
        time.sleep(0.5)
    return os.getpid(), os.environ.get("OPENBLAS_NUM_THREADS")


def announce_and_hang(_):
    os.write(1, b"started\n")
    time.sleep(60)


def read_copy(file):
    """A file that names a missing marker kills the first worker that reads it."""
    order = file.path.read_text()
    marker = Path(order.removeprefix("kill "))
    if order.startswith("kill ") and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return order, os.getpid()


def read_at_home(home, _):
    return home.read_text()
