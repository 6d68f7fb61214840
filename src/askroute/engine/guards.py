"""Two small changes of wording that reverse a question's meaning and barely move its vector."""

from collections.abc import Callable, Iterable
from difflib import SequenceMatcher

from askroute.encoder import Encoder
from askroute.text.normal import is_korean
from askroute.text.stop_words import DEFAULT_STOP_WORDS
from askroute.text.words import korean_nouns, word_set, words

_NEGATIONS = word_set("""
not no never without cannot unable cant dont doesnt didnt isnt wasnt arent werent hasnt havent wont
couldnt can't don't doesn't didn't isn't wasn't aren't weren't hasn't haven't hadn't won't couldn't
wouldn't shouldn't
안 못 않 없 없이 아니 아닌 아닌데 말 마 불가 불가능 안되 안돼 안돼요 안됩니다 못하 못해 못해요 못했
""")
_ASKING = word_set("how what when where which who why can 어떻게 어디 어디서 언제 왜 무엇 뭐 방법")
_FILLERS = DEFAULT_STOP_WORDS | _ASKING | _NEGATIONS
_ALIKE_IN_SPELLING, _ALIKE_IN_MEANING = 0.7, 0.6
_ALIKE_IN_KOREAN = 0.75
"""The multilingual encoder gives even unrelated Korean nouns a cosine of up to about 0.7."""


def is_negated(sentence: Iterable[str]) -> bool:
    return not _NEGATIONS.isdisjoint(sentence)


def reverses(
    question: str, matched: str, phrasings: Callable[[], list[str]], encoder: Encoder | None
) -> bool:
    """Whether a question looks like the one it matched, but for a negation or a key word.

    `phrasings` gives the answer's stored questions and then its text. All are normalised.
    """
    asked, stored = set(words(question)), set(words(matched))
    if is_negated(asked) != is_negated(stored) and _same_but_for_negation(asked, stored, question, matched):
        return all(is_negated(words(other)) != is_negated(asked) for other in phrasings()[:-1])
    if 2 * len(asked & stored) < max(len(asked), len(stored)):
        return False
    asked, stored = _key_words(question, asked), _key_words(matched, stored)
    new, lost = asked - stored, stored - asked
    if not (0 < len(new) <= 2 and 0 < len(lost) <= 2 and len(new) + len(lost) <= 3):
        return False
    *others, answer = (set(words(text)) for text in phrasings())
    # A word that most phrasings do without is a detail, such as a name or a date.
    lost = {word for word in lost if 2 * sum(word in other for other in others) > len(others)}
    known = answer.union(*others)
    new = {word for word in new - known if lost and not any(_spelled_alike(word, other) for other in known)}
    if not new:
        return False
    if encoder is None:
        return True
    vectors = encoder.encode([*new, *lost])
    alike = _ALIKE_IN_KOREAN if is_korean(question) else _ALIKE_IN_MEANING
    return bool((vectors[: len(new)] @ vectors[len(new) :].T).max() < alike)


def _same_but_for_negation(asked: set[str], stored: set[str], question: str, matched: str) -> bool:
    affirmed, text = (stored, matched) if is_negated(asked) else (asked, question)
    if _ASKING.isdisjoint(affirmed) and not text.endswith("?"):
        first, second = asked - _FILLERS, stored - _FILLERS
        return 2 * len(first & second) >= min(len(first), len(second)) > 0
    # "I can't log in" asks the same as "How do I log in?", but "What is not covered?" has no such reading.
    first, second = asked - DEFAULT_STOP_WORDS - _NEGATIONS, stored - DEFAULT_STOP_WORDS - _NEGATIONS
    return first == second


def _key_words(text: str, all_words: set[str]) -> set[str]:
    chosen = set(korean_nouns(text)) if is_korean(text) else all_words
    return {word for word in chosen - _FILLERS if not word.isdigit()}


def _spelled_alike(first: str, second: str) -> bool:
    if min(len(first), len(second)) > 3 and (first in second or second in first):
        return True
    matcher = SequenceMatcher(None, first, second)
    return matcher.quick_ratio() >= _ALIKE_IN_SPELLING and matcher.ratio() >= _ALIKE_IN_SPELLING
