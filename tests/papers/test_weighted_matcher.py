import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity, euclidean_distances
from toy_corpus import corpus_of, everywhere, toy_corpus, toy_words, write_glove

from askroute.errors import InputError
from askroute.matchers import matcher_type
from askroute.matchers.weighted import WeightedMatcher, parse_weights
from askroute.parts import Batch, Search
from askroute.settings import Settings

STORED, ASKED = toy_corpus(25), toy_corpus(4, seed=1)
LEARNED = ["tfidf", "word2vec", "doc2vec", "glove"]


def fit(corpus, matcher="tfidf", **options):
    return matcher_type(matcher).fit(corpus, Settings(matcher=matcher, **{"vectors": "archive"} | options))


def scores_by_answer(matcher, question, corpus, **search):
    found = matcher.match(Batch([question]), Search(len(corpus), **{"answers": corpus.answers} | search))
    return dict(zip(found.answers[0].tolist(), found.scores[0].tolist(), strict=True))


@pytest.mark.parametrize("distance", ["cosine", "euclidean"])
@pytest.mark.parametrize("name", [*LEARNED, "sentence", "tfidf+word2vec"])
def test_it_learns_and_matches_alike_alone_and_after_loading(name, distance, tmp_path):
    stored = STORED.take(np.arange(0, len(STORED), 5)) if name == "sentence" else STORED
    matcher = fit(stored, name, distance=distance)
    found = matcher.match(ASKED.questions, everywhere(stored))
    assert (found.answers[:, 0] == ASKED.answers).mean() >= 0.7  # chance is 1/6
    assert ((found.scores >= 0) & (found.scores <= 1)).all()

    matcher.save(tmp_path / "matcher")
    loaded = WeightedMatcher.load(tmp_path / "matcher")
    for row, text in enumerate(ASKED.questions.texts):
        alone = loaded.match(Batch([text]), everywhere(stored))
        assert alone.answers[0].tolist() == found.answers[row].tolist()
        assert alone.scores[0] == pytest.approx(found.scores[row], abs=1e-5)


def test_another_process_fits_the_same_matcher_and_asks_it_without_gensim(tmp_path, pytestconfig):
    name = "+".join(LEARNED)
    matcher = fit(STORED, name)
    matcher.save(tmp_path)
    script = f"""
import sys; from pathlib import Path; from toy_corpus import *
from askroute.matchers.weighted import WeightedMatcher; from askroute.settings import Settings
def show(matcher):
    print(matcher.match(toy_corpus(4, 1).questions, everywhere(toy_corpus(25))).scores.tolist())
show(WeightedMatcher.load(Path(sys.argv[1])))
assert not sys.modules.keys() & {{"gensim", "torch", "sklearn"}}
show(WeightedMatcher.fit(toy_corpus(25), Settings(matcher="{name}", vectors="archive")))
"""
    command = [sys.executable, "-c", script, str(tmp_path)]
    output = subprocess.check_output(command, cwd=pytestconfig.rootpath / "tests", encoding="utf-8")
    assert (
        output.splitlines() == [str(matcher.match(ASKED.questions, everywhere(STORED)).scores.tolist())] * 2
    )


@pytest.mark.parametrize("distance", ["cosine", "euclidean"])
def test_tfidf_agrees_with_scikit_learn(distance):
    texts = ["lost card card", "card declined abroad", "parcel lost abroad", "x parcel"]
    corpus, question = corpus_of(texts, [()] * 4), "lost lost card x unheard"
    vectorizer = TfidfVectorizer(analyzer=str.split).fit(texts)
    pair = vectorizer.transform([question]), vectorizer.transform(texts)
    expected = cosine_similarity(*pair) if distance == "cosine" else 1 / (1 + euclidean_distances(*pair))
    found = scores_by_answer(fit(corpus, distance=distance), question, corpus)
    assert found == pytest.approx(dict(enumerate(expected[0])), abs=1e-6)


def test_a_sum_weighs_its_terms(tmp_path):
    corpus = corpus_of(["refund bank today", "late box today"], [(), ()])
    vectors = str(write_glove(tmp_path / "vectors.txt", toy_words()))
    tfidf, glove, both = (
        scores_by_answer(fit(corpus, name, vectors=vectors), "refund today", corpus)[0]
        for name in ("tfidf", "glove", "3*tfidf + glove")
    )
    assert both == pytest.approx(0.75 * tfidf + 0.25 * glove)
    assert parse_weights("tfidf+word2vec") == {"tfidf": 0.5, "word2vec": 0.5}


