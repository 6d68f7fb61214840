"""The arguments and options that commands share. Their names are the library's keyword arguments."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from askroute.settings import DISTANCES, EFFORTS, PRESETS, ROUTINGS, Settings

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

# The readers say what is wrong with a file, with exit status 1; click would call it a usage error.
PATH = click.Path(readable=False, path_type=Path)


def _together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _split_pairs(parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    for value in values:
        key, equals, rest = value.partition("=")
        if not (key and equals):
            raise click.BadParameter(f"{value!r} is not of the form {parameter.metavar}.")
        pairs.setdefault(key, []).append(rest)
    return pairs


def _columns(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> Any:
    pairs = _split_pairs(parameter, values)
    return {role: names if len(names) > 1 else names[0] for role, names in pairs.items()} or None


def _conditions(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> Any:
    pairs = _split_pairs(parameter, values)
    for key, wanted in pairs.items():
        if len(set(wanted)) > 1:
            raise click.BadParameter(f"{key!r} is given two values, and all conditions must hold. Give one.")
    return {key: wanted[0] for key, wanted in pairs.items()} or None


def _checked_report(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        from askroute.evaluation.report import check_report

        check_report(path)
    return path


archive_argument = click.argument("location", metavar="ARCHIVE")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
report_option = click.option(
    "--report",
    type=PATH,
    metavar="OUT.html",
    callback=_checked_report,
    help="Also write a self-contained web page.",
)
ray_option = click.option(
    "--ray", metavar="ADDRESS", help="Spread the work over this Ray cluster; `local` starts a private one."
)
history_option = click.option(
    "--history",
    type=PATH,
    metavar="FILE",
    multiple=True,
    help="Past tickets to learn from. Their replies are never served. Repeatable.",
)
precision_option = click.option(
    "--precision",
    type=float,
    metavar="P",
    help=f"The share of `answer` decisions that should be right. A build's default is {Settings.precision}.",
)
skip_bad_rows_option = click.option(
    "--skip-bad-rows", is_flag=True, help="List the rows that cannot be used and go on without them."
)
import_options = _together(
    skip_bad_rows_option,
    click.option(
        "--allow-personal-details",
        is_flag=True,
        help="Import answers that hold many people's details, as a dump of tickets does.",
    ),
)
show_option = click.option(
    "--show",
    type=click.IntRange(min=0),
    default=10,
    metavar="N",
    help="How many rows of each list to print.  [default: 10]",
)


def output_option(purpose: str, *, required: bool = False) -> Decorator:
    return click.option("-o", "--output", type=PATH, metavar="FILE", required=required, help=purpose)


def where_option(purpose: str) -> Decorator:
    """Gives `where`: a dict, or `None`."""
    return click.option("--where", metavar="KEY=VALUE", multiple=True, callback=_conditions, help=purpose)


def reading_options(command: Command) -> Command:
    """Gives `reading`: a dict of the `column`, `no_header` and `encoding` that the user gave."""

    @click.option(
        "--column",
        metavar="ROLE=NAME",
        multiple=True,
        callback=_columns,
        help="Which column holds the question, answer, answer_id or category. Repeatable; "
        "several category columns are its levels.",
    )
    @click.option("--no-header", is_flag=True, help="The first row is data: question, answer, category.")
    @click.option(
        "--encoding", metavar="NAME", help="The file's text encoding, if it is not detected rightly."
    )
    @wraps(command)
    def gather(**options: Any) -> Any:
        given = {name: options.pop(name) for name in ("column", "no_header", "encoding")}
        return command(reading={name: value for name, value in given.items() if value}, **options)

    return gather


def _setting(name: str, purpose: str, **details: Any) -> Decorator:
    # No default is set here, so that a preset can tell what the user left open.
    default = getattr(Settings, name.replace("-", "_"), None)
    shown = "" if default in (None, ()) else f"  [default: {default}]"
    return click.option(f"--{name}", help=purpose + shown, **details)


category_separator_option = _setting(
    "category-separator", "What separates a category's levels.", metavar="TEXT"
)

settings_options = _together(
    _setting(
        "effort", "`fast` asks without the transformer; `best` fine-tunes it.", type=click.Choice(EFFORTS)
    ),
    precision_option,
    _setting("encoder", "A sentence encoder's hub name or folder. By default, by language.", metavar="NAME"),
    category_separator_option,
    _setting("seed", "The seed of all random choices.", type=int, metavar="N"),
    _setting(
        "preset", "A paper's final system. Other options override it.", type=click.Choice(list(PRESETS))
    ),
    _setting("classifier", "What predicts the category.", metavar="NAME"),
    _setting("checkpoint", "The transformer that a classifier fine-tunes.", metavar="NAME"),
    _setting("vectors", "Word vectors: a file, a hub name, or `archive` to fit them.", metavar="NAME"),
    _setting("epochs", "The most passes of training.", type=int, metavar="N"),
    _setting("batch-size", "Questions in each training step.", type=int, metavar="N"),
    _setting("learning-rate", "The peak learning rate of training.", type=float, metavar="RATE"),
    _setting("matcher", "What scores the answers, or a sum such as tfidf+word2vec.", metavar="NAME"),
    _setting("distance", "How the papers' matchers compare vectors.", type=click.Choice(DISTANCES)),
    _setting("stop-words", "Words for the papers' matchers to ignore, one a line.", metavar="FILE"),
    _setting("routing", "How the predicted category narrows the search.", type=click.Choice(ROUTINGS)),
    _setting("route-level", "The category level that hard routing searches.", type=int, metavar="N"),
    _setting(
        "augment",
        "Add training rows: eda, eda-all, wda or meta. Repeatable.",
        metavar="NAME",
        multiple=True,
        callback=lambda context, parameter, names: names or None,
    ),
    _setting("augment-to", "The size that augmentation tops each class up to.", type=int, metavar="N"),
    _setting("synonyms", "Synonyms for eda: a WordNet, or your own list.", metavar="PATH"),
)
"""Gives `preset` and every field of `Settings`, `None` if not given: the arguments of `from_options`."""
