"""A checkpoint's tokenizer, from whichever of the usual files it has."""

import struct
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from askroute.arrays import load_json
from askroute.errors import ModelError

_BERT_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
_UNIGRAM, _BPE = 1, 2


def read_tokenizer(folder: Path) -> Tokenizer:
    """A tokenizer that neither pads nor truncates, and puts the model's start token first.

    It comes from `tokenizer.json`, a SentencePiece model with BERT's special tokens (KoBERT), or `vocab.txt`.
    """
    try:
        tokenizer = _read(folder)
    except ModelError:
        raise
    except Exception as error:  # tokenizers raises plain Exception
        raise ModelError(f"The tokenizer in {folder} cannot be read ({error}). Fetch it again.") from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    start, end = tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")
    if start is not None and end is not None:
        # KoBERT is published with XLNet's tokenizer class, which would put both tokens at the end.
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", end), ("[CLS]", start))
    return tokenizer


def _read(folder: Path) -> Tokenizer:
    if (folder / "tokenizer.json").is_file():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    path = folder / "tokenizer_config.json"
    config = load_json(path) if path.is_file() else {}
    if pieces := sorted(folder.glob("*.model")):
        tokenizer = _sentencepiece(pieces[0], lower=config.get("do_lower_case", False))
    elif (folder / "vocab.txt").is_file():
        tokenizer = _wordpiece(folder / "vocab.txt", config)
    else:
        raise ModelError(f"{folder} has no tokenizer: expected tokenizer.json, vocab.txt or spiece.model.")
    if any(tokenizer.token_to_id(token) is None for token in ("[CLS]", "[SEP]")):
        raise ModelError(
            f"{folder} has no tokenizer.json, and its vocabulary is not BERT's. Write the file with "
            "transformers: AutoTokenizer.from_pretrained(FOLDER).save_pretrained(FOLDER)."
        )
    tokenizer.add_special_tokens([t for t in _BERT_TOKENS if tokenizer.token_to_id(t) is not None])
    return tokenizer


def _wordpiece(path: Path, config: dict[str, Any]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece.from_file(str(path), unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(
        handle_chinese_chars=config.get("tokenize_chinese_chars", True),
        strip_accents=config.get("strip_accents"),
        lowercase=config.get("do_lower_case", True),
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    return tokenizer


def _fields(message: bytes) -> list[tuple[int, Any]]:
    """A protocol buffer's fields by number, which spares a dependency on SentencePiece for its schema."""
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.unknown_fields import UnknownFieldSet

    return [(field.field_number, field.data) for field in UnknownFieldSet(Empty.FromString(message))]


def _bpe(scored: list[tuple[str, float]], unknown: int) -> models.Model:
    """SentencePiece stores no merges: it joins whichever neighbours make the piece with the best score."""
    ids = {piece: index for index, (piece, _) in enumerate(scored)}
    merges = [
        (piece[:cut], piece[cut:])
        for piece, _ in sorted(scored, key=lambda item: -item[1])
        for cut in range(1, len(piece))
        if piece[:cut] in ids and piece[cut:] in ids
    ]
    return models.BPE(ids, merges, unk_token=scored[unknown][0], fuse_unk=True)


def _sentencepiece(path: Path, *, lower: bool) -> Tokenizer:
    # The numbers are those of sentencepiece_model.proto.
    model = _fields(path.read_bytes())
    pieces = [dict(_fields(data)) for number, data in model if number == 1]
    trainer, normaliser = (dict(_fields(dict(model).get(number, b""))) for number in (2, 3))
    kind = trainer.get(3, _UNIGRAM)
    if kind not in (_UNIGRAM, _BPE):
        raise ModelError(f"{path} is neither a unigram nor a BPE model. Save it as tokenizer.json.")
    scored = [(p[1].decode(), struct.unpack("<f", struct.pack("<I", p.get(2, 0)))[0]) for p in pieces]
    unknown = next(index for index, piece in enumerate(pieces) if piece.get(3) == 2)

    tokenizer = Tokenizer(_bpe(scored, unknown) if kind == _BPE else models.Unigram(scored, unknown, False))
    steps: list[Any] = [normalizers.Precompiled(normaliser[2])] if normaliser.get(2) else []
    steps += [normalizers.Replace(Regex(r"\s+"), " "), normalizers.Strip()]
    tokenizer.normalizer = normalizers.Sequence([*steps, normalizers.Lowercase()] if lower else steps)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.decoder = decoders.Metaspace()
    return tokenizer
