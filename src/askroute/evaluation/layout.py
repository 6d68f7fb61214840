"""An evaluation as tables and charts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from askroute.evaluation import charts
from askroute.evaluation.blocks import Answers, Cell, Chart, Table, first_rows, named
from askroute.evaluation.scoring import Evaluation, Level
from askroute.learning.metrics import class_scores
from askroute.records import Category
from askroute.text.display import counted, excerpt, percent

_WORST = 15


def summary(evaluation: Evaluation) -> str:
    """What was asked, in a few sentences."""
    method = evaluation.method
    sentence = counted(len(evaluation.outcomes), "question")
    if unanswerable := sum(not outcome.answerable for outcome in evaluation.outcomes):
        sentence += f", {unanswerable:,} of them unanswerable"
    if "folds" in method:
        how = "sampled from a cross-validation" if method["sampled"] else "cross-validated"
        sentence += f", {how} in {method['folds']} folds"
    if method.get("given_category_levels"):
        sentence += (
            f", each asked with {counted(method['given_category_levels'], 'level')} of its true category"
        )
    if method.get("left_out"):
        kind = ("answer", None) if evaluation.hit_at else ("category", "categories")
        sentence += f". Left out for having one question: {counted(method['left_out'], *kind)}"
    return sentence + "."


def score_tables(evaluation: Evaluation) -> list[Table]:
    tables = []
    if hit_at := evaluation.hit_at:
        columns = [*(f"hit@{depth}" for depth in hit_at), "MRR"]
        tables.append(Table("Answers", columns, [[*hit_at.values(), f"{evaluation.mrr:.3f}"]]))
    if levels := evaluation.category:
        keys = ("level", "categories", "accuracy", "precision", "recall", "f1")
        rows = [[*(level[key] for key in keys), f"{level['mse']:,.2f}"] for level in levels]
        columns = ["Level", "Categories", "Accuracy", "Precision", "Recall", "F1", "MSE"]
        tables.append(
            Table("Categories", columns, rows, "Precision, recall and F1 weigh all categories alike.")
        )
    return [*tables, *_decision_tables(evaluation)]


def _decision_tables(evaluation: Evaluation) -> list[Table]:
    decisions, total = evaluation.decisions, len(evaluation.outcomes)
    counts = [[name, decisions[name], decisions[name] / total] for name in ("answer", "clarify", "unknown")]
    measures = {
        f"Right, of those answered (target {percent(decisions['target_precision'])})": "precision",
        "Answerable and answered rightly": "answered_rightly",
        "Unanswerable but answered": "unanswerable_answered",
        "Unanswerable and called unknown": "unanswerable_recall",
        "Right one offered, when clarifying": "clarify_hit",
        "Calibration error": "calibration_error",
    }
    rows = [[name, decisions[key]] for name, key in measures.items() if decisions[key] is not None]
    note = ""
    if decisions["unanswerable_recall"] is None:
        note = "No question here was unanswerable, which flatters precision. Add some with --unanswerable."
    return [
        Table("Decisions", ["Decision", "Questions", "Share"], counts),
        Table("Quality of decisions", ["Measure", "Share"], rows, note),
    ]


def _expected(row: Mapping[str, Any], answers: Answers) -> str:
    return " | ".join(named(label, answers) for label in row["expected"]) or "(unanswerable)"


def mistake_table(evaluation: Evaluation, answers: Answers, limit: int) -> Table:
    mistakes = evaluation.mistakes
    rows = [
        [
            excerpt(row["question"], 200),
            _expected(row, answers),
            named(row["found"], answers),
            row["decision"],
            row["confidence"],
        ]
        for row in (outcome.to_dict() for outcome in mistakes[:limit])
    ]
    columns = ["Question", "Expected", "Found", "Decision", "Confidence"]
    return Table(f"Mistakes ({len(mistakes):,})", columns, rows, first_rows(limit, len(mistakes)))


def change_table(changes: Sequence[Mapping[str, Any]], other: str, answers: Answers, limit: int) -> Table:
    verdicts = Counter(change["verdict"] for change in changes)
    rows: list[list[Cell]] = [
        [
            excerpt(change["question"], 200),
            *(
                f"{named(change[at]['found'], answers)} ({change[at]['decision']})"
                for at in ("before", "after")
            ),
            change["verdict"],
        ]
        for change in changes[:limit]
    ]
    title = (
        f"Changed from {other} ({len(changes):,}: {verdicts['worse']:,} worse, {verdicts['better']:,} better)"
    )
    return Table(title, ["Question", "Before", "After", "Verdict"], rows, first_rows(limit, len(changes)))


def _worst_chart(title: str, level: Level) -> Chart:
    scores = class_scores(level.true, level.predicted)
    tested = np.flatnonzero(scores.support)
    worst = tested[np.lexsort((-scores.support[tested], scores.f1[tested]))][:_WORST]
    labels = [f"{level.names[index]} ({scores.support[index]:,})" for index in worst]
    note = "F1, with the number of test questions in brackets."
    return charts.bar_chart(title, labels, {"F1": scores.f1[worst].tolist()}, note=note)


def evaluation_charts(evaluation: Evaluation, stored: Mapping[Category, int], separator: str) -> list[Chart]:
    """`stored` counts the archive's questions in each category."""
    decisions = evaluation.decisions
    target, reached = decisions["target_precision"], (decisions["coverage"], decisions["precision"])
    drawn = [
        charts.share_chart(
            "Precision against coverage",
            [(point["coverage"], point["precision"]) for point in evaluation.precision_coverage],
            x_label="Questions answered, most confident first",
            y_label="Right, of those answered",
            guide=("Target", [(0, target), (1, target)]),
            point=("As the archive decides", reached) if decisions["answer"] else None,
        ),
        charts.share_chart(
            "Reliability of confidence",
            [(point["confidence"], point["right"]) for point in evaluation.reliability],
            x_label="Stated confidence",
            y_label="Share right",
            guide=("Perfect calibration", [(0, 0), (1, 1)]),
            note="Above the line the archive is too modest; below it, too sure.",
        ),
    ]
    for level in evaluation.levels:
        suffix = f", level {level.depth}" if len(evaluation.levels) > 1 else ""
        sizes: Counter[str] = Counter()
        for path, count in stored.items():
            if len(path) >= level.depth:
                sizes[separator.join(path[: level.depth])] += count
        if sizes:
            drawn.append(charts.sizes_chart(f"Stored questions in each category{suffix}", sizes))
        drawn.append(_worst_chart(f"Worst categories{suffix}", level))
        drawn.append(
            charts.confusion_chart(f"Confusion matrix{suffix}", level.names, level.true, level.predicted)
        )
    return drawn
