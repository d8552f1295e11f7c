from functools import partial

import pytest

import signdex


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def add(store):
    return partial(signdex.add, dictionary=store, jobs=1)
