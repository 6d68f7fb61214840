"""Texts to sentence vectors."""

import os
import shutil
import tempfile
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self
from urllib.parse import quote

import numpy as np
from tokenizers import Tokenizer

from askroute import progress
from askroute.arrays import Floats, Ints, load_array, load_json
from askroute.encoder.pooling import DENSE_ACTIVATIONS, LEADING_TOKENS, POOLINGS, layer_summary, unit_length
from askroute.encoder.runtime import on_cores, open_session
from askroute.encoder.unigram import PieceTable
from askroute.errors import InputError, ModelError
from askroute.text.gist import without_middle

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

CONVERSION = 1
"""Names the cache's folder. Raise it whenever a checkpoint would be converted differently."""

BATCH_TOKENS = 256
"""Enough to spread a run's fixed cost, and few enough for its activations to stay in the cache."""

TEXTS_AT_ONCE = 8192
SHOW_PROGRESS_FROM = 500
INNER_DEPTH = 0.6
"""The layer this far up tells the kind of a question as well as all the layers together."""

BULK_FROM = 2000

bulk_runner: ContextVar[Callable[..., Any] | None] = ContextVar("bulk_runner", default=None)
"""Takes large inputs elsewhere: `runner(encoder, method, texts, **options)` is that method's result."""


def _runner_for(texts: Sequence[str]) -> Callable[..., Any] | None:
    return bulk_runner.get() if len(texts) >= BULK_FROM else None


def default_encoder(language: str) -> str:
    """The hub name of the encoder for archives in `language`: "en", or anything else."""
    model = "all-MiniLM-L6-v2" if language == "en" else "paraphrase-multilingual-MiniLM-L12-v2"
    return f"sentence-transformers/{model}"


def cache_folder() -> Path:
    """Where converted checkpoints are kept."""
    base = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "askroute"
    return Path(os.environ.get("ASKROUTE_CACHE") or base).expanduser() / f"encoders-{CONVERSION}"


class _Network(NamedTuple):
    session: "InferenceSession"
    words: Ints
    word_scales: Floats
    positions: Floats
    dense: list[Floats]


