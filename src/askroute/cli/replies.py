"""A reply as a person reads it."""

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table as Grid

from askroute.cli.terminal import show, text
from askroute.records import Answer, Reply
from askroute.text.display import excerpt
from askroute.text.markup import plain_text

_COLOURS = {"answer": "green", "clarify": "yellow", "unknown": "red"}


def _ranked(answers: list[Answer], start: int, *, offered: bool) -> Grid:
    grid = Grid.grid(padding=(0, 1))
    grid.add_column(justify="right")
    grid.add_column(overflow="fold")
    for number, answer in enumerate(answers, start):
        lines = text(excerpt(answer.matched_question, 100), "bold" if offered else "dim")
        lines.append(text(f"  ({answer.id}, {_chance(answer.score)})", "not bold dim"))
        if offered and answer.text:
            lines.append(text("\n" + excerpt(plain_text(answer.text), 200), "not bold"))
        grid.add_row(text(f"{number}.", "dim"), lines)
    return grid


def _body(reply: Reply) -> list[RenderableType]:
    offered, others = reply.answers[: reply.offer], reply.answers[reply.offer :]
    body: list[RenderableType] = []
    if reply.decision == "unknown":
        body.append(text("Nothing stored fits well enough. Hand this one to a person."))
    elif reply.decision == "clarify" and offered:
        body += [text("Which of these is meant?"), _ranked(offered, 1, offered=True)]
    elif offered:
        best = offered[0]
        body.append(text(plain_text(best.text, links=True) if best.text else best.id))
        body.append(text(f'{best.id}, matched "{excerpt(best.matched_question, 100)}"', "dim"))
    if others:
        heading = text("Also considered:" if offered else "Nearest:", "dim")
        body += [heading, _ranked(others, len(offered) + 1, offered=False)]
    return body


def _chance(probability: float) -> str:
    """An estimate is never shown as a certainty."""
    return f"{probability:.0%}" if probability < 0.995 else ">99%"


def show_reply(reply: Reply) -> None:
    heading = text(reply.decision, f"bold {_COLOURS[reply.decision]}")
    heading.append(f"  confidence {_chance(reply.confidence)}", "not bold default")
    if reply.category:
        style = "not bold " + ("default dim" if reply.decision == "unknown" else "cyan")
        heading.append(text(f"  {reply.category} ({_chance(reply.category_confidence or 0)})", style))
    show(heading, *(Padding.indent(part, 2) for part in _body(reply)))
