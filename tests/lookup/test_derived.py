from signdex.dictionary.derived import Derived
from tests.dictionaries import WORDS, small_dictionary


def remove_first(dictionary):
    dictionary.remove(signs=[dictionary.named(WORDS[0]).id])


def test_a_value_is_kept_until_the_dictionary_changes(tmp_path):
    dictionary = small_dictionary(tmp_path / "signs")
    derived = Derived(dictionary, dictionary.examples)
    first = derived.get()
    assert derived.get() is first
    remove_first(dictionary)
    assert derived.get().sign_count == first.sign_count - 1


def test_a_removal_while_it_is_built_starts_the_building_again(tmp_path):
    dictionary, snapshots = small_dictionary(tmp_path / "signs"), []

    def build():
        snapshots.append(dictionary.examples())
        if len(snapshots) == 1:
            remove_first(dictionary)
        return snapshots[-1].entries

    assert WORDS[0] not in [sign.gloss for sign in Derived(dictionary, build).get()]
    assert len(snapshots) == 2


def test_a_removal_while_it_is_used_starts_the_job_again(tmp_path):
    dictionary, counts = small_dictionary(tmp_path / "signs"), []

    def job(snapshot):
        counts.append(snapshot.sign_count)
        if len(counts) == 1:
            remove_first(dictionary)
        return len(snapshot.entries)

    assert Derived(dictionary, dictionary.examples).use(job) == counts[0] - 1
