import shutil

import numpy as np
import pytest

import signdex
from signdex import Dictionary, Filing, InputError, Searcher, SigndexError, Track
from signdex.dictionary.snapshot import OutdatedError
from signdex.matching.learned import shipped_encoder
from signdex.matching.learned.encoder import SHIPPED
from signdex.matching.methods import METHODS, OWN_ENCODER
from tests.dictionaries import WORDS, save_sign, segment, small_dictionary
from tests.synthetic import sentence


@pytest.fixture
def dictionary(tmp_path):
    return small_dictionary(tmp_path / "store", signs=6, name="Test", language="none")


@pytest.mark.parametrize("method", METHODS)
def test_another_signer_finds_the_sign(dictionary, tmp_path, method):
    query = save_sign(tmp_path / "query.pose", 4, signer=1)
    result = signdex.search(query, dictionary.folder, top=3, method=method)
    assert [match.gloss for match in result.matches][:1] == [WORDS[4]]
    assert (result.query, result.dictionary.name) == (str(query), "Test")
    assert [match.sign.id for match in result.matches] == result.sign_ids[:3].tolist()
    assert len(result.scores) == 6
    assert (np.diff(result.scores) <= 0).all()


def test_what_the_user_marks_is_obeyed(dictionary):
    track, spans = sentence([0, 3, 1])
    start, end = spans[1]
    result = signdex.search(track, dictionary, start=start, end=end, hands=1, dominant="right")
    assert (result.matches[0].gloss, result.segment.span) == ("friend", spans[1])
    assert result.segment.hands_given


@pytest.mark.parametrize(
    "wrong",
    [{"top": 0}, {"method": "x"}, {"start": 2, "end": 1}, {"start": np.nan}, {"hands": 3}],
)
def test_senseless_options_are_refused(dictionary, wrong):
    with pytest.raises(SigndexError):
        signdex.search(segment(0).track, dictionary, **wrong)


def test_nothing_is_ranked_without_hands_or_signs(dictionary, tmp_path):
    with pytest.raises(InputError, match="hand"):
        signdex.search(Track.build(np.arange(9) / 30, nose=(1, 1), face_size=9), dictionary)
    with pytest.raises(SigndexError, match="is empty"):
        signdex.search(segment(0).track, Dictionary.create(tmp_path / "empty"))


def test_a_searcher_keeps_its_matcher_until_something_changes(dictionary):
    searcher = Searcher(dictionary.folder)
    assert searcher.prepare() is searcher.prepare()
    dictionary.add_example(Filing("moon"), segment(9))
    assert searcher.rank(segment(9)).matches[0].gloss == "moon"
    dictionary.remove(signs=[dictionary.named("moon").id])
    assert "moon" not in [match.gloss for match in searcher.rank(segment(9)).matches]


def test_a_matcher_never_gets_fewer_examples_than_it_began_with(dictionary):
    examples = dictionary.examples()
    dictionary.remove(examples=[2])
    with pytest.raises(OutdatedError):
        examples.described("hands", lambda example: np.array([example.hands]))


def test_a_dictionarys_own_encoder_is_used(dictionary):
    searcher = Searcher(dictionary)
    assert searcher.prepare().matcher.encoder is shipped_encoder()
    shutil.copy(SHIPPED, dictionary.folder / OWN_ENCODER)
    assert searcher.prepare().matcher.encoder is not shipped_encoder()
    (dictionary.folder / OWN_ENCODER).write_bytes(SHIPPED.read_bytes()[:999])
    with pytest.raises(SigndexError, match=r"encoder\.npz: this encoder cannot be read"):
        Searcher(dictionary).prepare()


def test_every_public_name_resolves():
    for name in signdex.__all__:
        assert getattr(signdex, name).__name__ == name
