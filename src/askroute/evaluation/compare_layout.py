"""A comparison as tables and charts."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from askroute.evaluation.blocks import Cell, Chart, Table
from askroute.evaluation.charts import bar_chart
from askroute.evaluation.compare import Comparison, Result
from askroute.text.display import counted

_DEPTHS = ("1", "10", "15")
_MEASURES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}


def summary(comparison: Comparison) -> str:
    fitted, asked = (counted(n, "question") for n in (comparison.train_questions, comparison.test_questions))
    return f"Each system was fitted to {fitted} and tested on {asked}."


def comparison_tables(comparison: Comparison) -> list[Table]:
    """The suite's scores, and then the systems that could not be run."""
    scored = _scored(comparison)
    tables = list(_TABLES[comparison.suite](scored)) if scored else []
    failed = [[_name(result), result.error] for result in comparison.results if result.error]
    return [*tables, Table("Not run", ["Method", "Why"], failed)] if failed else tables


def comparison_charts(comparison: Comparison) -> list[Chart]:
    scored = _scored(comparison)
    return list(_CHARTS[comparison.suite](scored)) if scored else []


def _scored(comparison: Comparison) -> list[Result]:
    return [result for result in comparison.results if not result.error]


def _name(result: Result) -> str:
    details = [value for axis, value in result.variant.items() if axis != "meta"]
    return ", ".join([result.method, *details, *["meta"] * (result.variant.get("meta") == "yes")])


def _levels(results: Sequence[Result]) -> range:
    return range(min(len(result.category) for result in results))


def _trained(result: Result, level: int) -> dict[str, Any]:
    """Empty where the test file is labelled deeper than the training rows."""
    return next(iter(result.train_category[level:]), {})


def _hits(result: Result) -> list[float | None]:
    return [(result.hit_at or {}).get(depth) for depth in _DEPTHS]


def _decimal(value: float | None, places: int) -> str | None:
    return None if value is None else f"{value:,.{places}f}"


def _classifier_tables(results: Sequence[Result]) -> Iterator[Table]:
    for level in _levels(results):
        rows = []
        for result in results:
            train, test = _trained(result, level), result.category[level]
            errors = [_decimal(scores.get("mse"), 3) for scores in (train, test)]
            rows.append([result.method, train.get("accuracy"), *(test[name] for name in _MEASURES), *errors])
        yield Table(
            f"Categories, level {level + 1}",
            ["Method", "Train accuracy", *_MEASURES.values(), "Train MSE", "MSE"],
            rows,
            "Precision, recall and F1 are means over categories. MSE is over their alphabetical numbers.",
        )


def _classifier_charts(results: Sequence[Result]) -> Iterator[Chart]:
    methods = [result.method for result in results]
    for level in _levels(results):
        for measure, title in (_MEASURES | {"mse": "MSE"}).items():
            series = {
                "train": [_trained(result, level).get(measure) for result in results],
                "test": [result.category[level][measure] for result in results],
            }
            shown = "{:.2f}" if measure == "mse" else "{:.1%}"
            yield bar_chart(f"{title}, level {level + 1}", methods, series, value_format=shown)


def _f1_by_augmenter(
    results: Sequence[Result], level: int
) -> tuple[list[str], dict[str, list[float | None]]]:
    scores = {(result.method, result.variant["augment"]): result.category[level]["f1"] for result in results}
    methods = list(dict.fromkeys(method for method, _ in scores))
    return methods, {name: [scores.get((method, name)) for method in methods] for _, name in scores}


def _augmentation_tables(results: Sequence[Result]) -> Iterator[Table]:
    for level in _levels(results):
        methods, series = _f1_by_augmenter(results, level)
        rows = list(zip(methods, *series.values(), strict=True))
        yield Table(f"F1 by augmentation, level {level + 1}", ["Method", *series], rows)


def _augmentation_charts(results: Sequence[Result]) -> Iterator[Chart]:
    for level in _levels(results):
        yield bar_chart(f"F1 by augmentation, level {level + 1}", *_f1_by_augmenter(results, level))


def _by_asking(results: Sequence[Result]) -> Iterator[tuple[str, list[Result]]]:
    """Results that were told the true category never share a table with those that were not."""
    for title, given in (
        ("Answers found from the question alone", False),
        ("Answers found within the true category", True),
    ):
        if chosen := [result for result in results if result.category_given == given]:
            yield title, chosen


def _answer_table(
    title: str, results: Sequence[Result], more: dict[str, Callable[[Result], Cell]], note: str
) -> Table:
    axes = list(dict.fromkeys(axis for result in results for axis in result.variant))
    rows = [
        [
            result.method,
            *map(result.variant.get, axes),
            *_hits(result),
            *(cell(result) for cell in more.values()),
        ]
        for result in results
    ]
    return Table(
        title, ["Method", *map(str.capitalize, axes), *(f"hit@{k}" for k in _DEPTHS), *more], rows, note
    )


def _routed_by(results: Sequence[Result]) -> str:
    papers = [result.settings for result in results if result.settings["matcher"] != "kernel"]
    return f"The papers' matchers run with --classifier {papers[0]['classifier']}." if papers else ""


def _matcher_tables(results: Sequence[Result]) -> Iterator[Table]:
    note = _routed_by(results)
    if not any(result.category_given for result in results):
        note += " meta is left out: there are no subcategories, or they name the answer."
    for title, chosen in _by_asking(results):
        yield _answer_table(title, chosen, {}, note.strip())


def _matcher_charts(results: Sequence[Result]) -> Iterator[Chart]:
    for title, chosen in _by_asking(results):
        series = {f"hit@{k}": hits for k, *hits in zip(_DEPTHS, *map(_hits, chosen), strict=True)}
        yield bar_chart(title, list(map(_name, chosen)), series)


def _milliseconds(result: Result) -> float:
    return 1000 * (result.ask_seconds or 0)


def _routing_tables(results: Sequence[Result]) -> Iterator[Table]:
    more: dict[str, Callable[[Result], Cell]] = {
        "Level 1 right": lambda result: result.category[0]["accuracy"] if result.category else None,
        "CPU ms a question": lambda result: _decimal(_milliseconds(result), 2),
    }
    yield _answer_table("Routing", results, more, _routed_by(results))


def _routing_charts(results: Sequence[Result]) -> Iterator[Chart]:
    yield from _matcher_charts(results)
    times = {"ms": list(map(_milliseconds, results))}
    yield bar_chart("CPU milliseconds a question", list(map(_name, results)), times, value_format="{:.2f}")


_TABLES = {
    "classifiers": _classifier_tables,
    "augmentation": _augmentation_tables,
    "matchers": _matcher_tables,
    "routing": _routing_tables,
}
_CHARTS = {
    "classifiers": _classifier_charts,
    "augmentation": _augmentation_charts,
    "matchers": _matcher_charts,
    "routing": _routing_charts,
}
