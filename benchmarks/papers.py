"""The tables of docs/papers.md: the papers' methods on public data, by `askroute compare`'s suites."""

import argparse
import time
from collections.abc import Callable, Sequence
from typing import Any

from askroute.engine import fit
from askroute.evaluation.compare import compare
from askroute.evaluation.compare_layout import comparison_tables
from askroute.formats import read_entries, read_labelled
from askroute.records import Entry, LabelledQuestion
from askroute.settings import Settings
from benchmarks.report import Cell, machine, options, publish

MATCHING_SETS = ("clinc150", "ko_parakqc", "ko_chatbot")
MATCHERS = ("tfidf", "word2vec", "doc2vec", "glove", "sentence", "tfidf+word2vec")
CLASSIFIERS = ("svm", "lstm-cnn", "glove-lstm", "transformer", "electra-glove-lstm")


def read_set(arguments: argparse.Namespace, name: str) -> tuple[list[Entry], Sequence[LabelledQuestion]]:
    entries = read_entries(arguments.data / name / "train.csv").entries
    answers = {entry.answer_id: entry.answer for entry in entries if entry.answer_id}
    return entries, read_labelled(arguments.data / name / "test.csv", known_answers=answers)


def run_suite(
    arguments: argparse.Namespace, name: str, suite: str, methods: Sequence[str], **settings: Any
) -> None:
    comparison = compare(
        *read_set(arguments, name), suite=suite, methods=arguments.method or methods, **settings
    )
    for number, table in enumerate(comparison_tables(comparison), start=1):
        rows = [[100 * cell if isinstance(cell, float) else cell for cell in row] for row in table.rows]
        publish(f"{suite} {name} {number}", table.columns, rows, arguments.write, f"{name}: {table.title}.")


def trained(arguments: argparse.Namespace) -> dict[str, Any]:
    return {"checkpoint": arguments.checkpoint, "vectors": arguments.vectors}


def classifiers(arguments: argparse.Namespace) -> None:
    run_suite(arguments, "trec", "classifiers", CLASSIFIERS, **trained(arguments))


def augmentation(arguments: argparse.Namespace) -> None:
    run_suite(arguments, "trec", "augmentation", CLASSIFIERS, augment_to=100, **trained(arguments))


def matchers(arguments: argparse.Namespace) -> None:
    for name in arguments.set or MATCHING_SETS:
        run_suite(arguments, name, "matchers", MATCHERS, vectors="archive")


def routing(arguments: argparse.Namespace) -> None:
    for name in arguments.set or MATCHING_SETS:
        run_suite(arguments, name, "routing", ("default", "tfidf+word2vec", "tfidf", "word2vec"))


def speed(arguments: argparse.Namespace) -> None:
    entries, test = read_set(arguments, "clinc150")
    questions = [item.question for item in test]
    rows: list[list[Cell]] = []
    for way in "soft", "hard":
        model = fit(entries, Settings(classifier="svm", matcher="tfidf+word2vec", routing=way))
        model.warm()
        start, start_cpu = time.perf_counter(), time.process_time()
        model.ask_many(questions)
        seconds = time.perf_counter() - start, time.process_time() - start_cpu
        rows.append([way, *(len(questions) / spent for spent in seconds)])
    publish(
        "speed", ["Routing", "Questions a second", "Questions a CPU second"], rows, arguments.write, machine()
    )


TABLES: dict[str, Callable[[argparse.Namespace], None]] = {
    table.__name__: table for table in (classifiers, augmentation, matchers, routing, speed)
}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("--set", action="append", help="only this data set, for matchers and routing")
    parser.add_argument("--method", action="append", help="only this method")
    parser.add_argument(
        "--checkpoint", default="sentence-transformers/all-MiniLM-L6-v2", help="the transformer"
    )
    parser.add_argument("--vectors", help="a GloVe file, in place of Stanford's from the hub")
    arguments = parser.parse_args()
    TABLES[arguments.table](arguments)


if __name__ == "__main__":
    main()
