"""Charts as inline SVG. Labels stay text, which the browser draws with its own fonts, Korean included."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from askroute.arrays import Ints
from askroute.evaluation.blocks import Chart
from askroute.text.display import printable

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "askroute",  # the same figures make the same page
    "text.parse_math": False,  # `$` is money here
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e8ebef",
    "legend.frameon": False,
}
_WIDTH = 5.8
_LABEL_LENGTH = 34
MATRIX_CLASSES = 25


class _Drawing:
    def __init__(self, width: float, height: float) -> None:
        from matplotlib.figure import Figure

        self.figure = Figure(figsize=(width, height))
        self.axes = self.figure.subplots()

    def svg(self) -> str:
        text = io.StringIO()
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        self.figure.savefig(text, format="svg", bbox_inches="tight", metadata=metadata)
        return text.getvalue()[text.getvalue().index("<svg") :]


@contextmanager
def _drawing(width: float, height: float) -> Iterator[_Drawing]:
    from matplotlib import style

    # The user's own matplotlibrc might send labels through TeX.
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # its font only measures the text
        yield _Drawing(width, height)


def _label(name: str) -> str:
    """One line, cut in the middle: the end of a category path is what tells it from its siblings."""
    line = printable(" ".join(name.split())) or "(none)"
    return line if len(line) <= _LABEL_LENGTH else f"{line[:10]}…{line[11 - _LABEL_LENGTH :]}"


def bar_chart(
    title: str,
    labels: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    *,
    value_format: str = "{:.1%}",
    note: str = "",
) -> Chart:
    """A row of bars a label, with a bar for each named series. `None` leaves a gap."""
    width = 2.8 if any(len(label) > 16 for label in labels) else 4.6  # the labels take the rest
    with _drawing(width, 0.5 + len(labels) * (0.07 + 0.15 * len(series))) as drawing:
        axes, height = drawing.axes, 0.8 / len(series)
        drawn = []
        for number, values in enumerate(series.values()):
            places = np.arange(len(labels)) - 0.4 + (number + 0.5) * height
            drawn.append(axes.barh(places, [value or 0 for value in values], height))
            texts = ["" if value is None else value_format.format(value) for value in values]
            axes.bar_label(drawn[-1], texts, padding=3, fontsize=8)
        axes.set_yticks(range(len(labels)), [_label(label) for label in labels])
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.set_xlim(left=0)
        axes.xaxis.set_visible(False)
        axes.spines["bottom"].set_visible(False)
        if len(series) > 1:
            axes.legend(drawn, list(map(_label, series)), loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
        return Chart(title, drawing.svg(), note)


def share_chart(
    title: str,
    line: Sequence[tuple[float, float]],
    *,
    x_label: str,
    y_label: str,
    guide: tuple[str, Sequence[tuple[float, float]]],
    point: tuple[str, tuple[float, float]] | None = None,
    note: str = "",
) -> Chart:
    """One share against another, with a named dashed line to hold it against, and perhaps a named point."""
    from matplotlib.ticker import PercentFormatter

    with _drawing(_WIDTH, 3.2) as drawing:
        axes = drawing.axes
        axes.plot(*np.transpose(line), marker="o" if len(line) <= 20 else "", markersize=4)
        axes.plot(*np.transpose(guide[1]), linestyle="--", color="#8a94a3", linewidth=1, label=guide[0])
        if point:
            axes.plot(*point[1], "o", color="C1", label=point[0])
        axes.set(xlabel=x_label, ylabel=y_label, xlim=(0, 1.02))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid()
        axes.legend()
        return Chart(title, drawing.svg(), note)


def sizes_chart(title: str, sizes: Mapping[str, int]) -> Chart:
    """Named bars, or where there are too many to name, their outline from largest to smallest."""
    names = sorted(sizes, key=lambda name: (-sizes[name], name))
    counts = [sizes[name] for name in names]
    if len(names) <= MATRIX_CLASSES:
        return bar_chart(title, names, {"questions": counts}, value_format="{:,}")
    with _drawing(_WIDTH, 3.2) as drawing:
        drawing.axes.stairs(counts, fill=True)
        drawing.axes.set(xlabel=f"{len(names):,} categories, largest first", ylabel="Questions")
        note = f"Largest: {names[0]} ({counts[0]:,}). Smallest: {names[-1]} ({counts[-1]:,})."
        return Chart(title, drawing.svg(), note)


def _most_confused(true: Ints, predicted: Ints, classes: int) -> list[int]:
    """The classes of the commonest mistakes, pair by pair, in name order so that siblings sit together."""
    if classes <= MATRIX_CLASSES:
        return list(range(classes))
    pairs, counts = np.unique(np.stack([true, predicted], axis=1), axis=0, return_counts=True)
    order = np.lexsort((-counts, pairs[:, 0] == pairs[:, 1]))
    return sorted(list(dict.fromkeys(pairs[order].ravel().tolist()))[:MATRIX_CLASSES])


def confusion_chart(title: str, names: Sequence[str], true: Ints, predicted: Ints) -> Chart:
    """Counts by true and predicted class. Of many classes it names the most confused and pools the rest."""
    shown = _most_confused(true, predicted, len(names))
    labels = [_label(names[index]) for index in shown]
    note = "Shading is the share of the row: blue where right, red where wrong."
    if len(shown) < len(names):
        labels.append("(all others)")
        note = f"The {len(shown)} most confused of {len(names):,} categories. {note}"
    place = np.full(len(names), len(shown))
    place[shown] = np.arange(len(shown))
    counts = np.zeros((len(labels), len(labels)), dtype=int)
    # The corner of the pooled classes would mix right with wrong, so it stays empty.
    named = np.minimum(place[true], place[predicted]) < len(shown)
    np.add.at(counts, (place[true[named]], place[predicted[named]]), 1)
    shares = counts / np.maximum(np.bincount(place[true], minlength=len(labels)), 1)[:, None]
    side = max(2.8, 0.36 * len(labels))
    with _drawing(side, side * 0.8) as drawing:
        from matplotlib import colormaps

        axes = drawing.axes
        for row, column in np.argwhere(counts).tolist():
            share = shares[row, column]
            colour = colormaps["Blues" if row == column else "Reds"](0.12 + 0.7 * share**0.5)
            axes.bar(column, 1, 1, row - 0.5, color=colour)
            ink = "white" if share > 0.5 else "black"
            axes.text(column, row, str(counts[row, column]), ha="center", va="center", fontsize=8, color=ink)
        axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(labels)), labels)
        edge = len(labels) - 0.5
        axes.set(xlim=(-0.5, edge), ylim=(edge, -0.5), xlabel="Predicted", ylabel="True")
        axes.grid()
        return Chart(title, drawing.svg(), note, wide=len(labels) > 12)
