"""The built-in dictionary as a static site, in Chromium with no GPU, from a plain file server."""

import csv
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.common import DATA, report
from signdex import InputError, Searcher, export_site
from tests.browsers import DESKTOP, button, chromium, write_camera
from tests.site.sites import serving_files

EVERY = 3
SIGNS = ["airplane", "baby", "water", "family", "milk"]
READY = ".device:is([data-state=ready], [data-state=complete])"
WATCH = """
window.log = { frames: [], results: [] };
window.Worker = class extends Worker {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({ data: { content, took } }) => {
      if (content?.startsWith?.('{"time"')) log.frames.push({ ...JSON.parse(content), took });
    });
  }
};
new MutationObserver(() => {
  const best = document.querySelector(".ranked .gloss");
  if (best && best !== window.best) log.results.push([performance.now() / 1000, best.textContent]);
  window.best = best;
}).observe(document, { childList: true, subtree: true });
"""
TIMED_WORKER = """
const [untimed, post] = [ask, postMessage];
let took = 0;
ask = async (request) => {
  await python;
  const began = performance.now();
  const answer = await untimed(request);
  took = performance.now() - began;
  return answer;
};
self.postMessage = (data) => post({ ...data, took });
"""


@contextmanager
def visiting(camera=()):
    """Yields a page on which the site is ready, the server, and the site's folder."""
    with TemporaryDirectory() as scratch:
        export_site(None, site := Path(scratch, "site"))
        film = camera and write_camera(Path(scratch, "camera.y4m"), camera)
        with serving_files(site) as server, chromium(film) as browser:
            options = {"viewport": DESKTOP, "reduced_motion": "reduce", "permissions": ["camera"]}
            page = browser.new_context(**options).new_page()
            page.set_default_timeout(180_000)
            page.add_init_script(WATCH)
            page.goto(server.url)
            page.wait_for_selector(".device[data-state=complete]", state="attached")
            yield page, server, site


def search(page, file):
    """The first ten glosses, or none."""
    if (clear := button(page, "Clear")).is_visible():
        clear.click()
    page.set_input_files("input[type=file]", file)
    page.wait_for_selector(".ranked .gloss, .notice.error, .results .blank:not(:has(.spinner))")
    page.keyboard.press("Escape")  # The page may ask which sign was meant.
    if not page.locator(".ranked .gloss").count():
        return []
    button(page, "Show more").click()
    page.wait_for_selector(".ranked .card:nth-child(10)")
    return page.locator(".ranked .gloss").all_inner_texts()[:10]


def agreement(options):
    """A static site's answers beside the command's, for every third ASLearn and office clip."""
    clips, searcher, pairs = [], Searcher(), []
    for name in ("aslearn", "office"):
        with DATA.path(f"{name}/signs.csv").open(encoding="utf-8") as file:
            clips += [(DATA.path(name) / row["file"], row["gloss"]) for row in csv.DictReader(file)]
    with visiting() as (page, _, _):
        for clip, gloss in clips[::EVERY]:
            try:
                command = [match.gloss for match in searcher.search(clip).matches]
            except InputError:
                command = []
            pairs.append((gloss, command, search(page, clip)))
            print(clip.name, command[:1], pairs[-1][2][:1], flush=True)
    same = sum(command[:1] == site[:1] for _, command, site in pairs)
    in_ten = [sum(pair[0] in pair[side] for pair in pairs) for side in (1, 2)]
    header = ["clips", "same best sign", "in the command's ten", "in the site's ten"]
    report("site-agreement", header, [(len(pairs), same, *in_ten)])


def speed(options):
    """A static site's download, second start, camera and memory.

    The camera plays five ASLearn clips in turn. Memory is the page's process's proportional
    share after that. It is read from /proc, so it needs Linux.
    """
    videos = [DATA.path(f"aslearn/signs/{word}.mp4") for word in SIGNS]
    with visiting(videos) as (page, server, site):
        rows = _downloads(server, site)
        worker = site / "js/device/worker.js"
        worker.write_text(worker.read_text() + TIMED_WORKER)
        began = time.perf_counter()
        page.reload()
        page.wait_for_selector(READY, state="attached")
        rows.append(("ready on a second visit", f"{time.perf_counter() - began:.1f} s"))
        rows += [*_at_camera(page), ("memory", f"{_megabytes(page):.0f} MB")]
    report("site-speed", ["measure", "figure"], rows)


def _downloads(server, site):
    """As sent, by a server that compresses nothing."""
    paths = list(dict.fromkeys(path[1:] or "index.html" for _, path, _ in server.asked))
    sizes = {path: (site / path).stat().st_size / 1e6 for path in paths if (site / path).exists()}
    heavy = ("packs/", "runtime/")
    light = [path for path in sizes if not path.startswith(heavy) or "/signs-" in path]
    needed = [path for path in sizes if "/tracks-" not in path]
    parts = {"to browse": light, "for a first search": needed, "in all": sizes}
    return [(what, f"{sum(map(sizes.get, some)):.2f} MB") for what, some in parts.items()]


def _at_camera(page):
    page.evaluate("log.frames.length = log.results.length = 0")
    button(page, "Start camera").click()
    page.wait_for_function(f"log.frames.filter(({{ query }}) => query).length >= {len(SIGNS)}")
    page.wait_for_function("log.frames.findLast((f) => f.query).time < log.results.at(-1)?.[0]")
    page.wait_for_timeout(3000)
    button(page, "Stop camera").click()
    log = page.evaluate("log")
    signing = [frame for frame in log["frames"] if frame.get("phase") == "signing"]
    gaps = [b["time"] - a["time"] for a, b in pairwise(signing)]
    lowered = [frame["lowered"] for frame in log["frames"] if "query" in frame]
    waits = [shown - down for down, (shown, _) in zip(lowered, log["results"], strict=False)]
    return [
        ("a signing frame", f"{sum(frame['took'] for frame in signing) / len(signing):.0f} ms"),
        ("frames tracked while signing", f"{1 / median(gaps):.1f} a second"),
        ("hands down to results", ", ".join(f"{wait:.1f} s" for wait in waits)),
        ("best signs", ", ".join(gloss for _, gloss in log["results"])),
    ]


def _megabytes(page):
    session = page.context.browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    renderers = (one["id"] for one in processes if one["type"] == "renderer")
    accounts = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in renderers)
    return max(int(text.partition("Pss:")[2].split()[0]) for text in accounts) * 1024 / 1e6


BENCHMARKS = [agreement, speed]
