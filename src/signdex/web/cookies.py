"""The two cookies. Each holds a random key, and lasts until the browser closes."""

from signdex.web.site import Site

VISITOR, KEEPER = "signdex_visitor", "signdex_keeper"


def cookie(name: str, value: str, site: Site | None) -> str:
    """A Set-Cookie header. The rest of a public site's host never gets the cookie."""
    secure = "; Secure" if site and site.origin.startswith("https:") else ""
    return f"{name}={value}; HttpOnly; SameSite=Lax; Path={site.path if site else '/'}{secure}"
