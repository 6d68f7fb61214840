"""`askroute eval`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import askroute
from askroute.cli import options
from askroute.cli.output import print_json, say, say_skipped
from askroute.errors import InputError
from askroute.records import LabelledQuestion
from askroute.text.display import counted

if TYPE_CHECKING:
    from askroute.evaluation import Evaluation
    from askroute.evaluation.blocks import Block


@click.command("eval")
@options.archive_argument
@click.argument("file", required=False, type=options.PATH)
@click.option(
    "--unanswerable", type=options.PATH, metavar="FILE", help="Questions that have no stored answer."
)
@click.option(
    "--folds", type=click.IntRange(min=2), default=5, metavar="N", help="With no FILE.  [default: 5]"
)
@click.option(
    "--give-category",
    type=click.IntRange(min=0),
    default=0,
    metavar="LEVELS",
    help="Ask with this many levels of each question's true category, as if chosen from a menu.",
)
@click.option(
    "--min-hit-at-1",
    "minimum",
    type=click.FloatRange(0, 1),
    metavar="SHARE",
    help="Exit with status 1 if hit@1 (for a plain classifier, accuracy) is lower.",
)
@click.option("--against", metavar="OTHER_ARCHIVE", help="List the questions that it answers differently.")
@options.show_option
@options.json_option
@options.report_option
@options.reading_options
def evaluate(
    location: str,
    file: Path | None,
    unanswerable: Path | None,
    folds: int,
    give_category: int,
    minimum: float | None,
    against: str | None,
    show: int,
    as_json: bool,
    report: Path | None,
    reading: dict[str, Any],
) -> None:
    """Score an archive on a test file, or by cross-validation.

    FILE has a question on each row, with its right answer_id (several joined by |), answer or category.
    A row with none of them is unanswerable.

    \b
    Examples:
      askroute eval faq.askroute
      askroute eval faq.askroute test.csv --unanswerable offtopic.txt --report eval.html
      askroute eval new.askroute test.csv --against live.askroute --min-hit-at-1 0.9
    """
    from askroute import evaluation
    from askroute.evaluation import layout
    from askroute.evaluation.report import REPORT_ROWS, write_report

    if against and not file:
        raise click.UsageError("--against needs a test FILE to ask both archives.")
    with askroute.Archive.open(location) as archive:
        answers = archive.answers()
        labelled = _test_questions(archive, file, unanswerable, reading)
        if file:
            result = evaluation.evaluate(archive.model, labelled, give_category=give_category)
        else:
            result = _cross_validated(archive, labelled, folds, give_category)
        stored = Counter(entry.category for entry in archive.entries()) if report else {}
        separator, title = archive.settings.category_separator, f"Evaluation of {archive.location}"
    changes = None
    if against:
        with askroute.Archive.open(against) as other:
            changes = result.changes_from(
                evaluation.evaluate(other.model, labelled, give_category=give_category)
            )
            against, answers = other.location, other.answers() | answers

    def lists(limit: int) -> "list[Block]":
        changed = [] if changes is None else [layout.change_table(changes, str(against), answers, limit)]
        return [layout.mistake_table(result, answers, limit), *changed]

    if report:
        charts = layout.evaluation_charts(result, stored, separator)
        blocks: list[Block] = [*layout.score_tables(result), *charts, *lists(REPORT_ROWS)]
        write_report(report, title, blocks, subtitle=layout.summary(result))
        say(f"Wrote {report}.")
    if as_json:
        print_json(result.to_dict() | ({} if changes is None else {"changes": changes}))
    else:
        from askroute.cli import terminal

        terminal.show(terminal.text(layout.summary(result)), "")
        terminal.show_tables([*layout.score_tables(result), *lists(show)])
    if minimum is not None:
        _gate(result, minimum)


def _test_questions(
    archive: "askroute.Archive", file: Path | None, unanswerable: Path | None, reading: dict[str, Any]
) -> list[LabelledQuestion]:
    from askroute.formats import read_labelled, read_questions

    read_options, answers = archive.read_options(**reading), archive.answers()
    labelled: list[LabelledQuestion] = []
    if file:
        labelled += (found := read_labelled(file, read_options, answers))
        say_skipped(found.skipped)
        read_options = read_options.for_another_file()
    lost = sum(answers.keys().isdisjoint(item.answer_ids) for item in labelled if item.answer_ids)
    if answers and lost:
        say(f"The archive lacks the right answer to {counted(lost, 'test question')}, which count as wrong.")
    if unanswerable:
        stream = read_questions(unanswerable, read_options)
        labelled += [LabelledQuestion(question) for question, _ in stream if question.strip()]
    return labelled


def _cross_validated(
    archive: "askroute.Archive", unanswerable: list[LabelledQuestion], folds: int, give_category: int
) -> "Evaluation":
    from askroute.evaluation import cross_validate

    return cross_validate(
        archive.entries(),
        archive.settings,
        folds=folds,
        previous=archive.model,
        tickets=archive.tickets(),
        unanswerable=unanswerable,
        give_category=give_category,
    )


def _gate(result: "Evaluation", minimum: float) -> None:
    name, score = ("hit@1", result.hit_at["1"]) if result.hit_at else ("Accuracy", result.accuracy)
    if score is None:
        raise InputError("--min-hit-at-1 has nothing to check: no test question has a label.")
    if score < minimum:
        raise click.ClickException(f"{name} is {score:.4f}, below the minimum of {minimum:g}.")