class Encoder:
    """A sentence encoder in a folder. Its graph and tokenizer are read on first use.

    A text's result is the same whatever else is in the batch. Threads may share an encoder.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opening = threading.Lock()
        self._opened: _Network | None = None
        try:
            description = load_json(folder / "encoder.json")
        except (OSError, ValueError) as error:
            raise self._damaged(error) from error
        self.name: str = description["name"]
        self.fingerprint: str = description["fingerprint"]
        self.dimension: int = description["dimension"]
        self.depth: int = description["depth"]
        self.inner_width: int = (2 + LEADING_TOKENS) * description["width"]
        self.pooling: list[str] = description["pooling"]
        self._dense: list[str] = description["dense"]
        self.prompts: dict[str, str] = description["prompts"]
        self._has_piece_table: bool = description["piece_table"]

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Open what `save` wrote."""
        return cls(Path(folder))

    @classmethod
    def from_checkpoint(cls, source: str | Path, *, name: str | None = None) -> Self:
        """Convert a checkpoint's folder, or a model of the Hugging Face hub.

        A hub model is downloaded and converted once. A folder may change, so it is converted each time,
        into a temporary folder that lasts as long as the encoder; `name` then replaces its path as the name.
        """
        local = Path(source).expanduser().is_dir()
        cached = cache_folder() / quote(str(source), safe="")
        if not local and (cached / "encoder.json").is_file():
            return cls(cached)

        from askroute.encoder.checkpoint import resolve
        from askroute.encoder.convert import convert

        checkpoint = resolve(source)
        try:
            if not local:
                cached.parent.mkdir(parents=True, exist_ok=True)
            with progress.task("Preparing the encoder"):
                scratch = Path(tempfile.mkdtemp(prefix="askroute-", dir=None if local else cached.parent))
                try:
                    convert(checkpoint, scratch, (local and name) or str(source))
                except BaseException:
                    shutil.rmtree(scratch)
                    raise
        except OSError as error:
            raise ModelError(
                f"The converted encoder cannot be written ({error}). "
                f"Set {'TMPDIR' if local else 'ASKROUTE_CACHE'} to a writable folder with room."
            ) from error
        if local:
            encoder = cls(scratch)
            weakref.finalize(encoder, shutil.rmtree, scratch, ignore_errors=True)
            return encoder
        try:
            scratch.rename(cached)
        except OSError:  # another process converted it meanwhile
            shutil.rmtree(scratch)
        return cls(cached)

    def save(self, folder: Path) -> None:
        """Write a copy that needs neither the checkpoint nor a network."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path in self._folder.iterdir():
            shutil.copyfile(path, Path(folder) / path.name)

    def warm(self) -> None:
        """Read everything now. Encoding then no longer needs the folder."""
        self.encode(["", ""])  # a lone text might not load the tokenizer

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """It neither pads nor truncates, and is shared: do not change its settings."""
        try:
            return Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        except Exception as error:  # tokenizers raises plain Exception
            raise self._damaged(error) from error

    @cached_property
    def token_table(self) -> tuple[Ints, Floats]:
        """Each token id's input embedding, as memory-mapped int8 rows and the scale of each row."""
        return self._array("words"), self._array("word_scales")

    def encode(self, texts: Sequence[str], *, documents: bool = False) -> Floats:
        """Unit vectors, `[texts, dimension]`. `documents` picks the prompt for passages.

        A text past the model's length limit loses its middle.
        """
        if runner := _runner_for(texts):
            return runner(self, "encode", texts, documents=documents)
        return unit_length(self._run(texts, "document" if documents else "query")[0])

    def encode_layers(self, texts: Sequence[str]) -> tuple[Floats, Floats]:
        """`encode`'s vectors, and for each text a raw summary of one inner layer, `inner_width` wide.

        It has five blocks: the mean and the maximum over tokens, and the states of the first three tokens.
        """
        if runner := _runner_for(texts):
            return runner(self, "encode_layers", texts)
        vectors, summaries = self._run(texts, "query", inner=True)
        return unit_length(vectors), summaries

    def pooled(self, texts: Sequence[str]) -> Floats:
        """`encode`'s vectors before they are brought to unit length."""
        if runner := _runner_for(texts):
            return runner(self, "pooled", texts)
        return self._run(texts, "query")[0]

    def _run(self, texts: Sequence[str], prompt: str, *, inner: bool = False) -> tuple[Floats, Floats]:
        if isinstance(texts, str):
            raise InputError("Give a list of texts to encode, not one string.")
        vectors = np.empty((len(texts), self.dimension), np.float32)
        summaries = np.empty((len(texts), inner * self.inner_width), np.float32)
        if not len(texts):
            return vectors, summaries
        network = self._network()
        layers = {round(INNER_DEPTH * self.depth), self.depth} if inner else {self.depth}
        outputs = [f"layer{layer}" for layer in sorted(layers)]

        def run(batch: tuple[list[int], Ints]) -> int:
            rows, ids = batch
            embeddings = network.words[ids] * network.word_scales[ids, None]
            embeddings += network.positions[: ids.shape[1]]
            states = network.session.run(outputs, {"embeddings": embeddings})
            pooled = np.hstack([POOLINGS[mode](states[-1]) for mode in self.pooling])
            for activation, matrix in zip(self._dense, network.dense, strict=True):
                pooled = DENSE_ACTIVATIONS[activation](pooled @ matrix[:-1] + matrix[-1])
            vectors[rows] = pooled
            if inner:
                summaries[rows] = np.hstack(layer_summary(states[0]))
            return len(rows)

        shown = len(texts) >= SHOW_PROGRESS_FROM
        with progress.task("Encoding", len(texts)) if shown else nullcontext(lambda steps: None) as advance:
            for start in range(0, len(texts), TEXTS_AT_ONCE):
                prompted = [self.prompts[prompt] + text for text in texts[start : start + TEXTS_AT_ONCE]]
                for done in on_cores(run, self._batches(prompted, start, len(network.positions))):
                    advance(done)
        return vectors, summaries

    def _batches(self, texts: list[str], first_row: int, limit: int) -> Iterator[tuple[list[int], Ints]]:
        """Row numbers and token ids. A batch's texts are equally long, so nothing is padded or masked."""
        groups: defaultdict[int, dict[int, list[int]]] = defaultdict(dict)
        for row, ids in enumerate(self._token_ids(texts), first_row):
            ids = without_middle(ids, limit)
            groups[len(ids)][row] = ids
        # Longest first, so that the cores finish together.
        for length, group in sorted(groups.items(), reverse=True):
            rows, matrix = list(group), np.array(list(group.values()))
            size = max(1, BATCH_TOKENS // length)
            for start in range(0, len(rows), size):
                yield rows[start : start + size], matrix[start : start + size]

    def _token_ids(self, texts: list[str]) -> list[list[int]]:
        unloaded = "tokenizer" not in vars(self)
        if (
            unloaded
            and self._has_piece_table
            and len(texts) == 1
            and (ids := self._pieces.token_ids(texts[0]))
        ):
            return [ids]
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts)]

    @cached_property
    def _pieces(self) -> PieceTable:
        try:
            return PieceTable(self._folder)
        except (OSError, ValueError, EOFError) as error:
            raise self._damaged(error) from error

    def _network(self) -> _Network:
        with self._opening:
            if self._opened is None:
                self._opened = _Network(
                    open_session(self._folder / "graph.onnx", optimise=False),
                    *self.token_table,
                    self._array("positions"),
                    [self._array(f"dense{index}") for index in range(len(self._dense))],
                )
            return self._opened

    def _array(self, name: str) -> np.ndarray:
        try:
            return load_array(self._folder, name)
        except (OSError, ValueError, EOFError) as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> ModelError:
        return ModelError(
            f"The encoder in {self._folder} is missing or damaged ({error}). "
            "Build the archive again, or delete that folder if it is in the cache."
        )
