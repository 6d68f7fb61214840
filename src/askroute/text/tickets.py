"""What a person wrote in a mail or ticket, without the mail that it quotes and without a signature."""

import re
from collections.abc import Sequence

from askroute.text.markup import plain_text

_SUBJECT_PREFIX = re.compile(r"(?:\s*\[?(?:re|fwd?|회신|답장|전달)\s*[:\]]\s*)+", re.IGNORECASE)
_ATTRIBUTION = re.compile(
    r"(?:On\b(?=.*[\d@]).{5,250}\bwrote"
    r"|.{0,250}님이 (?:작성|쓴 글|작성함)|\d{4}[.년] .{5,200} 작성) ?:",
    re.IGNORECASE,
)
_DIVIDER = re.compile(
    r"[-_= ]*(?:original (?:message|mail)|(?:begin )?forwarded message"
    r"|(?:원본|전달된) ?(?:메시지|메일))[-_=: ]*",
    re.IGNORECASE,
)
_FROM = re.compile(r"\*?(?:from|보낸 ?사람|발신자?) ?:", re.IGNORECASE)
_MAIL_FIELD = re.compile(
    r"\*?(?:sent|date|subject|to|cc|보낸 ?날짜|날짜|제목|받는 ?사람|참조|수신자?) ?:", re.IGNORECASE
)
_FOOTER = re.compile(
    r"--|sent from (?:my|mail for|yahoo|outlook) [\w ]{1,30}\.?|get outlook for \w+"
    r"|.{1,25}에서 (?:보냄|보낸 메일입니다|보냈습니다)\.?|confidentiality notice\b.*"
    r"|this (?:e-?mail|message)\b.{0,80}\b(?:confidential|privileged)\b.*"
    r"|[본이] ?메일은 .{0,80}(?:기밀|수신인).*",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    r"(?:(?:(?:with )?(?:best|kind|warm|many) )?(?:regards|wishes|thanks)|thank you"
    r"|thanks (?:again|in advance)|best|all the best|cheers"
    r"|(?:yours )?sincerely(?: yours)?|yours(?: truly| faithfully)?"
    r"|감사합니다|고맙습니다|수고하세요|.{1,25} (?:드림|올림|배상))[,.!~ ]*",
    re.IGNORECASE,
)
_SENTENCE = re.compile(
    r"[?？]|(?:요|니다|까|죠)[.!~]*$|^p\.?s\b|\b(?:my|i|it|is|not|please)\b", re.IGNORECASE
)
_SIGNATURE_LINES = 10
_LONGEST_MARKER = 600


def own_words(message: str) -> str:
    """A message that only forwards another gives the other's words."""
    lines = [line.strip() for line in plain_text(message).splitlines()]
    kept: list[str] = []
    written = False
    for index, line in enumerate(lines):
        if line.startswith(">"):
            continue
        if length := _marker_length(lines, index):
            # A reply may be written below or between lines that are marked as quoted.
            following = next(filter(None, lines[index + length : index + length + 3]), "")
            if written and not following.startswith(">"):
                break
            lines[index : index + length] = [""] * length
        elif written or not _MAIL_FIELD.match(line):
            kept.append(line)
            written = written or bool(line.strip("-_= "))
    return "\n".join(_before_signature(kept)).strip().rstrip("_").strip()


def plain_subject(subject: str) -> str:
    """Without `Re:` and the like."""
    prefix = _SUBJECT_PREFIX.match(subject)
    return subject[prefix.end() :] if prefix else subject


def _marker_length(lines: Sequence[str], index: int) -> int:
    """How many lines from here introduce an earlier mail, if any do."""
    line, below = lines[index], lines[index + 1 : index + 4]
    if not line or len(line) > _LONGEST_MARKER:
        return 0
    if _DIVIDER.fullmatch(line) or _ATTRIBUTION.fullmatch(line):
        return 1
    if _FROM.match(line):
        # "From: Seoul, To: Busan, Date: ..." in a question has no address and no subject.
        block = " ".join([line, *below]).lower()
        return int(
            any(map(_MAIL_FIELD.match, below)) and bool(re.search("@|sent ?:|subject|보낸|제목", block))
        )
    wrapped = below and line.startswith("On ") and not _ATTRIBUTION.fullmatch(below[0])
    return 2 if wrapped and _ATTRIBUTION.fullmatch(f"{line} {below[0]}") else 0


def _before_signature(lines: list[str]) -> list[str]:
    written = [index for index, line in enumerate(lines) if line]
    for place, index in enumerate(written[1:], 1):
        if _FOOTER.fullmatch(lines[index]):
            lines, written = lines[:index], written[:place]
            break
    # Going up from the end, a signature lasts until a line reads like a sentence.
    for index in reversed(written[1:][-_SIGNATURE_LINES:]):
        if _CLOSING.fullmatch(lines[index]):
            lines = lines[:index]
        elif len(lines[index]) > 100 or _SENTENCE.search(lines[index]):
            break
    return lines
