"""Glossing a tier of one's own in a real browser: keys, lost connections, teaching, concordance."""

import json

import pytest
from playwright.sync_api import expect

from signdex.app.dictionaries import Dictionaries
from signdex.dictionary import Dictionary, Filing
from signdex.formats.pose import write_pose
from signdex.web.server import create_app
from tests.browsers import PHONE, assert_accessible, button, serving
from tests.dictionaries import labels
from tests.elan_files import save_eaf, tiers_in
from tests.synthetic import sentence, sign_segment

SIGNED = [0, 1, 2, 5, 0, 5]
"""The dictionary lacks sign 5."""


@pytest.fixture
def mine(tmp_path):
    dictionary = Dictionary.create(tmp_path / "mine")
    for index, name in enumerate([("your",), ("dead", "1"), ("dead", "2")]):
        dictionary.add_example(Filing(*name), sign_segment(index))
    return dictionary


@pytest.fixture
def site(mine, tmp_path):
    with serving(create_app(Dictionaries(mine.folder, home=tmp_path / "dictionaries"))) as url:
        yield url


@pytest.fixture
def stored(page, site, tmp_path):
    """Opens a passage whose tier has spans but no glosses, and gives the file that keeps it."""
    track, spans = sentence(SIGNED)
    write_pose(track, tmp_path / "talk.pose")
    empty = [(round(1000 * start), round(1000 * end), "") for start, end in spans]
    save_eaf(tmp_path / "talk.eaf", {"Notes": [(0, 900, "keep me")], "Gloss": empty})
    page.goto(f"{site}#passages")
    page.set_input_files("input[type=file]", [tmp_path / "talk.pose", tmp_path / "talk.eaf"])
    expect(page.get_by_label("Tier to work on")).to_have_value("Gloss")
    button(page, "Open").click()
    expect(page.get_by_text("6 signs, 0 confirmed · tier Gloss")).to_be_visible()
    return next(tmp_path.glob("passages/*/passage.json"))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def signs_in(page, stored):
    expect(page.locator(".passage")).to_have_attribute("aria-busy", "false")
    return json.loads(stored.read_bytes())["signs"]


def confirmed_in(page, stored):
    signs = signs_in(page, stored)
    return [one["confirmed"] and f"{one['gloss']}{one['variant']}" for one in signs]


def expect_at(page, number, count=6):
    expect(page.get_by_role("heading", name=f"Sign {number:,} of {count:,}")).to_be_visible()


