import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from askroute.encoder import Encoder, default_encoder
from askroute.encoder.unigram import PieceTable


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("multilingual")
    Encoder.from_checkpoint(default_encoder("ko")).save(path)
    return path


@pytest.fixture(scope="module")
def tokenizers(folder):
    return PieceTable(folder), Encoder.load(folder).tokenizer


@settings(deadline=None, derandomize=True, max_examples=300)
@given(st.text() | st.text("카드를 잃어버렸어요ㅠ㈜뷁 the cards?!１😀\n"))
@example("")
@example(" ")
@example("internationalisation 인터내셔널라이제이션 a\0b \U000f0000\U000f0001")
def test_the_table_splits_as_the_tokenizer_does(tokenizers, text):
    table, tokenizer = tokenizers
    assert table.token_ids(text) == tokenizer.encode(text).ids


def test_long_texts_and_special_tokens_are_left_to_the_tokenizer(tokenizers):
    assert tokenizers[0].token_ids("가" * 5000) is None
    assert tokenizers[0].token_ids("<s>취소</s> 태그") is None


def test_a_lone_question_does_not_load_the_tokenizer(folder):
    encoder = Encoder.load(folder)
    alone = encoder.encode(["카드를 잃어버렸어요"])
    assert "tokenizer" not in vars(encoder)
    encoder.warm()
    assert "tokenizer" in vars(encoder)
    assert np.array_equal(alone, encoder.encode(["카드를 잃어버렸어요"]))
