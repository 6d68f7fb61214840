import json
import multiprocessing
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context

import numpy as np
import pytest
from checkpoints import TEXTS, tiny_checkpoint

from askroute import progress
from askroute.encoder import Encoder, bulk_runner
from askroute.encoder.runtime import usable_cores
from askroute.errors import InputError, ModelError

MANY = [" ".join(TEXTS[: 1 + index % 5]) + f" {index}" for index in range(600)]


def test_results_do_not_depend_on_the_batch(tiny_encoder, monkeypatch):
    monkeypatch.setattr("askroute.encoder.encoder.TEXTS_AT_ONCE", 250)
    vectors, summaries = tiny_encoder.encode_layers(MANY)
    alone = [tiny_encoder.encode_layers([text]) for text in MANY]
    assert np.array_equal(vectors, np.vstack([vector for vector, _ in alone]))
    assert np.array_equal(summaries, np.vstack([summary for _, summary in alone]))
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)


def test_no_texts_and_a_lone_string(tiny_encoder):
    assert tiny_encoder.encode([]).shape == (0, 32)
    assert tiny_encoder.encode_layers([])[1].shape == (0, 5 * 32)
    with pytest.raises(InputError, match="list of texts"):
        tiny_encoder.encode("where is my card")


def test_a_long_text_keeps_its_head_and_tail(checkpoint):
    (checkpoint / "sentence_bert_config.json").write_text('{"max_seq_length": 8}', encoding="utf-8")
    texts = ["where is my " + "order " * 500 + "reset my password", "where is my reset my password"]
    long, cut = Encoder.from_checkpoint(checkpoint).encode(texts)
    assert np.array_equal(long, cut)


def test_a_saved_encoder_stands_alone(checkpoint, tmp_path):
    encoder = Encoder.from_checkpoint(checkpoint, name="tuned")
    shutil.rmtree(checkpoint)
    encoder.save(tmp_path / "saved")
    loaded = Encoder.load(tmp_path / "saved")
    loaded.warm()
    shutil.rmtree(tmp_path / "saved", ignore_errors=True)
    assert (loaded.name, loaded.fingerprint, loaded.depth) == ("tuned", encoder.fingerprint, 2)
    assert np.array_equal(loaded.encode(TEXTS), encoder.encode(TEXTS))


def test_the_fingerprint_follows_content(tiny_encoder, checkpoint, tmp_path):
    assert Encoder.from_checkpoint(checkpoint).fingerprint == tiny_encoder.fingerprint
    prompts = json.dumps({"prompts": {"query": "query: "}})
    (checkpoint / "config_sentence_transformers.json").write_text(prompts, encoding="utf-8")
    others = checkpoint, tiny_checkpoint(tmp_path / "other", seed=1)
    assert all(Encoder.from_checkpoint(other).fingerprint != tiny_encoder.fingerprint for other in others)


@pytest.mark.parametrize("file", ["encoder.json", "graph.onnx", "tokenizer.json", "words.npy"])
def test_a_damaged_file_gives_one_message(file, tiny_encoder, tmp_path):
    tiny_encoder.save(tmp_path)
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:50])
    with pytest.raises(ModelError, match="Build the archive again"):
        Encoder.load(tmp_path).encode(TEXTS)


def test_threads_share_an_encoder(tiny_encoder, tmp_path):
    tiny_encoder.save(tmp_path)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(Encoder.load(tmp_path).encode, [TEXTS] * 8))
    assert np.array_equal(results, [tiny_encoder.encode(TEXTS)] * 8)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_can_encode(tiny_encoder):
    expected = tiny_encoder.encode(MANY)

    def child():
        assert np.array_equal(tiny_encoder.encode(MANY), expected)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0


def test_only_large_inputs_report_progress(tiny_encoder):
    totals, steps = [], []

    @contextmanager
    def display(label, total):
        totals.append(total)
        yield steps.append

    with progress.shown_by(display):
        tiny_encoder.encode(TEXTS)
        tiny_encoder.encode(MANY)
    assert totals == [sum(steps)] == [len(MANY)]


def test_only_large_inputs_go_to_the_bulk_runner(tiny_encoder):
    context = copy_context()
    context.run(bulk_runner.set, lambda encoder, method, texts, **options: (method, len(texts), options))
    assert context.run(tiny_encoder.encode, MANY * 4, documents=True) == ("encode", 2400, {"documents": True})
    assert context.run(tiny_encoder.encode, TEXTS).shape == (len(TEXTS), 32)


@pytest.mark.parametrize(
    ("files", "threads", "cores"),
    [
        ({}, "", 8),
        ({}, "3", 3),
        ({}, "0", 8),
        ({"cpu.max": "max 100000\n"}, "", 8),
        ({"cpu.max": "150000 100000\n"}, "", 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, "", 8),
        ({"cpu/cpu.cfs_quota_us": "20000\n", "cpu/cpu.cfs_period_us": "100000\n"}, "", 1),
    ],
)
def test_usable_cores(files, threads, cores, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda process: range(8), raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="ascii")
    assert usable_cores(tmp_path) == cores
