"""Tiny checkpoints with random weights, for tests that need a transformer but not a good one."""

import re
import string

TEXTS = [
    "where is my card",
    "how do i reset my password?",
    "can i get a refund for my order",
    "hi",
    "카드 배송 언제 와요",
]


def tiny_checkpoint(folder, family="bert", *, texts=TEXTS, head="AutoModel", seed=0, **config):
    """Save a two-layer model, 32 wide, whose vocabulary has the words and letters of `texts`.

    `family` is a model type of transformers, `head` the name of one of its Auto classes, and `config`
    overrides the model's configuration. Returns `folder`.
    """
    import torch
    import transformers

    text = " ".join(texts).lower()
    letters = sorted(set(text + string.ascii_lowercase + string.digits + "?!.,:") - set(string.whitespace))
    pieces = [*letters, *(f"##{letter}" for letter in letters), *sorted(set(re.findall(r"\w\w+", text)))]
    # Padding is second because RoBERTa counts its positions from that id.
    tokens = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *pieces]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary, strip_accents=False).save_pretrained(folder)

    sizes = {"hidden_dim": 64} if family == "distilbert" else {"intermediate_size": 64}
    if family == "electra":
        sizes["embedding_size"] = 16
    sizes |= {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    sizes |= {"vocab_size": len(tokens), "max_position_embeddings": 64, "pad_token_id": 1}
    torch.manual_seed(seed)
    model = getattr(transformers, head).from_config(
        transformers.AutoConfig.for_model(family, **sizes | config)
    )
    with torch.no_grad():
        # Fresh biases are 0 and fresh matrices nearly so, which would hide a wrongly wired layer.
        for parameter in model.parameters():
            parameter += 0.12 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    return folder
