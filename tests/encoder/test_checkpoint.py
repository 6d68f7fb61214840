"""Finding and reading checkpoints, in each of the forms that they are published in."""

import json
import shutil

import numpy as np
import pytest
import sentencepiece
import torch
from checkpoints import TEXTS
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors.torch import load_file, save_file

from askroute.encoder import Encoder
from askroute.encoder.checkpoint import read_tokenizer, resolve
from askroute.errors import ModelError


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """An empty hub cache and no network. Lists the names that were asked for."""
    asked = []

    def offline(name, **options):
        asked.append(name)
        raise LocalEntryNotFoundError("no route to host")

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("ASKROUTE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return asked


@pytest.fixture
def hub_copy(tiny_bert, tmp_path):
    """The model acme/tiny, as the hub's cache holds it."""
    model = tmp_path / "hub" / "models--acme--tiny"
    (model / "refs").mkdir(parents=True)
    (model / "refs" / "main").write_text("abc", encoding="ascii")
    return shutil.copytree(tiny_bert, model / "snapshots" / "abc")


def test_without_a_network_the_message_says_what_to_fetch(downloads):
    with pytest.raises(ModelError, match=r"hf download acme/tiny --local-dir model\n.*--encoder"):
        Encoder.from_checkpoint("acme/tiny")


def test_a_cached_model_is_converted_once_without_the_network(downloads, hub_copy, tiny_encoder):
    Encoder.from_checkpoint("acme/tiny")
    shutil.rmtree(hub_copy)
    encoder = Encoder.from_checkpoint("acme/tiny")
    assert (encoder.name, encoder.fingerprint, downloads) == ("acme/tiny", tiny_encoder.fingerprint, [])


def test_a_partly_cached_model_is_downloaded(downloads, hub_copy):
    (hub_copy / "model.safetensors").unlink()
    with pytest.raises(ModelError, match="could not be downloaded"):
        resolve("acme/tiny")
    assert downloads == ["acme/tiny"]


def test_an_unwritable_cache_names_its_variable(downloads, hub_copy, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(ModelError, match="ASKROUTE_CACHE"):
        Encoder.from_checkpoint("acme/tiny")


def test_a_folder_leaves_nothing_in_the_cache(downloads, tiny_bert, tmp_path):
    Encoder.from_checkpoint(tiny_bert)
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("name", ["./tuned", "/srv/tuned", "~/tuned", "a/b/c", "models/tuend", "models", ""])
def test_a_mistyped_path_is_not_a_hub_name(name, downloads, tmp_path):
    (tmp_path / "models").mkdir()
    with pytest.raises(ModelError, match=r"folder|not a checkpoint"):
        Encoder.from_checkpoint(name)
    assert downloads == []


def test_an_old_pytorch_file_gives_the_same_encoder(checkpoint, tiny_encoder):
    weights = load_file(checkpoint / "model.safetensors")
    old = {"bert." + name.replace("Norm.weight", "Norm.gamma"): tensor for name, tensor in weights.items()}
    torch.save(old, checkpoint / "pytorch_model.bin")
    (checkpoint / "model.safetensors").unlink()
    assert Encoder.from_checkpoint(checkpoint).fingerprint == tiny_encoder.fingerprint


def test_a_pytorch_file_cannot_run_code(checkpoint, tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (checkpoint / "model.safetensors").unlink()
    torch.save({"weight": Payload()}, checkpoint / "pytorch_model.bin")
    with pytest.raises(ModelError, match="other than tensors"):
        Encoder.from_checkpoint(checkpoint)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_weights(dtype, checkpoint, tiny_encoder):
    path = checkpoint / "model.safetensors"
    save_file({name: tensor.to(dtype) for name, tensor in load_file(path).items()}, path)
    assert np.allclose(
        Encoder.from_checkpoint(checkpoint).encode(TEXTS), tiny_encoder.encode(TEXTS), atol=0.02
    )


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model_type": "mpnet"}, "'mpnet'.*bert, distilbert"),
        ({"hidden_act": "silu"}, "silu"),
        ({"position_embedding_type": "relative_key"}, "relative_key"),
        ({"num_hidden_layers": 3}, "lacks 'encoder.layer.2"),
    ],
)
def test_other_architectures_are_refused_by_name(change, named, checkpoint):
    path = checkpoint / "config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change), encoding="utf-8")
    with pytest.raises(ModelError, match=named):
        Encoder.from_checkpoint(checkpoint)


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_damaged_or_missing_file_is_named(file, checkpoint):
    (checkpoint / file).write_bytes(b"{")
    with pytest.raises(ModelError, match=file.partition(".")[0]):
        Encoder.from_checkpoint(checkpoint)
    (checkpoint / file).unlink()
    with pytest.raises(ModelError, match=file):
        Encoder.from_checkpoint(checkpoint)


def test_vocab_txt_alone_gives_the_same_tokens(checkpoint):
    expected = read_tokenizer(checkpoint)
    expected.model.save(str(checkpoint))
    (checkpoint / "tokenizer.json").unlink()
    for text in [*TEXTS, "WHERE is my cards? 中"]:
        assert read_tokenizer(checkpoint).encode(text).ids == expected.encode(text).ids


@pytest.mark.parametrize("kind", ["unigram", "bpe"])
def test_a_sentencepiece_model_like_koberts(kind, tmp_path):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS * 3),
        model_prefix=str(tmp_path / "spiece"),
        model_type=kind,
        vocab_size=70,
        hard_vocab_limit=False,
        control_symbols=["[CLS]", "[SEP]"],
        minloglevel=2,
    )
    reference = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / "spiece.model"))
    start, end = reference.piece_to_id(["[CLS]", "[SEP]"])
    for text in [*TEXTS, "  카드  언제 와요？ 환불 "]:
        assert read_tokenizer(tmp_path).encode(text).ids == [start, *reference.encode(text), end]
