"""The int8 graph against transformers and sentence-transformers."""

import json

import numpy as np
import pytest
import torch
from checkpoints import TEXTS, tiny_checkpoint
from safetensors.numpy import load_file, save_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from transformers import AutoModel

from askroute.encoder import Encoder, default_encoder
from askroute.encoder.pooling import POOLINGS
from askroute.encoder.quantise import quantise_matrix
from askroute.errors import ModelError

KOREAN = [
    "카드를 잃어버렸어요. 어떻게 해야 하나요?",
    "비밀번호 재설정",
    "주문한 상품이 아직 안 왔어요",
    "환불은 며칠이나 걸리나요",
    "앱이 자꾸 꺼져요ㅠㅠ",
    "iPhone에서 결제가 안 됩니다",
]


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def hidden_states(folder, encoder, text):
    with torch.no_grad():
        ids = torch.tensor([encoder.tokenizer.encode(text).ids])
        states = AutoModel.from_pretrained(folder)(ids, output_hidden_states=True).hidden_states
    return [layer[0].numpy() for layer in states]


@pytest.mark.parametrize("language", ["en", "ko"])
def test_default_encoders_agree_with_sentence_transformers(language, faq_rows):
    texts = [row["question"] for row in faq_rows[::6]] + [faq_rows[0]["answer"], ""]
    texts += KOREAN if language == "ko" else []
    name = default_encoder(language)
    encoder = Encoder.from_checkpoint(name)
    vectors = encoder.encode(texts)
    expected = SentenceTransformer(name, device="cpu").encode(texts, normalize_embeddings=True)
    cosines = (vectors * expected).sum(axis=1)
    assert cosines.mean() >= 0.995
    assert cosines.min() >= 0.99
    assert np.array_equal(vectors, np.vstack([encoder.encode([text]) for text in texts]))


@pytest.mark.parametrize("head", ["AutoModel", "AutoModelForSequenceClassification"])
@pytest.mark.parametrize("family", ["bert", "distilbert", "electra", "roberta", "xlm-roberta"])
def test_each_family_agrees_with_transformers(family, head, tmp_path):
    encoder = Encoder.from_checkpoint(tiny_checkpoint(tmp_path, family, head=head))
    expected = hidden_states(tmp_path, encoder, TEXTS[1])[-1].mean(axis=0)
    assert relative_error(encoder.pooled([TEXTS[1]])[0], expected) < 0.02
    assert np.isfinite(encoder.encode(["card " * 200])).all()


@pytest.mark.parametrize("activation", ["relu", "gelu_new"])
def test_other_activations(activation, tmp_path):
    encoder = Encoder.from_checkpoint(tiny_checkpoint(tmp_path, hidden_act=activation))
    expected = hidden_states(tmp_path, encoder, TEXTS[1])[-1].mean(axis=0)
    assert relative_error(encoder.pooled([TEXTS[1]])[0], expected) < 0.02


def test_an_outlying_channel_does_not_cost_the_others_their_precision(checkpoint):
    weights = load_file(checkpoint / "model.safetensors")
    weights["embeddings.LayerNorm.bias"][0] = 100
    for part in ("query", "key", "value"):
        weights[f"encoder.layer.0.attention.self.{part}.weight"][:, 0] /= 100
    weights["encoder.layer.0.attention.output.dense.bias"][0] -= 100
    save_file(weights, checkpoint / "model.safetensors")
    encoder = Encoder.from_checkpoint(checkpoint)
    expected = hidden_states(checkpoint, encoder, TEXTS[1])[-1].mean(axis=0)
    assert relative_error(encoder.pooled([TEXTS[1]])[0], expected) < 0.03


def test_layer_summaries_are_those_of_the_hidden_states(tmp_path):
    encoder = Encoder.from_checkpoint(tiny_checkpoint(tmp_path, num_hidden_layers=8))
    vectors, summaries = encoder.encode_layers([TEXTS[0], ""])
    states = hidden_states(tmp_path, encoder, TEXTS[0])
    blocks = [states[5].mean(axis=0), states[5].max(axis=0), *states[5][:3]]
    assert relative_error(summaries[0], np.ravel(blocks)) < 0.04
    assert np.isfinite(summaries).all()
    assert np.array_equal(vectors, encoder.encode([TEXTS[0], ""]))


def sentence_model(checkpoint, folder, *later, **options):
    model = SentenceTransformer(
        modules=[modules.Transformer(str(checkpoint)), *later], device="cpu", **options
    )
    model.save(str(folder), create_model_card=False)
    return model


@pytest.mark.parametrize("mode", [*POOLINGS, ("mean", "cls")])
def test_pooling_modes(mode, tiny_bert, tmp_path):
    model = sentence_model(tiny_bert, tmp_path, modules.Pooling(32, mode))
    assert relative_error(Encoder.from_checkpoint(tmp_path).pooled(TEXTS), model.encode(TEXTS)) < 0.03


def test_older_pooling_flags(tiny_bert, tmp_path):
    model = sentence_model(tiny_bert, tmp_path, modules.Pooling(32, ("cls", "max")))
    flags = {
        "pooling_mode_max_tokens": True,
        "pooling_mode_cls_token": True,
        "pooling_mode_mean_tokens": False,
    }
    (tmp_path / "1_Pooling" / "config.json").write_text(json.dumps(flags), encoding="utf-8")
    assert relative_error(Encoder.from_checkpoint(tmp_path).pooled(TEXTS), model.encode(TEXTS)) < 0.03


def test_prompts_and_dense_modules(tiny_bert, tmp_path):
    later = modules.Pooling(32), modules.Dense(32, 24), modules.Dense(24, 8, False, None), modules.Normalize()
    model = sentence_model(tiny_bert, tmp_path, *later, prompts={"query": "query: ", "document": "my: "})
    encoder = Encoder.from_checkpoint(tmp_path)
    assert encoder.dimension == 8
    assert relative_error(encoder.encode(TEXTS), model.encode_query(TEXTS)) < 0.03
    assert relative_error(encoder.encode(TEXTS, documents=True), model.encode_document(TEXTS)) < 0.03


@pytest.mark.parametrize(
    ("later", "named"),
    [
        ([modules.Pooling(32), modules.LayerNorm(32)], "LayerNorm module"),
        ([modules.Pooling(32), modules.Normalize(), modules.Dense(32, 8)], "Normalize module"),
        ([modules.Pooling(32), modules.Dense(32, 8, activation_function=torch.nn.SiLU())], "SiLU"),
        ([modules.Pooling(32), modules.Dense(32, 32, use_residual=True)], "residual"),
        ([modules.Pooling(32, include_prompt=False)], "include_prompt"),
    ],
)
def test_what_cannot_be_run_is_refused_by_name(later, named, tiny_bert, tmp_path):
    sentence_model(tiny_bert, tmp_path, *later, prompts={"query": "query: "})
    with pytest.raises(ModelError, match=named):
        Encoder.from_checkpoint(tmp_path)


def test_no_pair_of_weights_can_saturate_sixteen_bits():
    weight = np.random.default_rng(0).normal(size=(500, 64)).astype(np.float32)
    weight[0], weight[1], weight[2] = 1, -1, 0
    integers, scales = quantise_matrix(weight)
    for signed in (np.maximum(integers.astype(int), 0), np.minimum(integers.astype(int), 0)):
        assert 255 * np.abs(signed[:, ::2] + signed[:, 1::2]).max() <= np.iinfo(np.int16).max
    assert (np.abs(integers * scales[:, None] - weight) <= 0.501 * scales[:, None]).all()
