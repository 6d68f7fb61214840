"""`askroute audit`."""

from pathlib import Path

import click

import askroute
from askroute.cli import options
from askroute.cli.output import print_json, say
from askroute.text.display import counted


@click.command("audit")
@options.archive_argument
@options.show_option
@options.output_option("Write all entries, with the proposed categories, as a file that `build` accepts.")
@options.json_option
@options.report_option
def audit(location: str, show: int, output: Path | None, as_json: bool, report: Path | None) -> None:
    """Find wrong labels, duplicates, conflicts and thin answers.

    It also proposes a category for each entry that has none. Nothing in the archive changes.

    \b
    Examples:
      askroute audit faq.askroute
      askroute audit faq.askroute --report audit.html
      askroute audit faq.askroute -o categorised.csv
    """
    from askroute import evaluation
    from askroute.evaluation.report import REPORT_ROWS, write_report
    from askroute.formats import write_entries

    with askroute.Archive.open(location) as archive:
        entries = archive.entries()
        found = evaluation.audit(archive.model, entries)
        separator, title = archive.settings.category_separator, f"Audit of {archive.location}"
    if output:
        write_entries(found.with_proposals(entries), output, category_separator=separator)
        say(
            f"Wrote {output}, with a proposed category for {len(found.proposed_categories):,} of its entries."
        )
    if report:
        write_report(
            report, title, found.tables(REPORT_ROWS), subtitle=counted(len(entries), "entry", "entries")
        )
        say(f"Wrote {report}.")
    if as_json:
        print_json(found.to_dict())
    else:
        from askroute.cli.terminal import show_tables

        show_tables(found.tables(show))
