"""The normal form of a question, and the language that it is written in."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

Language = Literal["en", "ko", "other"]

HANGUL = re.compile("[가-힣ᄀ-ᇿㄱ-ㆎ]")
_OTHER_LETTER = re.compile(r"[^\W\d_a-zA-Z]")
# Controls, zero-width marks, and halves of surrogate pairs, which no tokenizer takes.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b-\u200f\u2060\ufeff\ud800-\udfff]")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


def normalise(text: str) -> str:
    """NFKC with plain quotes, single spaces and nothing invisible. Case is kept for cased encoders."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).translate(_QUOTES)
    return " ".join(text.split())


def verbatim_key(text: str) -> str:
    """What normalised texts share when they differ only in case, spacing, commas or the final stop."""
    return text.lower().replace(", ", "").replace(" ", "").rstrip("?.!~") or text


def is_korean(text: str) -> bool:
    return not text.isascii() and HANGUL.search(text) is not None


def language_of(texts: Sequence[str]) -> Language:
    """The main language: `ko` when most texts hold Hangul, `other` for a mix or a third language."""
    foreign = [text for text in texts if not text.isascii() and _OTHER_LETTER.search(text)]
    korean = sum(map(is_korean, foreign))
    if korean > 0.8 * len(texts):
        return "ko"
    # A stray "café" leaves an archive English; a few Korean questions do not.
    return "other" if korean > 0.002 * len(texts) or len(foreign) > 0.1 * len(texts) else "en"
