import pytest
from playwright.sync_api import expect

from signdex.app.dictionaries import Dictionaries
from signdex.web.server import create_app, warm_up
from tests.browsers import CHROMIUM, DESKTOP, chromium, serving

PATIENCE = 40_000


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    app = create_app(Dictionaries(home=tmp_path_factory.mktemp("home") / "dictionaries"))
    warm_up(app.state.service)
    with serving(app) as url:
        yield url


@pytest.fixture(scope="module")
def camera_file(tmp_path_factory):
    """Write it with `write_camera` before the camera starts."""
    return tmp_path_factory.mktemp("camera") / "camera.y4m"


@pytest.fixture(scope="module")
def browser(camera_file):
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    expect.set_options(timeout=PATIENCE)
    with chromium(camera_file) as launched:
        yield launched


@pytest.fixture
def page(browser, site):
    """A new visitor, whose animations are paused. Script errors and outside requests fail."""
    with browser.new_context(viewport=DESKTOP, reduced_motion="reduce") as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda sent: sent.url.startswith(site) or faults.append(sent.url))
        yield page
        assert not faults
