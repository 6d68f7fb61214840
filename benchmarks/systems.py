"""The systems that are timed, and the process that each one runs in.

A process of its own keeps one system's threads, caches and memory out of the next one's figures. This module
imports little, since its start-up counts in a peer's whole-process time.
"""

import json
import re
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

Encode = Callable[[list[str]], np.ndarray]
Ask = Callable[[list[str]], Sequence[str | None]]
"""Gives each question's first answer."""

EXACT_SEARCH = "askroute.matchers.kernel.matcher.EXACT_SEARCH_ROWS"


def sentence_transformers_encoder(name: str) -> Encode:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu", local_files_only=True)
    return lambda texts: model.encode(texts, normalize_embeddings=True)


def stock_int8_file(name: str) -> Path:
    """The published int8 export of a sentence-transformers model."""
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(f"Xenova/{name.rpartition('/')[2]}", "onnx/model_quantized.onnx"))


def stock_int8_encoder(graph: str, tokenizer_file: str) -> Encode:
    """Run as sentence-transformers would run it: sorted by length, in padded batches of 32, on all cores."""
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    session, tokenizer = InferenceSession(graph), Tokenizer.from_file(tokenizer_file)
    tokenizer.enable_padding()

    def encode(texts: list[str]) -> np.ndarray:
        order = np.argsort([len(text) for text in texts])
        sums = []
        for start in range(0, len(texts), 32):
            batch = tokenizer.encode_batch_fast([texts[row] for row in order[start : start + 32]])
            ids, mask = np.array([e.ids for e in batch]), np.array([e.attention_mask for e in batch])
            states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[
                0
            ]
            sums.append((mask[:, None].astype(np.float32) @ states)[:, 0])
        vectors = np.vstack(sums)[np.argsort(order)]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return encode


def _exact_search(encode: Encode, folder: str) -> Ask:
    vectors, labels = np.load(Path(folder, "vectors.npy")), np.load(Path(folder, "labels.npy"))
    return lambda questions: labels[(encode(questions) @ vectors.T).argmax(axis=1)].tolist()


def _fasttext_line(question: str) -> str:
    return re.sub(r"([^\w\s])", r" \1 ", question.lower()).replace("\n", " ")


def _open_fasttext(folder: str) -> Ask:
    import fasttext

    model, labels = fasttext.load_model(str(Path(folder, "model.bin"))), np.load(Path(folder, "labels.npy"))
    names = {f"__label__{index}": label for index, label in enumerate(labels.tolist())}
    return lambda questions: [
        names[best[0]] for best in model.predict(list(map(_fasttext_line, questions)))[0]
    ]


def _open_askroute(archive: str, exact: bool = False) -> Ask:
    from askroute import Archive

    if exact:
        from unittest.mock import patch

        patch(EXACT_SEARCH, sys.maxsize).start()
    opened = Archive.open(archive)
    opened.warm()

    def ask(questions: list[str]) -> list[str | None]:
        replies = opened.ask_many(questions) if len(questions) > 1 else [opened.ask(questions[0])]
        return [reply.answers[0].id if reply.answers else reply.category for reply in replies]

    return ask


SYSTEMS: dict[str, Callable[..., Ask]] = {
    "askroute": _open_askroute,
    "st": lambda name, folder: _exact_search(sentence_transformers_encoder(name), folder),
    "int8": lambda graph, tokenizer, folder: _exact_search(stock_int8_encoder(graph, tokenizer), folder),
    "fasttext": _open_fasttext,
}


def build_st(name: str, folder: str, questions: list[str], labels: list[str]) -> float:
    """Returns the seconds spent encoding alone."""
    encode = sentence_transformers_encoder(name)
    start = time.perf_counter()
    vectors = encode(questions)
    seconds = time.perf_counter() - start
    np.save(Path(folder, "vectors.npy"), vectors)
    np.save(Path(folder, "labels.npy"), labels)
    return seconds


def build_fasttext(folder: str, questions: list[str], labels: list[str], threads: int) -> None:
    import fasttext

    names, indices = np.unique(labels, return_inverse=True)
    lines = [
        f"__label__{i} {_fasttext_line(question)}\n" for i, question in zip(indices, questions, strict=True)
    ]
    np.random.default_rng(0).shuffle(lines)
    path = Path(folder, "train.txt")
    path.write_text("".join(lines), encoding="utf-8")
    settings = {"epoch": 25, "lr": 1.0, "wordNgrams": 2, "bucket": 200_000, "thread": threads, "verbose": 0}
    fasttext.train_supervised(str(path), **settings).save_model(str(Path(folder, "model.bin")))
    np.save(Path(folder, "labels.npy"), names)


def ask_once(system: list[Any], question: str) -> str | None:
    return SYSTEMS[system[0]](*system[1:])([question])[0]


def measure(system: list[Any], warm_up: list[str], lone: list[str], batch: list[str]) -> dict[str, Any]:
    """Ask the `lone` questions one by one, and then the `batch` at once."""
    ask = SYSTEMS[system[0]](*system[1:])
    ask(warm_up)
    answers: list[str | None] = []
    milliseconds = []
    for question in lone:
        start = time.perf_counter()
        answers += ask([question])
        milliseconds.append(1000 * (time.perf_counter() - start))
    start = time.perf_counter()
    answers += ask(batch)
    rate = len(batch) / (time.perf_counter() - start)
    p50, p95 = np.percentile(milliseconds, [50, 95])
    # getrusage would count the parent's peak too.
    status = Path("/proc/self/status")
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text(encoding="utf-8")) if status.is_file() else None
    return {
        "answers": answers,
        "rate": rate,
        "p50": p50,
        "p95": p95,
        "megabytes": peak and int(peak[1]) // 1024,
    }


if __name__ == "__main__":
    tasks: list[Callable[..., Any]] = [build_st, build_fasttext, ask_once, measure]
    task = {task.__name__: task for task in tasks}[sys.argv[1]]
    print(json.dumps(task(*json.load(sys.stdin))))
