import numpy as np
import pytest
from checkpoints import tiny_checkpoint
from toy_corpus import toy_corpus, toy_words

from askroute.encoder import Encoder
from askroute.settings import Settings
from askroute.training import finetune
from askroute.training.finetune import tune_encoder

STORED, ASKED = toy_corpus(16), toy_corpus(4, seed=1)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return str(tiny_checkpoint(tmp_path_factory.mktemp("encoder"), texts=toy_words()))


def separation(encoder):
    """How much closer new questions are to stored ones of their own answer than to the others."""
    cosines = encoder.encode(ASKED.questions.texts) @ encoder.encode(STORED.questions.texts).T
    alike = ASKED.answers[:, None] == STORED.answers
    return cosines[alike].mean() - cosines[~alike].mean()


@pytest.mark.parametrize("bfloat16", [False, True])
def test_questions_of_one_answer_come_together(bfloat16, checkpoint, monkeypatch):
    monkeypatch.setattr("askroute.training.loop._has_bfloat16", lambda device: bfloat16)
    tuned = tune_encoder(STORED, Settings(batch_size=8), checkpoint, STORED.answers)
    assert separation(tuned) > separation(Encoder.from_checkpoint(checkpoint)) + 0.2


def test_unlabelled_rows_teach_nothing(checkpoint):
    rows = np.arange(0, len(STORED), 2)
    labels = np.where(np.isin(np.arange(len(STORED)), rows), STORED.answers, -1)
    settings, half = Settings(epochs=1), STORED.take(rows)
    with_them = tune_encoder(STORED, settings, checkpoint, labels)
    assert with_them.fingerprint == tune_encoder(half, settings, checkpoint, half.answers).fingerprint


def test_work_is_bounded_unless_epochs_are_given(checkpoint, monkeypatch):
    planned = []
    monkeypatch.setattr(finetune, "train", lambda network, loss, lengths, plan: planned.append(plan.epochs))
    monkeypatch.setattr(finetune, "_WORK", 1e6)
    for epochs in None, 3:
        tune_encoder(STORED, Settings(epochs=epochs), checkpoint, STORED.answers)
    assert 0 < planned[0] < 1
    assert planned[1] == 3
