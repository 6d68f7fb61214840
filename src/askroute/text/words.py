"""Words of English, and morphemes of Korean."""

import re
import threading
from typing import Any

from askroute.text.normal import is_korean

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_local = threading.local()


def _tagger() -> Any:
    # A tagger keeps the sentence that it is parsing, so each thread has its own.
    if not hasattr(_local, "tagger"):
        import mecab_ko

        _local.tagger = mecab_ko.Tagger("-Owakati")
    return _local.tagger


def spaced(text: str) -> str:
    """A normalised text with its Korean morphemes set apart by spaces."""
    return _tagger().parse(text).strip() if is_korean(text) else text


def words(text: str) -> list[str]:
    """The lower-case words of a normalised text, without punctuation. One-letter words stay."""
    return _WORD.findall(spaced(text).lower())
