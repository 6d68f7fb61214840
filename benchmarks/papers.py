"""The tables of docs/papers.md: the papers' methods on public data, by `askroute compare`'s suites."""

import argparse
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from askroute.engine import fit
from askroute.evaluation.compare import Result, compare
from askroute.formats import read_entries, read_labelled
from askroute.records import Entry, LabelledQuestion
from askroute.settings import DISTANCES, Settings
from benchmarks.report import Cell, machine, options, publish

MATCHING_SETS = ("clinc150", "ko_parakqc", "ko_chatbot")
MATCHERS = ("tfidf", "word2vec", "doc2vec", "glove", "sentence", "tfidf+word2vec")
CLASSIFIERS = ("svm", "lstm-cnn", "glove-lstm", "transformer", "electra-glove-lstm")
DEPTHS = ("1", "10", "15")

Table = tuple[list[str], list[list[Cell]]]


class Run:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args

    def read(self, name: str, levels: int | None = None) -> tuple[list[Entry], list[LabelledQuestion]]:
        """A set's entries and test questions, with their categories cut to `levels`."""
        entries = read_entries(self.args.data / name / "train.csv").entries
        answers = {entry.answer_id: entry.answer for entry in entries if entry.answer_id}
        test = read_labelled(self.args.data / name / "test.csv", known_answers=answers)
        return (
            [replace(entry, category=entry.category[:levels]) for entry in entries],
            [replace(item, category=item.category[:levels]) for item in test],
        )

    def suite(self, suite: str, name: str, method: str, levels: int | None, **settings: Any) -> list[Result]:
        results = compare(*self.read(name, levels), suite=suite, methods=[method], **settings).results
        for result in results:
            if result.error:
                raise SystemExit(result.error)
        return results

    def on_trec(self, suite: str, method: str, **settings: Any) -> list[Result]:
        """One fit to the 50 classes is scored on both levels."""
        pretrained = {"checkpoint": self.args.checkpoint, "vectors": self.args.vectors}
        return self.suite(suite, "trec", method, None, **pretrained, **settings)

    def classifiers(self) -> Table:
        rows: list[list[Cell]] = []
        for method in self.args.methods or CLASSIFIERS:
            [result] = self.on_trec("classifiers", method)
            train, (coarse, fine) = result.train_category[0], result.category
            shares = [
                train["accuracy"],
                *(coarse[name] for name in ("accuracy", "precision", "recall", "f1")),
            ]
            mse = f"{coarse['mse']:.2f}"
            rows.append([f"`{method}`", *(100 * share for share in shares), mse, 100 * fine["accuracy"]])
        return [
            "Classifier",
            "Train accuracy",
            "Accuracy",
            "Precision",
            "Recall",
            "F1",
            "MSE",
            "TREC-50",
        ], rows

    def augmentation(self) -> Table:
        rows: list[list[Cell]] = []
        for method in self.args.methods or CLASSIFIERS:
            # Topping 50 classes up to the largest would make nine rows in ten artificial.
            results = self.on_trec("augmentation", method, augment_to=100)
            rows.append(
                [f"`{method}`", *(100 * r.category[level]["f1"] for level in (0, 1) for r in results)]
            )
        columns = [f"{task}, {name}" for task in ("TREC-6", "TREC-50") for name in ("none", "EDA", "WDA")]
        return ["Classifier", *columns], rows

    def matchers(self) -> Table:
        rows: list[list[Cell]] = []
        for name in self.args.sets:
            for method in self.args.methods or MATCHERS:
                results = self.suite("matchers", name, method, 1, vectors="archive")
                rows.append([name, f"`{method}`", *(hit for result in results for hit in hits(result))])
        return ["Set", "Matcher", *(f"{distance} @{k}" for distance in DISTANCES for k in DEPTHS)], rows

    def meta(self) -> Table:
        rows: list[list[Cell]] = []
        for method in self.args.methods or MATCHERS:
            results = self.suite("matchers", "ko_parakqc", method, None, vectors="archive", distance="cosine")
            results.sort(key=lambda result: result.category_given)
            rows.append([f"`{method}`", *("{0:.1f} / {2:.1f}".format(*hits(result)) for result in results)])
        return ["Matcher", "Question alone", "With `meta`", "Category given", "With `meta`"], rows

    def routing(self) -> Table:
        rows: list[list[Cell]] = []
        for name in self.args.sets:
            for method in self.args.methods or ("tfidf", "word2vec", "tfidf+word2vec"):
                for result in self.suite("routing", name, method, 1):
                    routed, spent = 100 * result.category[0]["accuracy"], result.ask_seconds or 0
                    way = result.variant["routing"]
                    rows.append([name, f"`{method}`", way, *hits(result), routed, f"{1000 * spent:.2f}"])
        return ["Set", "Matcher", "Routing", *(f"hit@{k}" for k in DEPTHS), "Category", "CPU ms"], rows

    def speed(self) -> Table:
        entries, test = self.read("clinc150")
        questions = [item.question for item in test]
        rows: list[list[Cell]] = []
        for way in "soft", "hard":
            model = fit(entries, Settings(classifier="svm", matcher="tfidf+word2vec", routing=way))
            model.warm()
            start = time.process_time()
            model.ask_many(questions)
            rows.append([way, len(questions) / (time.process_time() - start)])
        return ["Routing", "Questions a CPU second"], rows


def hits(result: Result) -> Sequence[float]:
    assert result.hit_at is not None
    return [100 * result.hit_at[k] for k in DEPTHS]


TABLES: dict[str, Callable[[Run], Table]] = {
    table.__name__: table
    for table in (Run.classifiers, Run.augmentation, Run.matchers, Run.meta, Run.routing, Run.speed)
}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("--sets", nargs="+", default=MATCHING_SETS, help="for matchers and routing")
    parser.add_argument("--methods", nargs="+", help="only these classifiers or matchers")
    parser.add_argument("--checkpoint", help="a transformer, in place of each classifier's own")
    parser.add_argument("--vectors", help="a GloVe file, in place of Stanford's from the hub")
    args = parser.parse_args()
    caption = machine() if args.table in ("routing", "speed") else ""
    publish(args.table, *TABLES[args.table](Run(args)), args.write, caption)


if __name__ == "__main__":
    main()
