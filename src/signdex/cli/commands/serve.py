"""`signdex serve`."""

from pathlib import Path

import click

from signdex.cli import options, output


@click.command("serve")
@options.dictionary
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N",
    help="0 takes any free port.  [default: 8000, or any free one]",
)  # fmt: skip
@click.option("--no-browser", is_flag=True, help="Print the page's address, but do not open it.")
def command(dictionary: Path | None, port: int | None, no_browser: bool) -> None:
    """Open the page where you sign at the camera and see the sign."""
    import threading
    import webbrowser
    from contextlib import suppress

    from threadpoolctl import threadpool_limits

    from signdex.browsing import Shelf
    from signdex.web.app import create_app, warm_up
    from signdex.web.server import address_of, listen, make_server

    threadpool_limits(1)  # the cores are shared out by request, and with the browser
    app = create_app(Shelf(dictionary))
    with listen(port) as listener, suppress(KeyboardInterrupt):
        address = address_of(listener)
        output.say(f"signdex is at {address} (Ctrl-C stops it)")
        warm_up(app.state.service)
        if not no_browser:
            # A text browser would not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        make_server(app).run([listener])
