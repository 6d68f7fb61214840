"""Finding and masking mail addresses, and phone, card and Korean resident numbers.

Every pattern is bounded or possessive, so the time taken is linear in the text's length.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Kind = Literal["email", "phone", "card", "resident number"]


class Detail(NamedTuple):
    kind: Kind
    start: int
    end: int
    value: str
    """Without case or punctuation, for telling whether two details are the same."""


# One character for one, so that positions found in the plain text hold in the original.
_PLAIN = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "‐‑‒–—−"), ord("-")),
    **dict.fromkeys(map(ord, "\t\u00a0\u2009\u202f\u3000"), ord(" ")),
}
_MAY_HOLD = re.compile(r"[@＠]|\d\d")
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
_EMAIL = re.compile(
    rf"(?<![{_LETTER}\d._%+-])(?:[{_LETTER}\d._%+-]++'(?=\w))?[{_LETTER}\d._%+-]++@"
    rf"(?:[{_LETTER}\d-]++\.){{1,8}}[A-Za-z]{{2,}}+"
)

_GAP = r"(?: ?[-.] ?| )"
_BIRTH_DATE = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_KOREAN_MOBILE = rf"\(?01[016789]\)?{_GAP}?\d{{3,4}}{_GAP}?\d{{4}}"
# Tried in order wherever a number starts.
_SHAPES = {
    "resident": rf"{_BIRTH_DATE} ?- ?[1-8](?:\d{{6}}|\*{{6}})",
    "mobile": _KOREAN_MOBILE,
    "international": r"\+ ?\(?[1-9](?:[-. ()]{0,3}\d){7,14}",
    "grouped_card": rf"\d{{4}}(?:(?:{_GAP}\d{{4}}){{3}}|{_GAP}\d{{6}}{_GAP}\d{{4,5}})",
    "bare_resident": rf"{_BIRTH_DATE} ?[1-8]\d{{6}}",
    "national": (
        r"(?:1[-. ])?(?:\(\d{3}\)[- ]?|[2-9]\d\d[-. ])\d{3}[-. ]\d{4}"
        rf"|82{_GAP}?10{_GAP}?\d{{4}}{_GAP}?\d{{4}}"
        rf"|\(?0[1-9]\d{{0,3}}(?:\) ?|{_GAP})(?:\d{{3,4}}{_GAP}?\d{{3,4}})"
        r"|0[1-9](?:[-. ]\d\d){4}|0[1-9]\d{7,9}|00 ?[1-9](?:[- ]?\d){9,13}"
    ),
    "unbroken": r"\d{14,19}",
    "other": r"\d(?:[- ]?\d){6,18}",
}
_NUMBER = re.compile(
    # Not the tail of a longer number, though a phone number may follow a list's "1.".
    r"(?=[\d+(])(?<!\d)(?<!\d-)(?:(?<!\d\.)|(?=01))(?:"
    + "|".join(f"(?P<{name}>{shape})" for name, shape in _SHAPES.items())
    + r")(?!\d|[-.]\d)"
)
_DATE = re.compile(r"(?:19|20)\d\d-\d\d?-\d\d?\b|\d\d?-\d\d?-(?:19|20)\d\d\b|(?:19|20)\d\d-(?:19|20)\d\d$")
_MONEY_AFTER = re.compile(r" ?(?:원|won\b|dollars?\b|euros?\b|usd\b|krw\b|[€$%])", re.IGNORECASE)


def _cue(words: str) -> re.Pattern[str]:
    """Matches text that ends with one of the words, give or take `number is:`."""
    filler = r"numbers?|no|id|is|was|me|us|back|at|on|to|번호|[은는이가]"
    return re.compile(rf"(?:{words})(?:[\s:#.()=-]|{filler}){{0,10}}$", re.IGNORECASE)


_REFERENCE_CUE = _cue(
    r"\b(?:order|ord|invoice|inv|tracking|ref|reference|ticket|serial|sku|isbn)|주문|송장|접수|예약|[#$€£₩]"
)
_PHONE_CUE = _cue(
    r"phone|\b(?:tel|mobile|cell|call|text|reach|fax|whatsapp|my number)|전화|연락처|휴대폰|핸드폰"
)
_CARD_CUE = _cue(r"\b(?:card|visa|mastercard|amex)|카드")
_CUE_LENGTH = 40


def mask(text: str) -> str:
    """Put `[email]`, `[phone]`, `[card]` or `[resident number]` in place of each such detail.

    Prices, dates and numbers after a word such as "order" stay. Names and street addresses are not found.
    """
    parts = []
    position = 0
    for detail in find_details(text):
        parts += [text[position : detail.start], f"[{detail.kind}]"]
        position = detail.end
    return "".join([*parts, text[position:]])


def find_details(text: str) -> Iterator[Detail]:
    """In the order in which they come."""
    if not _MAY_HOLD.search(text):
        return
    plain = text.translate(_PLAIN)
    position = 0
    for address in _EMAIL.finditer(plain) if "@" in plain else ():
        yield from _numbers(plain, position, address.start())
        yield Detail("email", *address.span(), address[0].lower())
        position = address.end()
    yield from _numbers(plain, position, len(plain))


def _numbers(text: str, position: int, end: int) -> Iterator[Detail]:
    while number := _NUMBER.search(text, position, end):
        digits = re.sub(r"\D", "", number[0])
        if kind := _kind(number, digits):
            yield Detail(kind, *number.span(), digits)
        # A run that is nothing may still end in a detail, as in "room 12 010-1234-5678".
        position = number.end() if kind or number.lastgroup != "other" else number.start() + 1


def _kind(number: re.Match[str], digits: str) -> Kind | None:
    shape, text = number.lastgroup, number.string
    before = text[max(0, number.start() - _CUE_LENGTH) : number.start()]
    if shape == "resident":
        return "resident number"
    is_money = _MONEY_AFTER.match(text, number.end())
    if shape == "mobile" or (shape == "international" and not is_money):
        return "phone"
    if shape == "grouped_card" and _is_card(digits):
        return "card"
    if _REFERENCE_CUE.search(before):
        return None
    if shape == "grouped_card" or (len(digits) >= 13 and _CARD_CUE.search(before)):
        return "card"
    if shape == "bare_resident":
        return "resident number"
    if shape == "national":
        return "phone"
    if _is_card(digits) and number[0].isdigit():
        return "card"
    if len(digits) > 15 or _DATE.match(number[0]) or is_money:
        return None
    return "phone" if _PHONE_CUE.search(before) else None


def _is_card(digits: str) -> bool:
    """Whether the number has a card's length, an issuer's first digits and a right Luhn check digit."""
    if len(digits) < 14 or not "22" <= digits[:2] <= "99":
        return False
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value - 9 * (value > 9) for value in doubled) % 10 == 0
