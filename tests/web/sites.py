"""A dictionary with private parts of every kind, and a public site for it."""

from contextlib import contextmanager

import httpx

from signdex.app.dictionaries import Dictionaries
from signdex.dictionary import Clip, Dictionary, Filing
from signdex.web.server import create_app
from signdex.web.settings import PublicSite, Settings
from tests.browsers import serving
from tests.dictionaries import WORDS, segment

URL, TOKEN = "https://signs.example/ngt/", "0123456789abcdef"
KEEPER = {"authorization": f"Bearer {TOKEN}"}
ABOUT = {"name": "Gebaren", "language": "NGT", "credit": "An institute, CC BY 4.0"}


def published(folder, *, with_secrets=True, clip=b"public pixels"):
    """Signs and examples 1 to 3 are public. Whatever is private has "secret" in it."""
    dictionary = Dictionary.create(folder, link="https://signs.example/entry/{gloss}", **ABOUT)
    hidden = {"signer": "secret name", "source": "secret.mp4", "list_id": "secret"}
    hidden["given_start"] = 0.0  # Otherwise the span would be found anew, unlike the twin's.
    with dictionary.writing() as writer:
        for index in range(3):
            notes = {"topic": "daily"} | ({"remark": "secret"} if with_secrets else {})
            filing = Filing(WORDS[index], notes=notes, **(hidden if with_secrets else {}))
            writer.add_example(filing, segment(index), clip=None if index else Clip(clip, 0))
        if with_secrets:
            secret = {"also": ("secret word",), "notes": {"topic": "secret topic"}}
            for filing, index in [
                (Filing("book", public=False, **secret), 3), (Filing("secret twin", **secret), 1),
                (Filing("help", "secret", **secret), 4), (Filing("secret query", public=False), 5),
            ]:  # fmt: skip
                writer.add_example(filing, segment(index), clip=Clip(b"secret pixels", 0))
            writer.set_sign("secret twin", public=False)
            writer.set_sign("help", "secret", public=False)
    dictionary.set_public(True, columns=["topic"])
    return dictionary


def public_app(dictionary, url=URL, **settings):
    dictionaries = Dictionaries(dictionary.folder, home=dictionary.folder.with_name("home"))
    return create_app(dictionaries, Settings(site=PublicSite.at(url, TOKEN), **settings))


@contextmanager
def visiting(app):
    """A client of the API that sends what a proxy would pass on from one visitor."""
    headers = {"host": "signs.example", "cookie": "signdex_visitor=one"}
    with (
        serving(app) as inner,
        httpx.Client(base_url=f"{inner}ngt/api/", headers=headers, timeout=60) as client,
    ):
        yield client
