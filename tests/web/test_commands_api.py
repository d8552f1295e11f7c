"""`search` and `spot` take the command's options, and answer as it does."""

import json
from dataclasses import replace

import httpx
import pytest
from click.testing import CliRunner

from signdex.app.dictionaries import Dictionaries
from signdex.cli import main
from signdex.formats.pose import write_pose
from signdex.web.server import create_app
from tests.browsers import serving
from tests.dictionaries import save_sign, small_dictionary
from tests.synthetic import save_hand_path, sentence
from tests.web.sites import public_app, published, visiting

NAMED = "dictionaries/named"
ONLY_FOR_FILES = {"queries", "dictionary", "picture", "force", "jobs", "as_json", "path", "format",
                  "into", "plot", "no_cache", "cluster", "hand_tiers", "vocabulary", "timeseries",
                  "spans", "tiers"}  # fmt: skip
SET_ON_THE_QUERY = {"like_start", "like_end"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    small_dictionary(folder / "signs", signs=3)
    save_sign(folder / "search.pose", 1)
    write_pose(sentence([0, 1, 2])[0], folder / "spot.pose")
    return folder


@pytest.fixture(scope="module")
def api(folder):
    app = create_app(Dictionaries(folder / "signs", home=folder / "home"))
    with serving(app) as url, httpx.Client(base_url=f"{url}api/", timeout=60) as client:
        yield client


def send(api, command, file, **options):
    params = {"name": file.name} | options
    return api.post(f"{NAMED}/{command}", params=params, content=file.read_bytes())


@pytest.mark.parametrize("command", ["search", "spot"])
def test_every_option_is_offered_with_the_same_choices(api, command):
    route = api.get("openapi.json").json()["paths"][f"/api/dictionaries/{{dictionary}}/{command}"]
    offered = {one["name"]: one["schema"] for one in route["post"]["parameters"]}
    options = {option.name: option for option in main.get_command(None, command).params}
    assert options.keys() - ONLY_FOR_FILES - SET_ON_THE_QUERY <= offered.keys()
    for name in ("method", "tracker"):
        assert set(offered[name]["enum"]) == set(options[name].type.choices)
        assert offered[name]["default"] == options[name].default


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("search", {}),
        ("search", {"top": 2, "start": 0.5, "end": 1.2, "hands": 1, "dominant": "right"}),
        ("search", {"method": "dtw", "person": "left"}),
        ("spot", {}),
        ("spot", {"method": "boundaries", "fineness": 2}),
        ("spot", {"top": 1, "start": 1.5, "end": 4, "person": "all"}),
        ("spot", {"sign": "water", "min_score": 0.2}),
    ],
)
def test_the_answer_is_the_commands(api, folder, command, options):
    file = folder / f"{command}.pose"
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    ran = CliRunner().invoke(main, [command, str(file), f"-d{folder / 'signs'}", "--json", *flags])
    printed = json.loads(ran.stdout) | {"query": file.name}
    assert send(api, command, file, **options).json() == printed


def test_a_query_can_be_the_sign_to_look_for(api, folder):
    like = api.post("queries?name=a.pose", content=(folder / "search.pose").read_bytes()).json()
    (found,) = send(api, "spot", folder / "spot.pose", like=like["id"]).json()["signs"]
    assert found["start"] == send(api, "spot", folder / "spot.pose").json()["signs"][1]["start"]


def test_spotting_has_the_limit_of_a_passage(api, tmp_path):
    track = sentence([0, 1, 2])[0]

    def lasting(minutes):
        late = replace(track, times=track.times + (track.times > 4.9) * 60 * minutes)
        return send(api, "spot", save_hand_path(late, tmp_path / "talk.csv")).json()

    assert lasting(3)["signs"]
    assert "10 minutes. Cut it into parts, or use `signdex spot`" in lasting(11)["error"]


def test_a_visitor_hears_what_is_wrong_with_their_options(folder, tmp_path):
    with visiting(public_app(published(tmp_path / "signs"))) as api:
        for command, options, status, cause in [
            ("search", {"start": 2, "end": 1}, 400, "after the start"),
            ("search", {"method": "other"}, 422, "method"),
            ("spot", {"start": -1}, 400, "seconds"),
            ("spot", {"sign": "secret twin"}, 400, "secret twin"),
            ("spot", {"method": "crf"}, 401, "token"),
        ]:
            answer = send(api, command, folder / f"{command}.pose", **options)
            assert (answer.status_code, cause in answer.json()["error"]) == (status, True)
