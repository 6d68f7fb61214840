"""A table of word vectors, and the published files that hold them."""

import io
import zipfile
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from askroute.arrays import Floats
from askroute.errors import InputError, ModelError
from askroute.progress import task
from askroute.text.normal import Language
from askroute.text.vocabulary import Documents, Vocabulary

ARCHIVE = "archive"
"""The `--vectors` that fits GloVe on the archive's own text."""
STANFORD_GLOVE = "stanfordnlp/glove"
_STANFORD_FILE = "glove.6B.zip"
_COMMON_WORDS = 50_000
"""Files list words commonest first. These many are kept for new questions, besides the archive's own."""
_CHOICES = "Give a GloVe text or zip file, a hub name (OWNER/NAME/FILE), or 'archive' to fit GloVe here."


@dataclass(frozen=True)
class WordVectors:
    vocabulary: Vocabulary
    vectors: Floats

    def mean(self, documents: Documents) -> Floats:
        """Each document's mean word vector, or zeros if none of its words is known."""
        counts = self.vocabulary.counts(documents).astype(np.float32)
        return counts @ self.vectors / np.maximum(counts.sum(axis=1), 1)[:, None]


def vectors_source(vectors: str | None, language: Language) -> str:
    """What `--vectors` stands for. Stanford's vectors know only English."""
    return vectors or (STANFORD_GLOVE if language == "en" else ARCHIVE)


def read_vectors(source: str, wanted: Collection[str]) -> WordVectors:
    """The wanted words and the commonest ones, from a file or the hub. Words are put in lower case."""
    path = _locate(source)
    try:
        with task(f"Reading {path.name}"):
            if path.suffix.lower() != ".zip":
                with path.open(encoding="utf-8-sig") as lines:
                    return _parse(lines, wanted)
            with zipfile.ZipFile(path) as bundle:
                # Stanford's zips hold the same words at several widths, and the widest is best.
                member = max(bundle.infolist(), key=lambda info: info.file_size)
                with io.TextIOWrapper(bundle.open(member), encoding="utf-8-sig") as lines:
                    return _parse(lines, wanted)
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read as word vectors: {error}. {_CHOICES}") from error


def _locate(source: str) -> Path:
    path = Path(source).expanduser()
    if path.is_file():
        return path
    parts = (f"{source}/{_STANFORD_FILE}" if source == STANFORD_GLOVE else source).split("/", 2)
    # A mistyped path must not be sent to the hub as a name.
    if len(parts) < 3 or path.is_absolute() or Path(parts[0]).exists():
        raise InputError(f"--vectors {source} is not a file. {_CHOICES}")

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    name, file = "/".join(parts[:2]), parts[2]
    try:
        cached = try_to_load_from_cache(name, file)
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, file))
    except (OSError, ValueError) as error:
        raise ModelError(
            f"--vectors {source} is not a file, and {file} could not be downloaded from {name} on the "
            f"Hugging Face hub. {_CHOICES}"
        ) from error


def _parse(lines: Iterable[str], wanted: Collection[str]) -> WordVectors:
    found: dict[str, Floats] = {}
    width = 0
    for number, line in enumerate(lines, start=1):
        word, _, rest = line.rstrip().partition(" ")
        word = word.lower()
        if not rest or word in found or (len(found) >= _COMMON_WORDS and word not in wanted):
            continue
        values = rest.split(" ")
        if number == 1 and len(values) == 1:  # word2vec's and fastText's "count width" header
            continue
        width = width or len(values)
        if len(values) > width:  # a few words of GloVe 840B hold spaces
            continue
        try:
            found[word] = np.array(values, np.float32).reshape(width)
        except ValueError:
            raise ValueError(f"line {number} is not a word followed by {width} numbers") from None
    if not found:
        raise ValueError("it holds none")
    vectors = np.stack(list(found.values()))
    if not np.isfinite(vectors).all():
        raise ValueError("some of its numbers are not finite")
    return WordVectors(Vocabulary(found), vectors)
