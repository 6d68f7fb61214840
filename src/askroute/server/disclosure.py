"""What a caller may learn of the stored questions, which are often customers' own words."""

import traceback
from typing import Any

from askroute.records import Reply

_PUBLIC_FIELDS = ("id", "text", "category", "score")

FILTER_REFUSAL = "Filters on metadata need the admin key, or a server started with --expose-stored."
"""A filter would let a caller guess at metadata, one value at a time."""


def disclose(reply: Reply, *, stored: bool) -> dict[str, Any]:
    """The reply as JSON-ready values; without `stored`, less its matched questions and metadata."""
    shown = reply.to_dict()
    if not stored:
        shown["answers"] = [{name: answer[name] for name in _PUBLIC_FIELDS} for answer in shown["answers"]]
    return shown


def describe_crash(error: BaseException) -> str:
    """A traceback without the exception's message, which could quote a question."""
    return f"{type(error).__name__} at:\n{''.join(traceback.format_tb(error.__traceback__))}".rstrip()
