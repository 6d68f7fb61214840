"""`askroute export` and `askroute copy`."""

from pathlib import Path

import click

import askroute
from askroute.cli import options
from askroute.cli.output import say
from askroute.text.display import counted


@click.command("export")
@options.archive_argument
@options.output_option("The .csv, .tsv, .xlsx or .jsonl file to write.", required=True)
def export(location: str, output: Path) -> None:
    """Write the entries to a file that builds the same archive.

    \b
    Examples:
      askroute export faq.askroute -o faq.xlsx
    """
    with askroute.Archive.open(location) as archive:
        say(f"Wrote {counted(archive.export(output), 'entry', 'entries')} to {output}.")


@click.command("copy")
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
def copy(source: str, target: str) -> None:
    """Copy an archive to a new folder or PostgreSQL database.

    \b
    Examples:
      askroute copy faq.askroute backup.askroute
      askroute copy faq.askroute postgresql://askroute@localhost/faq
    """
    with askroute.Archive.open(source) as archive:
        say(f"Copied {archive.location} to {archive.copy(target)}.")
