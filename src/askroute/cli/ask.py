"""`askroute ask`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import askroute
from askroute.cli import options
from askroute.cli.output import print_json, say
from askroute.errors import InputError
from askroute.records import Reply


@click.command("ask")
@options.archive_argument
@click.argument("question", required=False)
@click.option(
    "--top", type=click.IntRange(min=1), default=3, metavar="N", help="How many answers.  [default: 3]"
)
@click.option("--category", metavar="PATH", help="Search only this category and those under it.")
@options.where_option("Search only entries with this metadata. Repeatable.")
@click.option("--file", type=options.PATH, help="A table of questions, or one a line in .txt or on `-`.")
@options.output_option("With --file: write its columns and the results as .csv, .tsv, .xlsx or .jsonl.")
@options.json_option
@options.ray_option
@options.reading_options
def ask(
    location: str,
    question: str | None,
    file: Path | None,
    output: Path | None,
    as_json: bool,
    ray: str | None,
    reading: dict[str, Any],
    **asking: Any,
) -> None:
    """Answer a question, a file of them, or those typed at a prompt.

    \b
    Examples:
      askroute ask faq.askroute "my card never came"
      askroute ask faq.askroute "how do I cancel?" --category tv --json
      askroute ask faq.askroute --file inbox.csv -o routed.csv
      cat questions.txt | askroute ask faq.askroute --file - --json
    """
    if file is None and (output or ray or reading):
        raise click.UsageError("-o, --ray, --column, --no-header and --encoding go with --file.")
    if file is not None and question is not None:
        raise click.UsageError("Give a QUESTION or --file, not both.")
    if output and as_json:
        raise click.UsageError("Give --json or -o, not both. For JSON in a file, use -o OUT.jsonl.")
    with askroute.Archive.open(location) as archive:
        if file is not None:
            from askroute.cli.bulk import ask_file

            read_options = archive.read_options(**reading)
            ask_file(archive.model, file, read_options, asking, as_json=as_json, output=output, ray=ray)
        elif question is not None:
            _print(archive.ask(question, **asking), as_json)
        else:
            archive.ask_many([], **asking)  # a wrong filter fails before anything is typed
            for typed in _typed():
                try:
                    _print(archive.ask(typed, **asking), as_json)
                except InputError as error:
                    say(str(error))


def _print(reply: Reply, as_json: bool) -> None:
    if as_json:
        print_json(reply.to_dict())
    else:
        from askroute.cli.replies import show_reply

        show_reply(reply)


def _typed() -> Iterator[str]:
    """Each line as it comes. A program that pipes them in gets no prompt, and a reply to blank ones too."""
    if not sys.stdin.isatty():
        yield from (line.rstrip("\r\n") for line in sys.stdin)
        return
    with suppress(ImportError):
        import readline  # noqa: F401  (gives `input` editing and history)
    say("Type a question. Ctrl-C ends.")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if line := input("\n? " if sys.stdout.isatty() else "").strip():
                yield line
    say("")
