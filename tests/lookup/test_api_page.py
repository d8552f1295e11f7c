import re
import shutil
from pathlib import Path

from signdex import Dictionary

ROOT = Path(__file__).parents[2]


def test_the_examples_of_the_api_page_run(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    (shown,) = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    assert capsys.readouterr().out.startswith(shown)
    assert [sign.label for sign in Dictionary.open("mine").signs()] == ["book (A)", "help", "water"]


def test_the_names_that_the_tracking_example_imports_exist():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```py\n(.*?)```", page, re.DOTALL)  # it needs videos to run
    names = {}
    exec("\n".join(re.findall(r"^from .*", example, re.MULTILINE)), names)
    assert "track_video" in names
