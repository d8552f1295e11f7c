import os
from pathlib import Path

import pytest
from hypothesis import settings

# The matrices are small, so more threads only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

DATA = Path(os.environ.get("SIGNDEX_DATA") or Path(__file__).parents[2] / "shared/data").resolve()
NO_DATA = "the real recordings are absent. SIGNDEX_DATA names their folder"


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip(NO_DATA)
    return DATA


@pytest.fixture(scope="session", autouse=True)
def _own_track_cache(tmp_path_factory):
    os.environ["SIGNDEX_TRACKS"] = str(tmp_path_factory.mktemp("tracks"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    return _without_skipping(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    return _without_skipping(report)


def _without_skipping(report):
    """CI installs all that the tests need, so only the lack of the recordings excuses a skip."""
    if report.skipped and os.environ.get("CI") and NO_DATA not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"no test may skip in CI: {report.longrepr}"
    return report
