"""`signdex serve`."""

import os
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path

import click

from signdex.cli import options, output
from signdex.messages import count

TOKEN_VARIABLE = "SIGNDEX_TOKEN"


def _address(_context: object, _parameter: object, text: str) -> IPv4Address | IPv6Address:
    try:
        return ip_address("127.0.0.1" if text == "localhost" else text.strip("[]"))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not an IP address, such as 127.0.0.1.") from None


@click.command("serve")
@options.dictionary
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N",
    help="0 takes any free port.  [default: 8000 or, without --public, any free one]",
)  # fmt: skip
@click.option("--no-browser", is_flag=True, help="Print the page's address, but do not open it.")
@click.option(
    "--public", "url", metavar="URL",
    help="Serve what is public in the dictionary to anyone, behind an HTTPS proxy at this "
    f"address. A change needs the token in {TOKEN_VARIABLE}, or one that is made and printed.",
)  # fmt: skip
@click.option(
    "--host", "address", metavar="IP", default="127.0.0.1", show_default=True, callback=_address,
    help="The address to listen on. Any beyond this computer needs --public.",
)  # fmt: skip
@click.option(
    "--cameras", type=click.IntRange(min=1), metavar="N",
    help="How many live cameras at once.  [default: 4]",
)  # fmt: skip
@click.option(
    "--uploads", type=click.IntRange(min=1), metavar="N",
    help="How many files at once.  [default: 4]",
)  # fmt: skip
def command(
    dictionary: Path | None,
    port: int | None,
    no_browser: bool,
    url: str | None,
    address: IPv4Address | IPv6Address,
    cameras: int | None,
    uploads: int | None,
) -> None:
    """Open the page where you sign at the camera and see the sign."""
    if url is None and not address.is_loopback:
        raise click.UsageError(
            f"on {address}, anyone who can reach this computer could read and change every "
            "dictionary. Leave --host out, or add --public URL."
        )
    import secrets
    import threading
    import webbrowser
    from contextlib import suppress
    from dataclasses import replace

    from threadpoolctl import threadpool_limits

    from signdex.browsing import Shelf
    from signdex.web.app import create_app, warm_up
    from signdex.web.server import USUAL_PORT, address_of, listen, make_server
    from signdex.web.settings import PUBLIC_UPLOAD_BYTES, Settings
    from signdex.web.site import Site

    settings = Settings(cameras=cameras or Settings.cameras, uploads=uploads or Settings.uploads)
    own_token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if url is not None:
        with options.checking_usage():
            site = Site.at(url, own_token or secrets.token_hex(16))
        settings = replace(settings, site=site, upload_bytes=PUBLIC_UPLOAD_BYTES)
        port = USUAL_PORT if port is None else port  # a proxy would not find another
    threadpool_limits(1)  # the cores are shared out by request, and with the browser
    app = create_app(Shelf(dictionary), settings)
    service = app.state.service
    with listen(port, address) as listener, suppress(KeyboardInterrupt):
        inner = address_of(listener)
        if settings.site:
            output.say(f"signdex is at {inner} for the proxy at {site.url} (Ctrl-C stops it)")
            shown, whole = (
                one.dictionary.about().signs for one in (service.front, service.default)
            )
            output.say(f"Visitors get {shown:,} of {count(whole, 'sign')}.")
            if not own_token:
                output.say(f"The keeper's token, until it stops: {site.token}")
        else:
            output.say(f"signdex is at {inner} (Ctrl-C stops it)")
            if not no_browser:
                # A text browser would not return until it is closed.
                threading.Thread(target=webbrowser.open, args=[inner], daemon=True).start()
        warm_up(service)
        make_server(app).run([listener])
