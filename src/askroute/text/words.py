"""Words of English, and morphemes of Korean."""

import re
import threading

from askroute.text.normal import is_korean

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_local = threading.local()


def _parsed(text: str, options: str) -> str:
    # A tagger keeps the sentence that it is parsing, so each thread has its own.
    taggers = vars(_local)
    if options not in taggers:
        import mecab_ko

        taggers[options] = mecab_ko.Tagger(options)
    return taggers[options].parse(text)


def spaced(text: str) -> str:
    """A normalised text with its Korean morphemes set apart by spaces."""
    return _parsed(text, "-Owakati").strip() if is_korean(text) else text


def words(text: str) -> list[str]:
    """The lower-case words of a normalised text, without punctuation. One-letter words stay."""
    return _WORD.findall(spaced(text).lower())


def korean_nouns(text: str) -> list[str]:
    """The common, proper and foreign nouns of a normalised text, in lower case."""
    morphemes = (line.partition("\t") for line in _parsed(text, "").splitlines())
    return [word.lower() for word, _, tags in morphemes if tags.startswith(("NNG", "NNP", "SL"))]


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())
