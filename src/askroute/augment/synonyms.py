"""Synonyms from English WordNet, an Open Multilingual Wordnet file, or a user's own list."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from askroute.errors import InputError
from askroute.text.normal import Language, normalise
from askroute.text.stop_words import read_text

Synonyms = dict[str, list[str]]

_PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
# WNSEARCHDIR is WordNet's own variable; the other is where Debian's wordnet-base installs it.
_DEBIAN_WORDNET = "/usr/share/wordnet"
_OMW_LEMMA = re.compile(r"^(\d{8}-[a-z])\t(?:[\w-]+:)?lemma\t([^\t\n]+)", re.MULTILINE)
_CHOICES = (
    "Give --synonyms a WordNet folder (with data.noun in it), an Open Multilingual Wordnet .tab file, or a "
    "file with one comma-separated group of synonyms a line. --augment wda needs none."
)


def read_synonyms(source: str | None, language: Language, wanted: Collection[str]) -> Synonyms:
    """The synonyms of those of the wanted lower-case words that have any."""
    if source is None:
        source = os.environ.get("WNSEARCHDIR", _DEBIAN_WORDNET)
        if language == "ko":
            raise InputError(f"EDA has no Korean synonyms of its own. {_CHOICES}")
        if not Path(source).is_dir():
            raise InputError(f"EDA found no English WordNet in {source} (Debian's wordnet-base). {_CHOICES}")
    path = Path(source).expanduser()
    synonyms: dict[str, set[str]] = defaultdict(set)
    for group in _wordnet_groups(path) if path.is_dir() else _file_groups(path):
        for word in group:
            if word.lower() in wanted:
                synonyms[word.lower()].update(other for other in group if other.lower() != word.lower())
    found = {word: sorted(others) for word, others in synonyms.items() if others}
    if not found:
        raise InputError(f"{path} has no synonym for any word of the questions. {_CHOICES}")
    return found


def _wordnet_groups(folder: Path) -> Iterator[list[str]]:
    """A line of wndb(5) is: offset, file, type, the count of words in hex, then each word and a number."""
    for part in _PARTS_OF_SPEECH:
        for line in read_text(folder / f"data.{part}", "synonyms").splitlines():
            if found := re.match(r"\d{8} \d\d \w ([0-9a-f]{2}) (.*)", line):
                end = 2 * int(found[1], 16)
                # An adjective may end in a mark of where it stands, such as "(p)".
                yield [word.partition("(")[0].replace("_", " ") for word in found[2].split(" ", end)[:end:2]]


def _file_groups(path: Path) -> Iterable[list[str]]:
    text = read_text(path, "synonyms")
    senses = defaultdict(list)
    for sense, lemma in _OMW_LEMMA.findall(text):
        senses[sense].append(lemma)
    groups = senses.values() or [re.split("[,\t]", line) for line in text.splitlines() if line[:1] != "#"]
    return [list(filter(None, map(normalise, group))) for group in groups]
