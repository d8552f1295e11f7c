"""How soon the page shows results after a sign: python -m benchmarks.page

Chromium's camera plays every 11th of ASLearn's signs in turn, with a rest after each, to a server
with the built-in dictionary. Both run on this machine, and every time is from the page's clock.

- Detected: the frame that ended the sign was taken. So tracking that frame is counted too.
- Hands down: the last frame in which a hand was up was taken.
- On screen: the new results are in the page, and every animation among them has been painted.

With --screenshot FILE, it saves a picture of the page with a bundled example instead.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import data, report
from signdex.app.dictionaries import Dictionaries
from signdex.web.app import create_app, warm_up
from tests.browsers import DESKTOP, chromium, serving, write_camera

TIMER = """
window.timings = [];
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    this.addEventListener("message", ({data}) => {
      const {query, time, lowered} = JSON.parse(data);
      const before = document.querySelector(".ranked .card");
      const look = () => {
        const first = document.querySelector(".ranked .card");
        if (!first || first === before || document.querySelector(".ranked .screen:empty")) {
          return requestAnimationFrame(look);
        }
        setTimeout(() => timings.push([time, lowered].map((at) => performance.now() - 1000 * at)));
      };
      if (query) look();
    });
  }
};
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", type=Path, metavar="FILE")
    screenshot = parser.parse_args().screenshot
    with tempfile.TemporaryDirectory() as scratch:
        app = create_app(Dictionaries(home=Path(scratch)))
        warm_up(app.state.service)
        with serving(app) as url:
            if screenshot:
                take_screenshot(url, screenshot)
            else:
                measure(url, Path(scratch, "camera.y4m"))


def measure(url: str, camera: Path) -> None:
    videos = sorted(data("aslearn/signs").glob("*.mp4"))[::11]
    with chromium(write_camera(camera, videos, rest=1.0)) as browser:
        page = browser.new_page(viewport=DESKTOP, permissions=["camera"])
        page.add_init_script(TIMER)
        page.goto(url)
        while len(timings := page.evaluate("() => timings")) < len(videos):
            page.wait_for_timeout(1000)
    names = ("the end being detected", "the hands coming down")
    rows = [
        (name, target, round(np.median(delays)), round(max(delays)))
        for name, target, delays in zip(names, (300, 800), np.transpose(timings), strict=True)
    ]
    report("page", ("On screen after", "Target (ms)", "Median", "Slowest"), rows)
    print(f"{len(timings)} signs; load average {os.getloadavg()[0]:.1f}")


def take_screenshot(url: str, file: Path) -> None:
    with chromium() as browser:
        page = browser.new_page(viewport=DESKTOP, reduced_motion="reduce")
        page.goto(url)
        page.get_by_role("button", name="book").click()
        page.wait_for_selector(".ranked canvas")
        page.mouse.move(0, 0)
        page.wait_for_timeout(1500)
        page.screenshot(path=file)


if __name__ == "__main__":
    main()
