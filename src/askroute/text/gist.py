"""The part of a long, chatty message that asks something."""

import re
from typing import TypeVar

from askroute.text.stop_words import DEFAULT_STOP_WORDS
from askroute.text.words import word_set, words

T = TypeVar("T")

_SHORT, _LONG = 120, 1000
_SENTENCE_END = re.compile(r"(?<=[.?!]) ")
_REPEATS = re.compile(r"((?:\S+ ){1,12}?)\1{2,}")
_COURTESY = DEFAULT_STOP_WORDS | word_set("""
dear team all everyone support good great lovely nice wonderful fine well happy morning afternoon evening
day week weekend today how hope hoping finds message email thank much many lot advance time help
appreciate appreciated sorry apologies bother trouble quick question kind kindly best warm regards wishes
sincerely cheers look looking forward hearing from soon reply again greetings
안녕 안녕하세요 감사 고맙 수고 많 죄송 실례 부탁 드립니다 드려요 드리 문의 질문 답변 좋 하루 오늘 보내
잘 항상 미리 바랍니다 고생 십니다 으십니다 십시오 담당자 님 빠른 늘 정말
""")


def without_middle(items: list[T], limit: int) -> list[T]:
    """At most `limit` items, from the two ends: people state their question first or last."""
    return items if len(items) <= limit else items[: limit - limit // 2] + items[-(limit // 2) :]


def gist(text: str) -> str:
    """A normalised text without repeats and courtesies. A very long one keeps its questions and its ends."""
    if len(text) <= _SHORT:
        return text
    spaced = text.split()
    if len(set(spaced)) < 0.7 * len(spaced):  # the search for repeats is slow
        text = _REPEATS.sub(r"\1", text)
    sentences = list(dict.fromkeys(_SENTENCE_END.split(text)))
    if len(sentences) > 1:
        sentences = [
            sentence for sentence in sentences if not _COURTESY.issuperset(words(sentence))
        ] or sentences
    if sum(map(len, sentences)) > _LONG:
        asking = [place for place, sentence in enumerate(sentences) if sentence.endswith("?")][-3:]
        kept = {0, len(sentences) - 1, *asking, *(place - 1 for place in asking)}
        sentences = [sentence for place, sentence in enumerate(sentences) if place in kept]
    text = " ".join(sentences)
    return text if len(text) <= _LONG else f"{text[: _LONG // 2]} {text[-_LONG // 2 :]}"
