"""Firefox as Debian ships it, which Playwright cannot drive, through WebDriver BiDi."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

FIREFOX = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "ui.prefersReducedMotion": 1,
}


@contextmanager
def firefox(profile, url):
    """Yields `run(script)`, which gives the text that a script, or its promise, comes to."""
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))
            with connect(f"{address[0]}/session", proxy=None, ping_interval=None) as socket:
                yield _open(socket, url)
        finally:
            process.terminate()


def _open(socket, url):
    numbers = count()

    def call(method, **params):
        socket.send(json.dumps({"id": next(numbers), "method": method, "params": params}))
        answer = json.loads(socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def run(script):
        target = {"context": tab}
        outcome = call("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert outcome["type"] == "success", outcome
        return outcome["result"].get("value")

    call("session.new", capabilities={})
    tab = call("browsingContext.create", type="tab")["context"]
    call("browsingContext.navigate", context=tab, url=url, wait="complete")
    return run
