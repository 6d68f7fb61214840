"""How often an archive answers, and how often it is right to, when some questions have no answer."""

import shutil
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from askroute import Archive, Reply
from benchmarks.data import DataSet, Row, Target, questions_of, sample


class Decisions(NamedTuple):
    """In percent, and None where there is nothing to divide by."""

    precision: float | None
    answered_rightly: float | None
    answered_unanswerable: float | None


def first_label(reply: Reply, target: Target) -> str | None:
    if target.column == "category":
        return reply.category
    return reply.answers[0].id if reply.answers else None


def _percent(flags: Sequence[bool]) -> float | None:
    return 100 * sum(flags) / len(flags) if flags else None


def decisions(archive: Archive, rows: Sequence[Row], target: Target) -> Decisions:
    answered_right, answerable, unanswerable = [], [], []
    for reply, row in zip(archive.ask_many(questions_of(rows)), rows, strict=True):
        answered, right = reply.decision == "answer", target.is_right(first_label(reply, target), row)
        if answered:
            answered_right.append(right)
        if row[target.column]:
            answerable.append(answered and right)
        else:
            unanswerable.append(answered)
    return Decisions(_percent(answered_right), _percent(answerable), _percent(unanswerable))


def after_traffic(path: Path, data: DataSet, splits: int) -> Decisions:
    """The mean over random splits: a copy of the archive is refitted on one half, and asked the other."""
    rows = [
        {"question": row["question"], "answer_id": row["answer_id"]} for row in data.test + data.unanswerable
    ]
    copy, results = path.with_name(f"{path.name}-traffic"), []
    for split in range(splits):
        shuffled = sample(rows, len(rows), split)
        # Labels stay in an archive, so each split starts from a new copy.
        shutil.rmtree(copy, ignore_errors=True)
        with Archive.open(shutil.copytree(path, copy)) as archive:
            archive.refit(traffic=shuffled[::2])
            results.append(decisions(archive, shuffled[1::2], data.targets[-1]))
    shutil.rmtree(copy)
    columns = ([value for value in column if value is not None] for column in zip(*results, strict=True))
    return Decisions(*(statistics.mean(column) if column else None for column in columns))
