import zipfile

import huggingface_hub
import numpy as np
import pytest
from toy_corpus import toy_corpus, write_glove

from askroute.errors import InputError, ModelError
from askroute.text import word_vectors
from askroute.text.glove import cooccurrences, fit_glove, glove_vectors
from askroute.text.vocabulary import Vocabulary
from askroute.text.word2vec import fit_word2vec
from askroute.text.word_vectors import read_vectors, vectors_source


@pytest.mark.parametrize("header", ["", "4 2\n"])
def test_a_text_file_is_read_in_lower_case(header, tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text(header + "The 1 2 \nthe 9 9\n. . . 7 7\n환불 3 -4e0\n", encoding="utf-8")
    table = read_vectors(str(path), ())
    assert table.vocabulary.words == ["the", "환불"]
    assert table.mean([["the", "환불", "other"], []]).tolist() == [[2, -1], [0, 0]]


def test_rare_words_are_kept_only_if_wanted(tmp_path, monkeypatch):
    monkeypatch.setattr(word_vectors, "_COMMON_WORDS", 2)
    assert read_vectors(str(write_glove(tmp_path / "v.txt", "abcde")), {"d"}).vocabulary.words == list("abd")


def test_the_default_is_the_widest_table_in_stanford_s_zip(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "glove.6B.zip", "w") as bundle:
        for width in 5, 30, 10:
            bundle.write(write_glove(tmp_path / "v.txt", ["card"], width), f"glove.6B.{width}d.txt")
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda name, file: None)
    hub = {("stanfordnlp/glove", "glove.6B.zip"): tmp_path / "glove.6B.zip"}
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda name, file: hub[name, file])
    assert read_vectors(vectors_source(None, "en"), ()).vectors.shape == (1, 30)
    assert vectors_source(None, "ko") == "archive"


def test_a_failed_download_is_reported(monkeypatch):
    def refuse(name, file):
        raise huggingface_hub.errors.LocalEntryNotFoundError("offline")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(ModelError, match=r"v\.zip could not be downloaded from owner/name.*'archive'"):
        read_vectors("owner/name/v.zip", ())


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("v.txt", b"a 1 2\nb 1\n", "line 2 is not a word followed by 2 numbers"),
        ("v.txt", b"How do I pay?\n", "line 1"),
        ("v.txt", b"a 1 nan\n", "not finite"),
        ("v.txt", b"", "holds none"),
        ("v.bin", b"\xff\xfe\x00", "cannot be read as word vectors"),
        ("v.zip", b"a 1 2\n", "not a zip file"),
    ],
)
def test_a_bad_file_is_named(name, content, problem, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=problem):
        read_vectors(str(tmp_path / name), ())


def test_a_mistyped_path_is_not_taken_for_a_hub_name(tmp_path):
    for source in "glove.txt", str(tmp_path / "data" / "glove.txt"):
        with pytest.raises(InputError, match="is not a file"):
            read_vectors(source, ())


def test_vectors_for_another_language_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"knows only 0%.*--vectors archive"):
        glove_vectors(str(write_glove(tmp_path / "v.txt", ["card"])), [["환불", "언제"]], 0)


def test_cooccurrence_falls_with_distance_and_stops_at_a_document_s_end():
    counts = cooccurrences(Vocabulary("abcd"), [list("abc"), list("d"), list("ab")]).toarray()
    assert counts.tolist() == [[0, 2, 0.5, 0], [2, 0, 1, 0], [0.5, 1, 0, 0], [0, 0, 0, 0]]


def test_fitted_glove_puts_words_of_one_subject_together():
    table = fit_glove(toy_corpus(40).questions.words, seed=0)
    refund, repay, late = (
        vector / np.linalg.norm(vector) for vector in table.mean([["refund"], ["repay"], ["late"]])
    )
    assert refund @ repay > refund @ late + 0.3


def test_word2vec_drops_rare_words_unless_most_are_rare():
    assert fit_word2vec([["card", "lost"]] * 5 + [["rare"]], 0).vectors.shape == (2, 100)
    assert len(fit_word2vec([["card", "lost"], ["rare"]], 0).vocabulary) == 3
