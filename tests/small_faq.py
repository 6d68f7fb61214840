"""A very small FAQ, and ways to look at an archive, for the tests of storing and editing."""

import csv
import time

ROWS = [
    {"question": question, "answer": answer, "category": category}
    for category, answer, questions in [
        ("cards/lost", "Freeze it in the app.", ["I lost my card", "My card was stolen"]),
        ("cards/delivery", "Cards arrive within a week.", ["Where is my card?", "When will my card arrive?"]),
        ("billing", "Refunds take five days.", ["How do I get a refund?", "I want my money back"]),
        ("account", "Use the reset link.", ["I forgot my password", "How do I reset my password?"]),
    ]
    for question in questions
]
GIFT = {"question": "Do you gift wrap?", "answer": "Yes, for two euros.", "category": "orders"}


def write_csv(path, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def entry_of(archive, question):
    (entry,) = (entry for entry in archive.entries() if entry.question == question)
    return entry


def first_answer(archive, question):
    return archive.ask(question).answers[0].text


def table(archive):
    return sorted((e.question, e.answer, "/".join(e.category)) for e in archive.entries())


def as_table(rows):
    return sorted((row["question"], row["answer"], row["category"]) for row in rows)


def folder_bytes(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def eventually(check, seconds=120):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.05)
    return value
