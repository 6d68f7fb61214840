import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from checkpoints import tiny_checkpoint
from toy_corpus import corpus_of, toy_corpus, toy_words, write_glove

from askroute.classifiers import classifier_type
from askroute.errors import InputError, ModelError
from askroute.parts import Batch
from askroute.settings import Settings
from askroute.text.word_vectors import read_vectors
from askroute.training.lstm import LstmReader
from askroute.training.transformer import TransformerReader

STORED, VALIDATION, ASKED = toy_corpus(16), toy_corpus(2, seed=1), toy_corpus(4, seed=2)
NOTHING = STORED.take(np.arange(0))
NAMES = ["svm", "lstm-cnn", "glove-lstm", "transformer", "electra-glove-lstm"]
ODD_TEXTS = ["", "???", "giraffe", "refund " * 400, "환불 언제"]


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pretrained")
    electra = tiny_checkpoint(
        folder / "electra", "electra", texts=toy_words(), head="AutoModelForPreTraining"
    )
    vectors = write_glove(folder / "glove.txt", [*toy_words(), "unmet"])
    return {"checkpoint": electra, "vectors": vectors, "epochs": 10, "batch_size": 16}


def fit(name, options, corpus=STORED, validation=VALIDATION, **more):
    settings = Settings.from_options(classifier=name, **options | more)
    return classifier_type(name).fit(corpus, validation, settings)


@pytest.fixture(scope="module")
def saved(options, tmp_path_factory):
    """Each classifier, fitted, and a folder in which each is saved under its name."""
    folder = tmp_path_factory.mktemp("classifiers")
    fitted = {name: fit(name, options) for name in NAMES}
    for name, classifier in fitted.items():
        classifier.save(folder / name)
    return fitted, folder


@pytest.mark.parametrize("name", NAMES)
def test_it_learns(name, saved):
    assert (saved[0][name].probabilities(ASKED.questions).argmax(axis=1) == ASKED.categories).mean() >= 0.9


def test_the_ensemble_learns_in_bfloat16(options, monkeypatch):
    monkeypatch.setattr("askroute.training.loop._has_bfloat16", lambda device: True)
    probabilities = fit("electra-glove-lstm", options).probabilities(ASKED.questions)
    assert (probabilities.argmax(axis=1) == ASKED.categories).mean() >= 0.9


@pytest.mark.parametrize("name", NAMES)
def test_it_replies_alike_alone_and_after_loading(name, saved):
    texts = [*ASKED.questions.texts, *ODD_TEXTS]
    together = saved[0][name].probabilities(Batch(texts))
    loaded = classifier_type(name).load(saved[1] / name)
    alone = np.vstack([loaded.probabilities(Batch([text])) for text in texts])
    np.testing.assert_allclose(alone, together, atol=1e-5)
    np.testing.assert_allclose(together.sum(axis=1), 1, atol=1e-5)
    assert loaded.probabilities(Batch([])).shape == (0, 6)


def test_asking_needs_no_training_package(saved):
    script = f"""
import sys; from pathlib import Path
from askroute.classifiers import classifier_type; from askroute.parts import Batch
for name in {NAMES}:
    classifier = classifier_type(name).load(Path(sys.argv[1]) / name)
    print(classifier.probabilities(Batch(["my invoice bill card today"])).argmax())
print(sys.modules.keys() & {{"torch", "transformers", "gensim", "sklearn"}})
"""
    output = subprocess.check_output([sys.executable, "-c", script, saved[1]], encoding="utf-8")
    assert output.split() == ["1"] * len(NAMES) + ["set()"]


def test_the_ensemble_trains_both_of_its_readers_under_one_head(saved, options):
    ensemble = saved[0]["electra-glove-lstm"]
    assert len(ensemble.head.weights) == ensemble.encoder.dimension + ensemble.lstm.width
    start = read_vectors(str(options["vectors"]), ())
    moved = {
        word: not np.array_equal(
            ensemble.lstm.table[ensemble.lstm.vocabulary.index[word]], start.mean([[word]])[0]
        )
        for word in ("refund", "unmet")
    }
    assert moved == {"refund": True, "unmet": False}
    untrained = TransformerReader(str(options["checkpoint"]), ["refund"]).pretrained
    assert not np.allclose(ensemble.encoder.pooled(["refund"]), untrained.pooled(["refund"]), atol=0.1)


