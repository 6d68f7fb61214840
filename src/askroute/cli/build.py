"""`askroute build` and `askroute refit`."""

from pathlib import Path
from typing import Any

import click

import askroute
from askroute.cli import options
from askroute.cli.info import report_archive
from askroute.cli.output import command_line, say, say_reading, say_skipped


@click.command("build")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "-o", "--output", "location", metavar="ARCHIVE", required=True, help="A folder or PostgreSQL URL."
)
@options.history_option
@click.option(
    "--force", is_flag=True, help="Replace an archive that has been edited. Its entries are exported first."
)
@options.json_option
@options.ray_option
@options.reading_options
@options.import_options
@options.settings_options
def build(
    files: tuple[Path, ...], location: str, as_json: bool, reading: dict[str, Any], **given: Any
) -> None:
    """Build an archive from files of questions, answers and categories.

    \b
    Examples:
      askroute build faq.csv -o faq.askroute
      askroute build faq.xlsx -o faq.askroute --column question=제목 --column answer=내용
      askroute build faq.csv -o faq.askroute --history tickets.csv --precision 0.98
      askroute build faq.csv -o paper.askroute --preset classify-then-match
    """
    with askroute.Archive.build(list(files), location, **reading, **given) as archive:
        read = archive.reading
        assert read is not None
        say_reading(read)
        say_skipped(archive.skipped_tickets)
        if archive.backup:
            say(f"The entries that it replaced are in {archive.backup}.")
        skipped = [{"file": str(row.file), "line": row.line, "reason": row.reason} for row in read.skipped]
        report_archive(archive, as_json, rows=read.rows, duplicates=read.duplicates, skipped=skipped)
        if not as_json:
            say(f"\nTry it: {command_line('ask', archive.location)}")


@click.command("refit")
@options.archive_argument
@options.precision_option
@click.option(
    "--traffic",
    type=options.PATH,
    metavar="FILE",
    help="Real questions with their right answers, blank if there is none, to calibrate decisions on.",
)
@click.option(
    "--forget",
    type=click.Choice(["history", "traffic"]),
    multiple=True,
    help="First drop the stored past tickets, or the traffic labels. Repeatable.",
)
@options.json_option
@options.reading_options
def refit(location: str, as_json: bool, reading: dict[str, Any], **given: Any) -> None:
    """Fit the models again to the entries as they are now.

    The archive goes on answering meanwhile. This also restores damaged model files.

    \b
    Examples:
      askroute refit faq.askroute
      askroute refit faq.askroute --precision 0.98 --traffic last_week.csv
    """
    with askroute.Archive.open(location) as archive:
        say_skipped(archive.refit(**given, **reading))
        report_archive(archive, as_json)
