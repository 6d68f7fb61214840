"""Ids that come from content alone, so that they survive rebuilding and reordering a file."""

from hashlib import blake2b

from askroute.records import Category


def answer_id(text: str) -> str:
    """The id of an answer that was given none."""
    return _digest("a", text)


def entry_id(question: str, answer_id: str | None, category: Category) -> str:
    """Two rows are the same entry when they have the same id."""
    return _digest("e", question, answer_id or "", *category)


def ticket_id(question: str, reply: str | None, category: Category) -> str:
    return _digest("t", question, reply or "", *category)


def _digest(kind: str, *parts: str) -> str:
    # Stored text never holds NUL, so parts cannot run into each other.
    content = "\0".join(parts).encode("utf-8", "surrogatepass")
    return f"{kind}_{blake2b(content, digest_size=8).hexdigest()}"
