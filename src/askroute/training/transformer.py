"""A pretrained transformer that is being fine-tuned, and its export as an `Encoder`."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from askroute.arrays import Ints, save_json
from askroute.encoder import Encoder
from askroute.encoder.checkpoint import resolve
from askroute.encoder.sentence import read_sentence_settings
from askroute.errors import ModelError
from askroute.text.gist import without_middle
from askroute.training.loop import padded

_MOST_TOKENS = 128
_MOST_UNKNOWN = 0.5


def check_tokenizer(tokenizer: Tokenizer, texts: Sequence[str], checkpoint: str) -> None:
    """Refuse a tokenizer that loses most of the texts. Letters count, as a token may swallow a word."""
    unknown = {tokenizer.token_to_id("[UNK]"), tokenizer.token_to_id("<unk>")}
    sample = list(texts[:: len(texts) // 2000 + 1])
    spans = [
        (end - start, token in unknown)
        for encoding in tokenizer.encode_batch(sample)
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True)
    ]
    share = sum(size for size, lost in spans if lost) / max(sum(size for size, _ in spans), 1)
    if share > _MOST_UNKNOWN:
        raise ModelError(
            f"The tokenizer of {checkpoint} turns {share:.0%} of the archive's text into unknown tokens. "
            "Choose a checkpoint for the archive's language, such as mbert."
        )


@contextmanager
def _quietly() -> Iterator[None]:
    """transformers would draw its own bar, and report the pretraining head that is left behind."""
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


class TransformerReader(nn.Module):
    """Reads rows of `texts` into one vector each: the first token's state if the checkpoint pools so, and
    else the mean."""

    def __init__(self, checkpoint: str, texts: Sequence[str]) -> None:
        super().__init__()
        # Converting it first refuses what could be trained but never asked.
        self.pretrained = Encoder.from_checkpoint(checkpoint)
        folder = resolve(checkpoint)
        self._sentence = read_sentence_settings(folder)
        self._pooling = "cls" if self._sentence.pooling == ["cls"] else "mean"
        check_tokenizer(self.pretrained.tokenizer, texts, checkpoint)
        with _quietly():
            self.body = transformers.AutoModel.from_pretrained(
                folder, trust_remote_code=False, weights_only=True, dtype=torch.float32
            )
        self.width: int = self.body.config.hidden_size

        prompted = [self._sentence.prompts["query"] + text for text in texts]
        limit = min(_MOST_TOKENS, self.body.config.max_position_embeddings - 2)  # RoBERTa skips two
        encodings = self.pretrained.tokenizer.encode_batch_fast(prompted)
        tokens = [without_middle(encoding.ids, limit) for encoding in encodings]
        # The optimiser would spend longer on a multilingual table than on all the layers. So the table is
        # frozen, and a copy of the few rows that the texts use is trained in its place.
        self._used = np.unique(list(chain.from_iterable(tokens)))
        self.sequences = [np.searchsorted(self._used, ids).tolist() for ids in tokens]
        table = self.body.get_input_embeddings().weight.requires_grad_(False)
        self.words = nn.Embedding.from_pretrained(table[self._used], freeze=False)

    @property
    def usual_rate(self) -> float:
        """A learning rate that suits its size: 1e-4 for MiniLM and 3.5e-5 for BERT."""
        return 1e-4 * (384 / self.width) ** 1.5

    def forward(self, rows: Ints) -> Tensor:
        ids, mask = padded([self.sequences[row] for row in rows], self.words.weight.device)
        states = self.body(inputs_embeds=self.words(ids), attention_mask=mask).last_hidden_state.float()
        if self._pooling == "cls":
            return states[:, 0]
        return (states * mask[:, :, None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)

    @torch.no_grad()
    def export(self) -> Encoder:
        """An int8 encoder whose `pooled` is `forward`."""
        self.body.get_input_embeddings().weight[self._used] = self.words.weight
        with tempfile.TemporaryDirectory(prefix="askroute-") as scratch:
            folder = Path(scratch)
            self.body.config.to_json_file(folder / "config.json", use_diff=False)
            save_file(
                {k: v.contiguous() for k, v in self.body.state_dict().items()}, folder / "model.safetensors"
            )
            self.pretrained.tokenizer.save(str(folder / "tokenizer.json"))
            save_json(
                folder / "modules.json",
                [{"type": "Transformer", "path": ""}, {"type": "Pooling", "path": "pooling"}],
            )
            save_json(folder / "pooling" / "config.json", {"pooling_mode": self._pooling})
            save_json(folder / "config_sentence_transformers.json", {"prompts": self._sentence.prompts})
            save_json(folder / "sentence_bert_config.json", {"max_seq_length": self._sentence.max_tokens})
            return Encoder.from_checkpoint(folder, name=f"{self.pretrained.name} (fine-tuned)")
