"""Words that say little about a question's subject.

Question words and negations are in neither list: "when" against "where", or 안 against its absence, is
often all that tells two stored questions apart.
"""

from pathlib import Path

from askroute.errors import InputError
from askroute.text.normal import normalise

_ENGLISH = """
a an the this that these those some any such
i me my mine myself we us our ours you your yours he him his she her hers it its they them their theirs
i'm i've i'd i'll we're we've you're you've it's that's there's there
am is are was were be been being do does did doing have has had having
will would shall should could may might must
of to in on at by for with as into about and or but so if than then
also just very really quite too please hello hi hey thanks
"""

# Particles, endings and pronouns, as mecab-ko splits them off.
_KOREAN = """
이 가 은 는 을 를 의 에 에서 에게 께 한테 로 으로 와 과 랑 이랑 도 만 이나 나 및 들
다 요 어 아 어요 아요 여 죠 네요 고 게 지 니 까 나요 가요 은가요 는지 을까 을까요 세요 으세요 시 으시
습니다 습니까 입니다 입니까 합니다 합니까 인가요 예요 에요 이에요 는데 은데 었 았 겠
하 해 해요 한 할 했 되 된 될 돼 있 것 거 수 좀 그 저 제 내 저희 우리 그리고 그런데 그래서 혹시
"""

DEFAULT_STOP_WORDS = frozenset((_ENGLISH + _KOREAN).split())


def read_text(path: Path, option: str) -> str:
    """The UTF-8 file that `--option` names."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"--{option} {path} cannot be read ({error}). Name a UTF-8 text file.") from error


def stop_words(path: str | None) -> frozenset[str]:
    """The words of a file, one a line, or with no file the built-in English and Korean ones."""
    if path is None:
        return DEFAULT_STOP_WORDS
    lines = read_text(Path(path), "stop-words").splitlines()
    return frozenset(normalise(line).lower() for line in lines)


def without(stop: frozenset[str], words: list[str]) -> list[str]:
    """The words that are not stop words, or all of them if that would leave none."""
    return [word for word in words if word not in stop] or words
