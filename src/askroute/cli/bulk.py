"""Answering a file of questions in chunks, so that memory does not grow with its length."""

import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from askroute.cli.output import json_line, say, say_skipped, write_utf8
from askroute.formats import ReadOptions, TableWriter, read_questions
from askroute.progress import task
from askroute.records import Reply
from askroute.text.display import counted, excerpt, printable
from askroute.text.markup import plain_text

if TYPE_CHECKING:
    from askroute.engine import Model

CHUNK = 4096
Row = tuple[str, Sequence[Any]]
Render = Callable[[Reply], Any]


def _line(reply: Reply) -> str:
    found = ""
    if reply.answers and reply.offer:
        found = plain_text(reply.answers[0].text or "") or reply.answers[0].id
    cells = [excerpt(cell or "", 100) for cell in (reply.question, reply.category, found)]
    return printable("\t".join([reply.decision, f"{reply.confidence:.0%}", *cells])) + "\n"


def _json(reply: Reply) -> str:
    return json_line(reply.to_dict())


def _result_header(taken: Sequence[str], top: int) -> list[str]:
    names = ["decision", "confidence", "offer", "category", "category_confidence"]
    for rank in range(1, top + 1):
        names += [name if rank == 1 else f"{name}_{rank}" for name in ("answer_id", "answer", "score")]
    used = {name.strip().casefold() for name in taken}
    header = []
    for name in names:
        while name in used:
            name = f"predicted_{name}"
        header.append(name)
    return header


def _cells(top: int, reply: Reply) -> list[Any]:
    sure = reply.category_confidence
    cells = [reply.decision, round(reply.confidence, 4), reply.offer, reply.category, sure and round(sure, 4)]
    for answer in reply.answers:
        cells += [answer.id, answer.text, round(answer.score, 4)]
    return cells + [None] * 3 * (top - len(reply.answers))


def _answer(
    asking: dict[str, Any], render: Render, model: "Model", questions: list[str]
) -> tuple[list[Any], Counter[str]]:
    """Replies are rendered where they are made, so that Ray's workers share that cost too."""
    replies = model.ask_many(questions, **asking)
    return [render(reply) for reply in replies], Counter(reply.decision for reply in replies)


def _chunks(rows: Iterable[Row], size: int, waiting: deque[list[Row]]) -> Iterator[list[str]]:
    """The questions, chunk by chunk. Each chunk's rows wait for its results."""
    remaining = iter(rows)
    while chunk := list(islice(remaining, size)):
        waiting.append(chunk)
        yield [question for question, _ in chunk]


def ask_file(
    model: "Model",
    file: Path,
    options: ReadOptions,
    asking: dict[str, Any],
    *,
    as_json: bool,
    output: Path | None,
    ray: str | None,
) -> None:
    """Write a result for each row, in order. `asking` holds the keyword arguments of `ask_many`."""
    model.ask_many([], **asking)  # a wrong filter fails before a cluster starts
    piped = str(file) == "-"
    stream = read_questions("-" if piped else file, options)
    waiting: deque[list[Row]] = deque()
    chunks = _chunks(stream, 1 if piped and sys.stdin.isatty() else CHUNK, waiting)
    render: Render = partial(_cells, asking["top"]) if output else _json if as_json else _line
    work = partial(_answer, asking, render)
    decisions: Counter[str] = Counter()
    with ExitStack() as stack:
        if output:
            header = [*stream.header, *_result_header(stream.header, asking["top"])]
            table = stack.enter_context(TableWriter(output, header))
        results: Iterable[tuple[list[Any], Counter[str]]] = (work(model, chunk) for chunk in chunks)
        if ray:
            from askroute import cluster

            stack.enter_context(cluster.connected(ray))
            results = stack.enter_context(closing(cluster.spread(cluster.Parcel.of(model), work, chunks)))
        # A bar would be drawn over results that scroll past on the same screen.
        advance = stack.enter_context(task("Answering")) if output or not sys.stdout.isatty() else None
        for rendered, counts in results:
            rows = waiting.popleft()
            if output:
                for (_, given), cells in zip(rows, rendered, strict=True):
                    table.write([*given, *cells])
            elif as_json:
                write_utf8("".join(rendered))
            else:
                click.echo("".join(rendered), nl=False)
            decisions += counts
            if advance:
                advance(len(rows))
    say_skipped(stream.skipped)
    if not as_json:
        tally = ", ".join(f"{decisions[name]:,} {name}" for name in ("answer", "clarify", "unknown"))
        say(f"{counted(decisions.total(), 'question')}: {tally}." + (f" Wrote {output}." if output else ""))
