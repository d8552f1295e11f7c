from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from signdex.cli import main
from signdex.dictionary import Dictionary, Filing
from signdex.errors import SigndexError
from signdex.figure import pictures
from signdex.figure.pictures import show, write_picture
from signdex.formats.pose import write_pose
from signdex.track import Span
from tests.synthetic import sign_segment

AWKWARD = {
    "../up/away": "up-away.gif",
    "NUL": "NUL-sign.gif",
    "???": "sign.gif",
    "書く": "書く.gif",
}


@pytest.fixture(scope="module")
def dictionary(tmp_path_factory):
    made = Dictionary.create(tmp_path_factory.mktemp("signs"))
    filings = [Filing("book", "1", also=("read it",)), Filing("book", "2"), Filing("Book")]
    with made.writing() as writer:
        for index, filing in enumerate([*filings, *map(Filing, AWKWARD)]):
            segment = sign_segment(index)
            brief = Span(segment.span.start, segment.span.start + 0.2)
            writer.add_example(filing, replace(segment, span=brief))
        writer.add_example(Filing("rare"), descriptions={"any": np.zeros(2)})
        writer.set_sign("rare", links=["https://example.org/rare.mp4"])
    return made


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def panels(path):
    with Image.open(path) as picture:
        return round(picture.width / pictures.SIDE), getattr(picture, "n_frames", 1)


def test_variants_move_side_by_side(dictionary):
    assert panels(show("book", dictionary)) == (2, 6)


def test_a_sign_is_found_by_any_of_its_names(dictionary):
    def labels(word):
        return [sign.label for sign in dictionary.called(word)]

    assert labels("Book") == ["Book"]
    assert labels(" BOOK ") == ["Book", "book (1)", "book (2)"]
    assert labels("book (2)") == ["book (2)"]
    assert labels("read it") == ["book (1)"]


@pytest.mark.parametrize(("gloss", "name"), AWKWARD.items())
def test_any_gloss_gives_a_safe_name(dictionary, gloss, name):
    assert show(gloss, dictionary) == Path(name)
    assert list(Path().iterdir()) == [Path(name)]


def test_a_file_that_was_not_named_is_never_replaced(dictionary):
    Path("book.gif").write_text("mine")
    assert show("book", dictionary) == Path("book-2.gif")
    assert Path("book.gif").read_text() == "mine"


@pytest.mark.parametrize("line", ["show book -o a.png", "search a.pose --picture a.png"])
def test_a_named_file_is_replaced_only_by_force(line):
    write_pose(sign_segment(0).track, Path("a.pose"))
    Path("a.png").write_text("mine")
    result = CliRunner().invoke(main, line.split())
    assert (result.exit_code, result.stdout, Path("a.png").read_text()) == (1, "", "mine")
    assert "--force" in result.stderr
    assert CliRunner().invoke(main, [*line.split(), "--force"]).exit_code == 0
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("gloss", "output", "message"),
    [("boook", None, "The nearest: 'book'"), ("zebra", None, "signdex list"),
     ("rare", None, "Watch it at https://example.org/rare.mp4"), ("book", "a.mp4", r"\.gif")],
)  # fmt: skip
def test_a_refusal_names_the_remedy(dictionary, gloss, output, message):
    with pytest.raises(SigndexError, match=message):
        show(gloss, dictionary, output)
    assert not list(Path().iterdir())


def test_a_picture_of_matches_has_a_place_for_each(dictionary):
    signs = [*dictionary.called("rare"), *dictionary.called("book")]
    write_picture(dictionary, signs, Path("top.PNG"))
    write_picture(dictionary, signs[:1], Path("one.gif"))
    assert panels("top.PNG") == (3, 1)
    assert panels("one.gif") == (1, 1)


def test_the_command_takes_a_gloss_of_several_words(dictionary):
    result = CliRunner().invoke(main, ["show", "read", "it", "-d", str(dictionary.folder)])
    assert (result.exit_code, result.stdout) == (0, "read-it.gif\n")
    assert panels("read-it.gif") == (1, 6)
