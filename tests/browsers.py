"""A real server on loopback, and a real Chromium whose camera plays a video."""

import shutil
import socket
import threading
import time
from contextlib import contextmanager, suppress

from axe_playwright_python.sync_playwright import Axe
from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

from signdex.video import frames_at, read_frames
from signdex.web.server import address_of, listen, make_server

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 375, "height": 667}
CAMERA, RATE = (640, 480), 30


@contextmanager
def serving(app, port=0):
    """Yields the page's address."""
    server = make_server(app)
    with listen(port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join()
            # A connection that came in while it stopped would hang. A real exit would close it.
            for connection in server.server_state.connections:
                with suppress(OSError):
                    connection.transport.get_extra_info("socket").shutdown(socket.SHUT_RDWR)


@contextmanager
def chromium(camera=None):
    """`camera` is a .y4m file, which is read anew each time that the camera starts."""
    flags = ["--use-fake-device-for-media-stream"]
    flags += [f"--use-file-for-fake-video-capture={camera}"] if camera else []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        try:
            yield browser
        finally:
            browser.close()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    serious = [one for one in violations if one["impact"] in ("serious", "critical")]
    faults = [(one["id"], one["nodes"][0]["html"]) for one in serious]
    assert not faults, faults
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def write_camera(path, videos, rest=1.5):
    """A .y4m of the videos in turn, each followed by `rest` seconds of its first frame."""
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{CAMERA[0]} H{CAMERA[1]} F{RATE}:1 Ip A1:1 C420jpeg\n".encode())
        for video in videos:
            length = max(frame.time for frame in read_frames(video, max_side=16))
            times = [tick / RATE for tick in range(round(length * RATE))] + [0] * round(rest * RATE)
            for frame in frames_at(video, times, max_side=2 * CAMERA[0]):
                luma, *chroma = (
                    ImageOps.fit(Image.fromarray(frame.image), CAMERA).convert("YCbCr").split()
                )
                planes = [luma, *(plane.reduce(2) for plane in chroma)]
                file.write(b"FRAME\n" + b"".join(plane.tobytes() for plane in planes))
    return path
