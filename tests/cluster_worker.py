"""Loaded first by the tests' Dask workers, so that they act as if on another machine."""

import os
import sys


def _keep_out(event, arguments):
    touches = event in ("open", "os.mkdir", "os.listdir", "os.scandir", "sqlite3.connect")
    if touches and os.environ["COORDINATOR_FOLDER"] in str(arguments[0]):
        raise PermissionError("that is the coordinator's disk")


sys.addaudithook(_keep_out)