def test_one_key_a_sign(page, stored):
    kept = json.loads(stored.read_bytes())
    kept["signs"][0]["gloss"] = None
    stored.write_text(json.dumps(kept))
    page.reload()
    expect(page.locator(".sign").first).to_have_text("your?")
    press(page, "Enter", "Enter", "1")
    expect_at(page, 3)
    button(page.locator(".inspector"), "dead 2").click()
    expect(page.locator(".card [aria-pressed=true]")).to_have_text(["dead 2"])
    press(page, "Enter")
    page.keyboard.type("new sign\ndead (1)\nstray")
    press(page, "Escape")
    page.get_by_role("heading", name="talk.pose").click()
    assert confirmed_in(page, stored) == ["your", "dead1", "dead2", "new sign", "dead1", False]
    assert signs_in(page, stored)[4]["variant"] == "1"
    assert_accessible(page)

    press(page, "Control+z", "Home", "-", ".")
    expect_at(page, 5)
    page.reload()
    expect_at(page, 5)
    press(page, "Space")
    expect(button(page, "Pause")).to_be_visible()
    before = signs_in(page, stored)
    assert confirmed_in(page, stored) == [False, "dead1", "dead2", "new sign", False, False]
    press(page, "/")
    left, right = signs_in(page, stored)[4:6]
    assert (left["start"], right["end"]) == (before[4]["start"], before[4]["end"])
    assert left["end"] == right["start"]
    assert right["candidates"]
    block = page.locator(".sign[aria-pressed=true] + .sign")
    block.click(position={"x": 4, "y": 25})  # where a handle would be, if it lay beside its sign
    expect_at(page, 6, 7)
    press(page, "+")
    assert signs_in(page, stored)[5]["end"] == before[5]["end"]
    button(page, "Delete sign").dblclick()
    assert len(signs_in(page, stored)) == 5
    press(page, *["Control+z"] * 3)
    assert signs_in(page, stored) == before

    button(page, "Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="a copy of talk.eaf").click()
    tiers = tiers_in(download.value.path().read_bytes())
    assert download.value.suggested_filename == "talk (edited).eaf"
    assert [text for *_, text in tiers["Gloss"]] == ["", "dead (1)", "dead (2)", "new sign", "", ""]
    assert tiers["Notes"] == [(0, 900, "keep me")]


def test_a_gloss_that_is_erased_is_rejected_until_it_is_confirmed_again(page, stored):
    press(page, "Enter", "1", "Home", "x", "Backspace", "Tab")
    first = signs_in(page, stored)[0]
    assert (first["gloss"], first["rejected"]) == (None, ["your"])
    page.locator(".sign").first.click()
    press(page, "1")
    first = signs_in(page, stored)[0]
    assert (first["gloss"], first["rejected"]) == ("your", [])


def test_a_long_gloss_is_shown_whole(page, stored):
    kept = json.loads(stored.read_bytes())
    kept["signs"][0]["candidates"][0]["gloss"] = "ZUSAMMENARBEIT-PERSON1A^"
    stored.write_text(json.dumps(kept))
    page.reload()
    page.locator(".sign").first.click()
    name = page.locator(".card .open").first
    expect(name).to_have_text("ZUSAMMENARBEIT-PERSON1A^")
    assert name.evaluate("(one) => one.scrollWidth <= one.clientWidth")


def test_edits_outlast_a_lost_connection_and_another_tab(page, stored):
    other = page.context.new_page()
    other.goto(page.url)
    press(page, "Enter")
    page.route("**/api/**", lambda route: route.abort())
    page.keyboard.type("one\ntwo\nthree\n")
    press(page, "Control+z")
    expect(page.get_by_text("4 changes are not saved yet")).to_be_visible()
    page.unroute("**/api/**")
    assert confirmed_in(page, stored)[:3] == ["one", "two", False]

    first = signs_in(page, stored)[0]
    other.locator(".sign").first.click()
    with other.expect_response("**/signs"):
        other.get_by_role("slider", name="End of the sign").press("ArrowLeft")
    expect(other.locator(".sign").first).to_have_text("one")
    nudged = signs_in(other, stored)[0]
    assert (nudged["gloss"], nudged["end"] < first["end"]) == ("one", True)

    page.locator(".sign").first.click()
    with page.expect_response("**/signs"):
        page.keyboard.type("mine\n")
    other.locator(".sign").first.click()
    other.keyboard.type("theirs\n")
    expect(
        other.get_by_text("Another tab has changed this sign, which is now “mine”")
    ).to_be_visible()
    expect(other.locator(".sign").first).to_have_text("mine")


def test_teaching_and_then_the_concordance(page, stored, mine):
    page.locator(".sign").nth(3).click()
    page.keyboard.type("five\n")
    button(page, "Teach").click()
    expect(page.get_by_text("1 new private example. 5 unconfirmed signs")).to_be_visible()
    assert labels(mine)["five"] == 1
    press(page, "End")
    expect(page.locator(".inspector .gloss").first).to_have_text("five")

    page.get_by_role("link", name="All passages").click()
    page.get_by_role("link", name="Concordance").click()
    page.get_by_role("link", name="your").click()
    tokens = page.locator(".token")
    expect(tokens.first).to_be_focused()
    expect(tokens.nth(1).locator("canvas")).to_be_visible()
    press(page, "Delete", "Control+z", "Enter", "Delete")
    expect(page.get_by_text("1 accepted, 1 rejected")).to_be_visible()
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    assert_accessible(page)
    tokens.nth(1).get_by_role("link").click()
    expect(page.locator(".sign[aria-pressed=true]")).not_to_contain_text("your")
    signs = signs_in(page, stored)
    verdicts = sorted((one["confirmed"], one["rejected"]) for one in (signs[0], signs[4]))
    assert verdicts == [(False, ["your"]), (True, [])]


def test_an_hour_draws_only_what_is_in_view(page, stored):
    kept = json.loads(stored.read_bytes())
    kept["whole"][1], starts = 3600, range(0, 3_600_000, 720)
    spans = ({"id": str(ms), "start": ms / 1000, "end": (ms + 500) / 1000} for ms in starts)
    kept["signs"] = [kept["signs"][0] | span for span in spans]
    stored.write_text(json.dumps(kept))
    page.reload()
    page.locator(".sign").first.press("End")
    expect_at(page, 5000, 5000)
    expect(page.locator(".sign[aria-pressed=true]")).to_be_in_viewport()
    page.locator(".reel").evaluate("(reel) => (reel.scrollLeft = reel.scrollWidth / 2)")
    expect(page.locator(".backdrop").get_by_text("30:01.00")).to_be_in_viewport()
    assert 5 < page.locator(".sign").count() < 100
    assert page.locator(".reel *").count() < 300