@pytest.mark.parametrize("convolve", [False, True])
def test_the_exported_lstm_computes_what_was_trained(convolve):
    documents = Batch([*ASKED.questions.texts, *ODD_TEXTS]).words
    reader = LstmReader(documents, 10, None, convolve=convolve).eval()
    expected = reader(np.arange(len(documents))).detach()
    np.testing.assert_allclose(reader.export().features(documents), expected, atol=1e-5)


@pytest.mark.parametrize("family", ["bert", "distilbert", "electra", "roberta"])
def test_the_exported_transformer_computes_what_was_trained(family, tmp_path):
    texts = ["where is my card", "hi", "refund for my order?"]
    reader = TransformerReader(str(tiny_checkpoint(tmp_path, family)), texts).eval()
    with torch.no_grad():
        reader.words.weight += torch.randn_like(reader.words.weight)
    np.testing.assert_allclose(reader.export().pooled(texts), reader(np.arange(3)).detach(), atol=0.08)


def test_a_seed_repeats_a_fit_and_leaves_the_caller_s_alone(options):
    state = torch.get_rng_state()
    one, again, other = (fit("lstm-cnn", options, epochs=1, seed=seed).head.weights for seed in (1, 1, 2))
    assert np.array_equal(one, again)
    assert not np.array_equal(one, other)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("name", ["svm", "glove-lstm"])
@pytest.mark.parametrize("kept", [[3], [1, 4]])
def test_categories_without_rows_get_no_probability(name, kept, options):
    corpus = STORED.take(np.flatnonzero(np.isin(STORED.categories, kept)))
    probabilities = fit(name, options, corpus, vectors="archive").probabilities(corpus.questions)
    assert (probabilities.argmax(axis=1) == corpus.categories).all()
    assert np.flatnonzero(probabilities.sum(axis=0)).tolist() == kept


@pytest.mark.parametrize("name", ["svm", "glove-lstm"])
def test_questions_without_words_can_be_fitted(name, options):
    corpus = corpus_of(["???", "!"], [("a",), ("b",)])
    classifier = fit(name, options, corpus, NOTHING, vectors="archive", epochs=1)
    assert classifier.probabilities(Batch(["hi"])).sum() == pytest.approx(1)


def test_a_tokenizer_for_another_language_is_refused(options):
    korean = corpus_of(["환불은 언제 되나요?", "배송 조회"], [("a",), ("b",)], "ko")
    with pytest.raises(ModelError, match="unknown tokens"):
        fit("transformer", options, korean, NOTHING)


@pytest.mark.parametrize(
    ("name", "language", "checkpoint", "wanted"),
    [
        ("transformer", "en", None, "google-bert/bert-base-uncased"),
        ("transformer", "ko", None, "skt/kobert-base-v1"),
        ("transformer", "ko", "KR-BERT-MEDIUM", "snunlp/KR-Medium"),
        ("electra-glove-lstm", "en", None, "google/electra-base-discriminator"),
    ],
)
def test_a_checkpoint_that_cannot_be_loaded_is_reported_and_not_swapped(
    name, language, checkpoint, wanted, monkeypatch
):
    def refuse(source):
        raise ModelError(source)

    monkeypatch.setattr("askroute.encoder.Encoder.from_checkpoint", refuse)
    with pytest.raises(ModelError, match=wanted):
        fit(name, {"checkpoint": checkpoint}, replace(STORED, language=language))


def test_a_missing_extra_gives_the_install_command(options, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModelError, match=r"pip install 'askroute\[train\]'"):
        fit("lstm-cnn", options)


def test_an_unknown_classifier_is_told_the_choices():
    with pytest.raises(InputError, match="svm, lstm-cnn"):
        classifier_type("bert")
