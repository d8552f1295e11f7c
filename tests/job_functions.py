"""Jobs for workers to run, in a module that is quick to import."""

import os
import time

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
