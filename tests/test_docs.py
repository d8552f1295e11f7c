"""The manual's links lead somewhere, its commands are real, and its examples give what it shows."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from signdex.cli import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")])
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^(?:\$ )?(signdex .*)", re.MULTILINE)
WORKED = re.compile(r"^\$ signdex (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
SAMPLE_LIST = re.compile(r"`(\w+\.csv)`[^`]*```csv\n(.*?)```", re.DOTALL)
GUIDES = ["getting-started", "looking-up", "keeping", "publishing", "annotating"]
ELAN_TIERS = {"signdex gloss", "signdex candidates", "signdex confirmed", "signdex kind",
              "signdex variant", "signdex gloss RH", "signdex gloss LH",
              "signdex tracking", "signdex (automatic)"}  # fmt: skip

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def example_lines(page):
    blocks = "\n".join(FENCED.findall(page.read_text(encoding="utf-8"))).replace("\\\n", " ")
    return [shlex.split(line, comments=True)[1:] for line in COMMAND.findall(blocks)]


def mentions(page):
    """Commands within sentences and tables, which may leave out what is required."""
    found = re.findall(r"`(signdex [^`]+)`", prose(page))
    return [shlex.split(line)[1:] for line in found if line not in ELAN_TIERS]


def parse(words, *, whole):
    """Raises for an unknown command, option or choice. The files need not exist."""
    _, command, rest = main.resolve_command(click.Context(main), words)
    context = click.Context(command)
    given, left_over, _ = command.make_parser(context).parse_args(rest)
    assert not left_over, words
    for parameter in command.params:
        value = given.get(parameter.name)
        present = isinstance(value, str | bool | int) or (isinstance(value, list | tuple) and value)
        assert present or not (whole and parameter.required), (words, parameter.name)
        if isinstance(value, str) and isinstance(parameter.type, click.Choice):
            parameter.type.convert(value, parameter, context)


@each_page
def test_links_lead_somewhere(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


def test_the_readme_lists_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {file for file, _ in links(ROOT / "README.md")}


@each_page
def test_commands_are_real(page):
    for whole, lines in ((True, example_lines(page)), (False, mentions(page))):
        for words in lines:
            if words and not words[0].startswith("-"):
                parse(words, whole=whole)


@pytest.mark.parametrize(
    "line", ["find a.mp4", "search a --tops 3", "spot a --method dtw", "add a"]
)
def test_a_wrong_command_would_be_noticed(line):
    with pytest.raises((click.UsageError, AssertionError)):
        parse(line.split(), whole=True)


@pytest.fixture
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("beside_examples")
@pytest.mark.parametrize("guide", GUIDES)
def test_a_worked_example_prints_what_the_guide_shows(guide):
    text = (ROOT / "docs" / f"{guide}.md").read_text(encoding="utf-8")
    for name, rows in SAMPLE_LIST.findall(text):
        Path(name).write_text(rows, encoding="utf-8")
    steps = WORKED.findall(text)
    assert steps
    for line, shown in steps:
        result = CliRunner().invoke(main, shlex.split(line))
        assert (result.exit_code, result.output) == (0, shown), line


@pytest.mark.usefixtures("beside_examples")
def test_the_commands_that_need_only_bundled_files_run():
    pages = [ROOT / name for name in ("README.md", "examples/README.md", "docs/looking-up.md")]
    lines = [words for page in pages for words in example_lines(page) if is_self_contained(words)]
    assert {"search", "show", "add"} <= {words[0] for words in lines}
    for words in lines:
        result = CliRunner().invoke(main, words)
        assert result.exit_code == 0, (words, result.output)


def is_self_contained(words):
    if any(word.startswith("examples/") for word in words):
        return True
    return words[:1] in (["show"], ["list"], ["info"]) and "-d" not in words
