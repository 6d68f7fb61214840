"""Entries for the engine's tests: the sample help desks, and a larger archive made from templates."""

import csv
import itertools
import random
from importlib.resources import files

from askroute.engine.fitting import fit
from askroute.records import Entry
from askroute.settings import Settings


def entry(question, answer_id=None, category="", answer=None, **metadata):
    path = tuple(filter(None, category.split("/")))
    return Entry(f"{question}|{answer_id}|{category}", question, answer_id, answer, path, metadata)


def helpdesk(language="en", phrasings=None, without=(), prefix=""):
    """The first `phrasings` questions of each answer."""
    with (files("askroute") / "samples" / f"helpdesk_{language}.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["answer_id"] not in without]
    rows.sort(key=lambda row: row["answer_id"])
    return [
        entry(row["question"], prefix + answer_id, row["category"], row["answer"])
        for answer_id, group in itertools.groupby(rows, lambda row: row["answer_id"])
        for row in itertools.islice(group, phrasings)
    ]


def fitted(entries, **options):
    extras = {name: options.pop(name) for name in ("traffic", "tickets", "previous") if name in options}
    return fit(entries, Settings(**options), **extras)


def ask(model, question, **options):
    return model.ask_many([question], **options)[0]


def first_ids(replies):
    return [reply.answers[0].id for reply in replies]


def share_right(model, entries):
    replies = model.ask_many([item.question for item in entries])
    return sum(a == item.answer_id for a, item in zip(first_ids(replies), entries, strict=True)) / len(
        entries
    )


_ACTS = {
    "cancel": ["cancel", "stop", "end"],
    "renew": ["renew", "extend", "prolong"],
    "price": ["see the price of", "check the cost of"],
    "move": ["transfer", "hand over"],
}
_THINGS = ["gym pass", "newspaper", "phone plan", "parking permit", "library card", "insurance"]
_OPENINGS = ["How do I", "Can I", "I want to", "Help me", "I need to", "Where can I", "Is it possible to"]
_ENDINGS = ["", "today", "online", "please", "this week"]


def services():
    """24 answers with about 55 phrasings each, enough for a first stage, and 300 more that are not stored."""
    entries = [
        entry(f"{opening} {verb} my {thing} {ending}".strip(), f"{act} {thing}", f"{thing}/{act}", shop=thing)
        for act, verbs in _ACTS.items()
        for verb, thing, opening, ending in itertools.product(verbs, _THINGS, _OPENINGS, _ENDINGS)
    ]
    random.Random(0).shuffle(entries)
    return entries[:1300], entries[-300:]
