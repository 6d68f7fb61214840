from collections import Counter
from random import Random

import numpy as np
import pytest
from toy_corpus import corpus_of, toy_corpus

from askroute.augment import augmented, check, with_category_words
from askroute.augment.rewriting import Rewriter, nearest_words, split_at_words
from askroute.augment.synonyms import read_synonyms
from askroute.classifiers.svm import SvmClassifier
from askroute.errors import InputError
from askroute.parts import Batch
from askroute.settings import Settings
from askroute.text.vocabulary import Vocabulary
from askroute.text.word_vectors import WordVectors

SMALL = corpus_of(
    ["Where is my parcel?", "Is the box late?", "I want a refund"], [("ship",), ("ship",), ("pay",)]
)


@pytest.fixture
def synonyms(tmp_path):
    path = tmp_path / "synonyms.txt"
    path.write_text("# ours\nparcel, package\nrefund\treimbursement\nis, be\n", encoding="utf-8")
    return str(path)


@pytest.mark.parametrize("name", ["eda", "eda-all", "wda"])
@pytest.mark.parametrize(("wanted", "size"), [(None, 100), (7, 7)])
def test_categories_are_topped_up_after_the_original_rows(name, wanted, size, synonyms):
    settings = Settings(augment=(name,), augment_to=wanted, synonyms=synonyms)
    more = augmented(SMALL, settings)
    assert more.questions.texts[:3] == SMALL.questions.texts
    assert np.bincount(more.categories).tolist() == [size, size]
    assert (SMALL.categories[more.answers] == more.categories).all()
    assert len(set(more.questions.texts)) > 3
    assert augmented(SMALL, settings).questions.texts == more.questions.texts


def test_the_default_size_is_the_largest_category_s_and_nothing_is_dropped(synonyms):
    corpus = corpus_of(["parcel"] * 120 + ["refund"], [("a",)] * 120 + [("b",)])
    for wanted, sizes in (None, [120, 120]), (5, [120, 5]):
        more = augmented(corpus, Settings(augment=("eda",), augment_to=wanted, synonyms=synonyms))
        assert np.bincount(more.categories).tolist() == sizes


@pytest.mark.parametrize("name", ["eda", "eda-all"])
def test_a_classifier_learns_the_synonyms(name, synonyms):
    settings = Settings(augment=(name,), synonyms=synonyms)
    before, after = (
        SvmClassifier.fit(corpus, SMALL, settings)
        .probabilities(Batch(["reimbursement", "package"]))
        .argmax(axis=1)
        for corpus in (SMALL, augmented(SMALL, settings))
    )
    assert before[0] == before[1]
    assert after.tolist() == [0, 1]


def test_eda_replaces_words_in_place_but_not_stop_words(synonyms):
    texts = augmented(SMALL, Settings(augment=("eda",), synonyms=synonyms)).questions.texts
    assert set(texts[3:]) == {"Where is my package?", "Is the box late?", "I want a reimbursement"}


def test_a_korean_particle_stays_joined():
    assert Rewriter({"배송": ["배달"]}).rewrite("배송은 언제 되나요?", Random(0)) == "배달은 언제 되나요?"


@pytest.mark.parametrize("text", ["İstanbul isn't  far, is it?", "앱이 안 돼요 (iOS)", "???", ""])
def test_pieces_join_up_to_the_text(text):
    assert "".join(split_at_words(text)) == text


def test_each_operation_changes_a_tenth_of_the_words():
    words = [f"w{number}" for number in range(20)]
    chance = Random(0)

    def rewrite(operation):
        return (
            Rewriter({word: ["new"] for word in words}, (operation,)).rewrite(" ".join(words), chance).split()
        )

    replaced, inserted, swapped = rewrite("replace"), rewrite("insert"), rewrite("swap")
    assert (len(replaced), replaced.count("new")) == (20, 2)
    assert Counter(inserted) == Counter([*words, "new", "new"])
    assert swapped != words and sorted(swapped) == sorted(words)
    assert np.mean([len(rewrite("delete")) for _ in range(200)]) == pytest.approx(18, abs=0.4)


def test_wda_takes_the_nearest_other_word():
    table = WordVectors(Vocabulary("abc"), np.array([[1, 0], [9, 1], [0, 1]], np.float32))
    assert nearest_words(table, {"a", "c", "z"}) == {"a": ["b"], "c": ["b"]}


def test_wda_changes_one_word_of_a_short_question():
    corpus = toy_corpus(1)
    more = augmented(corpus, Settings(augment=("wda",), augment_to=3))
    for text, source in zip(more.questions.texts[6:], more.answers[6:], strict=True):
        assert sum(map(str.__ne__, text.split(), corpus.questions.texts[source].split())) == 1


def test_english_wordnet_is_found_through_its_variable(tmp_path, monkeypatch):
    lines = {
        "noun": "  1 Notice\n00000011 06 n 02 parcel 0 postal_packet 1 001 @ 00000022 n 0000 | a box\n",
        "adj": "00000033 00 s 02 Late 0 overdue(p) 0 000 | not on time\n",
    }
    for part in "noun", "verb", "adj", "adv":
        (tmp_path / f"data.{part}").write_text(lines.get(part, ""), encoding="utf-8")
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    assert read_synonyms(None, "en", {"parcel", "late", "box"}) == {
        "parcel": ["postal packet"],
        "late": ["overdue"],
    }


def test_an_open_multilingual_wordnet_file_is_read(tmp_path):
    rows = ["# Name\tkor\turl\tlicence", "00000001-n\tkor:lemma\t배송", "00000001-n\tkor:def\t0\t뜻"]
    rows += ["00000001-n\tkor:lemma\t배달", "00000001-v\tkor:lemma\t환불"]
    (tmp_path / "kor.tab").write_text("\n".join(rows), encoding="utf-8")
    assert read_synonyms(str(tmp_path / "kor.tab"), "ko", {"배송", "환불"}) == {"배송": ["배달"]}


def test_missing_synonyms_are_an_error_and_not_a_silent_copy(tmp_path, monkeypatch, synonyms):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path / "none"))
    for source, language, problem in [
        (None, "en", "wordnet-base"),
        (None, "ko", "Open Multilingual Wordnet"),
        (synonyms, "en", "no synonym for any word"),
        (str(tmp_path), "en", r"data\.noun cannot be read"),
    ]:
        with pytest.raises(InputError, match=problem):
            read_synonyms(source, language, {"giraffe"})


def test_meta_adds_the_second_and_third_levels_only():
    assert with_category_words("what now?", ("study", "CSAT", "mock_test", "x")) == "CSAT mock test what now?"
    assert with_category_words("what now?", ("study",)) == "what now?"
    assert augmented(SMALL, Settings(augment=("meta",))) is SMALL


def test_bad_options_are_refused_at_once():
    with pytest.raises(InputError, match="eda, eda-all, wda, meta"):
        check(Settings(augment=("eda", "translate")))
    with pytest.raises(InputError, match="smaller --augment-to"):
        augmented(SMALL, Settings(augment=("wda",), augment_to=10**9))
