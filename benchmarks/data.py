"""A data set is a folder of CSV files: `train.csv`, `test.csv`, and perhaps `oos_test.csv`."""

import csv
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeVar

from askroute.encoder import default_encoder
from askroute.text.normal import language_of

Row = dict[str, str]
Item = TypeVar("Item")


def read_rows(path: Path) -> list[Row]:
    csv.field_size_limit(2**30)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def questions_of(rows: Iterable[Row]) -> list[str]:
    return [row["question"] for row in rows]


def sample(items: Sequence[Item], count: int, seed: int = 0) -> list[Item]:
    """At most `count` of the items, shuffled the same way on every run."""
    return random.Random(seed).sample(items, min(count, len(items)))


@dataclass(frozen=True)
class Target:
    """What a question is scored on: its answer, its category, or the first level of its category."""

    title: str
    column: str
    broad: bool = False

    def cut(self, label: str) -> str:
        return label.partition("/")[0] if self.broad else label

    def labels(self, rows: Iterable[Row]) -> list[str]:
        return [self.cut(row[self.column]) for row in rows]

    def is_right(self, predicted: str | None, row: Row) -> bool:
        return bool(predicted) and self.cut(predicted or "") in map(self.cut, row[self.column].split("|"))

    def accuracy(self, predicted: Iterable[str | None], rows: Sequence[Row]) -> float:
        """In percent."""
        return (
            100
            * sum(self.is_right(label, row) for label, row in zip(predicted, rows, strict=True))
            / len(rows)
        )


@dataclass(frozen=True)
class DataSet:
    name: str
    train: list[Row]
    test: list[Row]
    unanswerable: list[Row]

    @classmethod
    def read(cls, folder: Path) -> Self:
        extra = folder / "oos_test.csv"
        questions = questions_of(read_rows(extra)) if extra.is_file() else []
        train, test = read_rows(folder / "train.csv"), read_rows(folder / "test.csv")
        return cls(folder.name, train, test, _unanswerable(questions))

    @property
    def encoder(self) -> str:
        """The encoder that askroute chooses by default, which every dense peer is given too."""
        return default_encoder(language_of(questions_of(self.train)))

    @property
    def targets(self) -> list[Target]:
        """The answer where there are answer ids, and otherwise the category. The last is the finest."""
        if "answer_id" in self.train[0]:
            return [Target(self.name, "answer_id")]
        if all("/" in row["category"] for row in self.train):
            return [
                Target(f"{self.name}, coarse", "category", broad=True),
                Target(f"{self.name}, fine", "category"),
            ]
        return [Target(f"{self.name}, category", "category")]

    def without_a_fifth(self, seed: int = 0) -> Self:
        """With a random fifth of the answers withheld, which makes their test questions unanswerable."""
        answers = sorted({row["answer_id"] for row in self.train})
        withheld = set(sample(answers, len(answers) // 5, seed))
        lost = [withheld.issuperset(row["answer_id"].split("|")) for row in self.test]
        return replace(
            self,
            name=f"{self.name}, a fifth withheld",
            train=[row for row in self.train if row["answer_id"] not in withheld],
            test=[row for row, gone in zip(self.test, lost, strict=True) if not gone],
            unanswerable=_unanswerable(
                row["question"] for row, gone in zip(self.test, lost, strict=True) if gone
            ),
        )


def _unanswerable(questions: Iterable[str]) -> list[Row]:
    return [{"question": question, "answer_id": ""} for question in questions]
