"""`askroute compare`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from askroute.cli import options
from askroute.cli.output import print_json, say
from askroute.errors import InputError
from askroute.settings import Settings


@click.command("compare")
@click.argument("train", type=options.PATH)
@click.argument("test", required=False, type=options.PATH)
@click.option(
    "--suite",
    metavar="NAME",
    help="classifiers, augmentation, matchers or routing.  [default: matchers; with no answers, classifiers]",
)
@click.option(
    "--method",
    "methods",
    metavar="NAME",
    multiple=True,
    help="Run only this: `default`, a matcher, a classifier, or CLASSIFIER:CHECKPOINT. Repeatable.",
)
@options.json_option
@options.report_option
@options.reading_options
@options.settings_options
def compare(
    train: Path,
    test: Path | None,
    suite: str | None,
    methods: tuple[str, ...],
    as_json: bool,
    report: Path | None,
    reading: dict[str, Any],
    **settings: Any,
) -> None:
    """Score the papers' methods and the default engine on your data.

    With no TEST, a fifth of TRAIN is held out. A build option applies to each of the papers' methods; one
    that the suite varies, such as --distance, is held at the value given. A full suite fits many models.

    \b
    Examples:
      askroute compare faq.csv --suite routing
      askroute compare train.csv test.csv --suite classifiers --method svm --method transformer:distilbert
      askroute compare train.csv test.csv --suite matchers --report matchers.html
    """
    from askroute.evaluation import compare_layout as layout
    from askroute.evaluation.blocks import Block
    from askroute.evaluation.compare import compare as run_suite
    from askroute.evaluation.report import write_report
    from askroute.formats import ReadOptions, read_entries, read_labelled

    separator = Settings.from_options(**settings).category_separator
    read_options = ReadOptions(category_separator=separator, **reading)
    stored = read_entries(train, read_options)
    labelled = None
    if test:
        # A test file may lack some of the training file's columns.
        like_train = replace(read_options, column={}, remembered=stored.columns)
        answers = {entry.answer_id: entry.answer for entry in stored.entries if entry.answer_id}
        labelled = read_labelled(test, like_train, answers)
    result = run_suite(stored.entries, labelled, suite=suite, methods=methods, **settings)

    tables = layout.comparison_tables(result)
    if as_json:
        print_json(result.to_dict())
    else:
        from askroute.cli import terminal

        terminal.show(terminal.text(layout.summary(result)), "")
        terminal.show_tables(tables)
    if report:
        blocks: list[Block] = [*tables, *layout.comparison_charts(result)]
        write_report(
            report, f"Comparison of {result.suite} on {train.name}", blocks, subtitle=layout.summary(result)
        )
        say(f"Wrote {report}.")
    if all(outcome.error for outcome in result.results):
        raise InputError("No method could be run. The results give the reason for each.")
