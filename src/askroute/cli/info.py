"""`askroute info`, and the summary that other commands end with."""

from collections.abc import Iterator
from typing import Any

import click

import askroute
from askroute.cli import options
from askroute.cli.output import print_json
from askroute.settings import Settings
from askroute.text.display import counted

_LOW_COVERAGE = 0.3
_LANGUAGES = {"en": "English", "ko": "Korean", "other": "mixed or other"}


@click.command("info")
@options.archive_argument
@options.json_option
def info(location: str, as_json: bool) -> None:
    """Show what an archive holds, and how much it can answer.

    \b
    Examples:
      askroute info faq.askroute
      askroute info faq.askroute --json
    """
    with askroute.Archive.open(location) as archive:
        report_archive(archive, as_json)


def report_archive(archive: "askroute.Archive", as_json: bool, **more: Any) -> None:
    """`more` goes only into the JSON."""
    details = archive.info()
    if as_json:
        print_json(details | more)
    else:
        from askroute.cli.terminal import facts, show

        show(facts(_facts(details)))


def contents(details: dict[str, Any]) -> str:
    nouns = {
        "entries": ("entry", "entries"),
        "answers": ("answer", "answers"),
        "categories": ("category", "categories"),
        "tickets": ("past ticket", "past tickets"),
        "traffic": ("traffic label", "traffic labels"),
        "review": ("question to review", "questions to review"),
    }
    return ", ".join(counted(details[key], *noun) for key, noun in nouns.items() if details[key]) or "nothing"


def _decisions(decisions: dict[str, Any]) -> Iterator[tuple[str, str]]:
    target, measured = f"{decisions['precision'] * 100:g}% precision", decisions["from_traffic"]
    if decisions["coverage"] is None:
        yield "Can answer", f"a share of questions that is not known yet; it aims at {target}"
    else:
        share = f"{decisions['coverage']:.0%} of questions at {target}"
        advice = (
            ". More wordings for each answer, or a lower --precision, would raise that."
            if decisions["coverage"] < _LOW_COVERAGE
            else ""
        )
        yield "Can answer", (share if measured else f"an estimated {share}") + advice
    basis = decisions["basis"]
    yield "Based on", basis if measured else f"{basis}. Measure it with `askroute refit --traffic FILE`."


def _fine_tuning(tuning: dict[str, Any]) -> str:
    why = tuning.get(
        "reason"
    ) or "{before:.1%} right before, {after:.1%} after, on {questions:,} held-out questions".format(**tuning)
    return f"{'kept' if tuning['kept'] else 'not kept'}: {why}"


def _facts(details: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Archive", details["location"]
    yield "Holds", contents(details)
    if model := details["model"]:
        yield "Language", _LANGUAGES[model["language"]]
        if model["encoder"]:
            yield "Encoder", model["encoder"]
        if tuning := model.get("fine_tuning"):
            yield "Fine-tuning", _fine_tuning(tuning)
        yield from _decisions(model["decisions"])
    defaults = Settings().to_dict()
    chosen = [
        f"--{name.replace('_', '-')} {item}"
        for name, value in details["settings"].items()
        if value != defaults[name]
        for item in (value if isinstance(value, list) else [value])
    ]
    if chosen:
        yield "Settings", " ".join(chosen)
    fitted = f"{details['fitted_at']}, {details['model_bytes'] / 1e6:,.1f} MB"
    if details["edits_since_fit"]:
        fitted += f"; {counted(details['edits_since_fit'], 'edit')} since"
    yield "Fitted", fitted + (". Run `askroute refit`." if details["needs_refit"] else "")
    if details["problem"]:
        yield "Problem", details["problem"]