@pytest.mark.parametrize("name", ["bm25", "", "tfidf+", "0*tfidf", "-1*tfidf", "kernel+tfidf", "tfidf*2"])
def test_an_unknown_matcher_is_told_the_choices(name):
    with pytest.raises(InputError, match="kernel, or from tfidf, word2vec, doc2vec, glove, sentence"):
        matcher_type(name)


ROUTED = corpus_of(
    ["card lost", "card fee", "card limit", "parcel card", "parcel late", "card anything"],
    [("bank", "a"), ("bank", "b"), ("bank", "b"), ("shop", "c"), ("shop", "c"), ()],
)
IN_BANK = np.array([0, 1, 2, -1, -1, -1])


def test_hard_routing_uses_a_model_of_the_category_alone(tmp_path):
    fit(ROUTED, routing="hard").save(tmp_path)
    bank = ROUTED.take(np.arange(3))
    routed = scores_by_answer(
        WeightedMatcher.load(tmp_path), "card fee", ROUTED, answers=IN_BANK, route=("bank",)
    )
    assert routed == scores_by_answer(fit(bank), "card fee", bank) | {-1: 0}
    assert routed != scores_by_answer(fit(ROUTED), "card fee", ROUTED, answers=IN_BANK)


@pytest.mark.parametrize("route", [None, ("new",), ("bank",)])
def test_rows_outside_the_route_s_model_are_searched_with_the_whole_archive_s(route):
    answers = np.array([0, 1, 2, -1, -1, 5])
    routed = scores_by_answer(fit(ROUTED, routing="hard"), "anything", ROUTED, answers=answers, route=route)
    assert routed == scores_by_answer(fit(ROUTED), "anything", ROUTED, answers=answers)
    assert routed[5] > 0.5


@pytest.mark.parametrize("route", [None, ("bank",)])
def test_an_added_row_is_found_by_words_new_to_the_archive(route):
    matcher = fit(ROUTED, "tfidf+word2vec", routing="hard")
    extended = matcher.extended(corpus_of(["gift wrap", "mortgage rates"], [("gifts",), ("bank", "z")]))
    found = extended.match(Batch(["mortgage"]), Search(1, np.append(IN_BANK, [-1, 9]), route=route))
    assert (found.answers.item(), found.rows.item()) == (9, 7)
    assert len(matcher) == len(ROUTED)


def test_held_out_questions_do_not_match_themselves_in_any_part_of_a_batch(monkeypatch):
    monkeypatch.setattr("askroute.matchers.weighted._CELLS_AT_ONCE", 7 * len(STORED))
    rows = np.arange(len(STORED))
    found = fit(STORED).match(STORED.questions, replace(everywhere(STORED), held_out=rows))
    assert (found.rows != rows[:, None]).all()
    assert (found.answers[:, 0] == STORED.answers).all()


@pytest.mark.parametrize("distance", ["cosine", "euclidean"])
@pytest.mark.parametrize("stored", [["???"], ["card"], ["card lost", "???"]])
def test_texts_without_known_words_resemble_nothing(stored, distance, tmp_path):
    corpus = corpus_of(stored, [()] * len(stored))
    fit(corpus, "+".join(LEARNED), distance=distance).save(tmp_path)
    found = WeightedMatcher.load(tmp_path).match(Batch(["", "giraffe"]), everywhere(corpus, top=1))
    assert found.scores.tolist() == [[0], [0]]


def test_korean_is_matched_by_morphemes_and_keeps_its_negation():
    corpus = corpus_of(["결제가 돼요", "결제가 안 돼요", "환불은 언제 되나요?"], [()] * 3, "ko")
    found = fit(corpus).match(Batch(["환불", "결제 안 됩니다"]), everywhere(corpus))
    assert found.answers[:, 0].tolist() == [2, 1]


def test_a_user_s_stop_words_replace_the_built_in_ones(tmp_path):
    corpus = corpus_of(["the fee", "card limit"], [(), ()])
    (tmp_path / "stop.txt").write_text("Card\n", encoding="utf-8")
    usual, own = (
        scores_by_answer(fit(corpus, stop_words=path), "the card", corpus)
        for path in (None, str(tmp_path / "stop.txt"))
    )
    assert usual[0] == own[1] == 0
    assert min(usual[1], own[0]) > 0.5
    with pytest.raises(InputError, match=r"--stop-words .*missing\.txt"):
        fit(corpus, stop_words=str(tmp_path / "missing.txt"))
