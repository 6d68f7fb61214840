"""askroute's encoder beside sentence-transformers and the published int8 file, on the same questions."""

import time
from pathlib import Path

import numpy as np

from askroute.encoder import Encoder
from askroute.encoder.checkpoint import resolve
from benchmarks.data import DataSet, questions_of, sample
from benchmarks.report import Cell, machine, note, options, publish, ratio
from benchmarks.systems import Encode, sentence_transformers_encoder, stock_int8_encoder, stock_int8_file

LONE_QUESTIONS = 100
HEADER = [
    "Set",
    "Encoder",
    "Batch, questions/s",
    "Against ST",
    "One question, ms",
    "Cosine to ST",
    "Batch drift",
]


def stock_int8(name: str) -> list[Path] | None:
    """The arguments of `stock_int8_encoder`, or None where the file cannot be fetched."""
    try:
        return [stock_int8_file(name), resolve(name) / "tokenizer.json"]
    except OSError as error:
        note(f"Leaving out the int8 file of {name}: {type(error).__name__}")
        return None


def compare(data: DataSet, count: int) -> list[list[Cell]]:
    questions = questions_of(sample(data.train, count))
    ours = Encoder.from_checkpoint(data.encoder)
    encoders: dict[str, Encode] = {"ST": sentence_transformers_encoder(str(resolve(data.encoder)))}
    if files := stock_int8(data.encoder):
        encoders["Int8"] = stock_int8_encoder(*map(str, files))
    encoders["askroute"] = ours.encode

    rows: list[list[Cell]] = []
    rates, vectors = {}, {}
    for name, encode in encoders.items():
        encode(["a question to warm up with"] * 40)
        start = time.perf_counter()
        vectors[name] = encode(questions)
        rates[name] = len(questions) / (time.perf_counter() - start)
        seconds, drift = [], 0.0
        for question, in_batch in zip(questions[:LONE_QUESTIONS], vectors[name], strict=False):
            start = time.perf_counter()
            alone = encode([question])[0]
            seconds.append(time.perf_counter() - start)
            drift = max(drift, np.abs(alone - in_batch).max())
        cosine = (vectors[name] * vectors["ST"]).sum(axis=1).mean()
        speed = rates[name], ratio(rates[name], rates["ST"]), 1000 * float(np.median(seconds))
        rows.append([data.name, name, *speed, f"{cosine:.4f}", f"{drift:.1g}"])
    return rows


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--sets", nargs="+", default=["banking77", "ko_qna_chitchat"], help="sub-folders")
    parser.add_argument("--questions", type=int, default=2000, help="how many of each set")
    args = parser.parse_args()
    rows = [row for name in args.sets for row in compare(DataSet.read(args.data / name), args.questions)]
    drift = "Batch drift is the most that a component moves when a question is encoded alone."
    publish("encoder", HEADER, rows, args.write, f"{drift} {machine()}")


if __name__ == "__main__":
    main()
