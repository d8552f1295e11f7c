"""`signdex serve --public` in a real browser, behind nginx and under a sub-path."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from signdex import Filing, track_recording
from signdex.matching.span import find_segment
from tests.browsers import DESKTOP, PHONE, assert_accessible, button, write_camera
from tests.dictionaries import save_sign
from tests.videos import write_video
from tests.web.conftest import PATIENCE
from tests.web.proxies import NGINX, documented, free_port, nginx
from tests.web.sites import ABOUT, TOKEN, published

pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")
HOST = "signs.localhost"
"""Chromium takes it for loopback by itself, while to signdex it is a name like any other."""


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keeper")
    return published(folder / "signs", clip=write_video(folder / "a.mp4").read_bytes())


@pytest.fixture(scope="module")
def url(whole, tmp_path_factory):
    port = free_port()
    url = f"https://{HOST}:{port}/signs/"
    command = [sys.executable, "-c", "import signdex.cli as c; c.main()", "serve",
               "-d", whole.folder, "--port", "0", "--public", url, "--cameras", "1"]  # fmt: skip
    environment = os.environ | {"SIGNDEX_TOKEN": TOKEN}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            inner = re.search(r"http://\S+", server.stdout.readline())[0]
            with nginx(tmp_path_factory.mktemp("nginx"), port, inner):
                yield url
        finally:
            server.terminate()


@contextmanager
def visitor(browser, url):
    """Script errors, and requests outside the sub-path, fail."""
    with browser.new_context(
        viewport=DESKTOP, reduced_motion="reduce", ignore_https_errors=True, permissions=["camera"]
    ) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda sent: f"{sent.url}/".startswith(url) or faults.append(sent.url))
        page.goto(url.rstrip("/"))
        yield page
        assert not faults


def best(page):
    return page.locator(".ranked .gloss").first


def start_camera(page):
    button(page, "Start camera").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"sent to {HOST}")
    assert page.evaluate("() => document.querySelector('.stage video').srcObject") is None
    button(page.get_by_role("dialog"), "Start camera").click()


def test_a_visitor_searches_and_the_keeper_signs_in(browser, url, whole, tmp_path):
    with visitor(browser, url) as page:
        expect(page.get_by_role("heading", level=1)).to_have_text(ABOUT["name"])
        expect(page).to_have_title(f"Look up · {ABOUT['name']}")
        expect(page.get_by_role("contentinfo")).to_contain_text(f"NGT · {ABOUT['credit']}")
        page.set_input_files("input[type=file]", save_sign(tmp_path / "a.pose", 0))
        expect(best(page)).to_have_text("book")
        page.locator(".ranked .open").first.click()
        expect(page.locator("dialog dl a")).to_have_attribute(
            "href", "https://signs.example/entry/book"
        )
        expect(page.locator(".pair video")).to_have_js_property("videoWidth", 96)
        expect(button(page, "Rename")).to_be_hidden()
        assert "secret" not in page.content()
        page.keyboard.press("Escape")
        assert_accessible(page)

        button(page, "Sign in as keeper").click()
        for token, answer in [("a guess", "not this site's token"), (TOKEN, "secret twin")]:
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text(answer).first).to_be_visible()
        expect(page.locator(".ranked .card .private")).to_have_count(3)
        button(page, "Save").click()
        page.get_by_label("Gloss").fill("kept")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Saved “kept”")).to_be_visible()
        button(page, "Sign out").click()
        expect(button(page, "Sign in as keeper")).to_be_visible()

        page.get_by_role("link", name="Dictionary").click()
        expect(page.locator(".dictionary .gloss")).to_have_text(["book", "help", "water"])
        whole.set_public(True, examples=[whole.examples_of(whole.named("kept").id)[0].id])
        page.reload()
        expect(page.locator(".dictionary .gloss")).to_have_text(["book", "help", "kept", "water"])


def test_the_camera_waits_for_a_yes_and_a_second_one_is_told_to_wait(
    browser, url, whole, camera_file, data
):
    video = data / "aslearn/signs/mom.mp4"
    whole.add_example(Filing("mother"), find_segment(track_recording(video)))
    write_camera(camera_file, [video])
    with visitor(browser, url) as page:
        start_camera(page)
        expect(best(page)).to_have_text("mother")
        with visitor(browser, url) as second:
            start_camera(second)
            expect(second.locator(".stage")).to_contain_text("busy")


def test_the_manuals_translation_on_a_phone(browser, url, whole):
    translation = whole.folder / "strings.json"
    translation.write_text(documented("json"), "utf-8")
    try:
        with visitor(browser, url) as page:
            page.set_viewport_size(PHONE)
            expect(button(page, "Camera starten")).to_be_visible()
            expect(page.locator("html")).to_have_attribute("lang", "nl")
            expect(page.get_by_role("heading", level=1)).to_be_in_viewport()
            assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    finally:
        translation.unlink()
