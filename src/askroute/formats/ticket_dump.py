"""Telling past tickets from a FAQ, so that replies to individuals are not served to everyone.

Many different numbers prove nothing: a FAQ may list every branch. What counts is whose they seem to be.
"""

import re
from collections.abc import Sequence

from askroute.errors import InputError
from askroute.formats.rows import Row
from askroute.text.privacy import Detail, find_details

_SAMPLE = 4_000
_LEAST_PEOPLE = 8
_LEAST_SHARE = 0.005
_NEARBY = 40

_GREETS_BY_NAME = re.compile(
    r"(?:Hi|Hello|Hey|Dear),? (?!There|All|Every|Valued|Member|Guest|Friend|Customers?,|I\b|We\b)[A-Z]\w*"
    r"|(?:안녕하세요\W{1,3})?(?!안녕|고객|회원|사장|선생|학부모)[가-힣]{2,4} ?(?:고객|회원)?님"
)
_WE_REACH_YOU_BEFORE = re.compile(
    r"\b(?:(?<!be )(?:re)?sent|e?-?mailed|texted|called|on file|(?:call|contact|reach|ring|e-?mail) you)\b"
    r"|\byour (?:\w+ )?(?:e-?mail|phone|mobile)(?: \w+)?(?: is| to| as)?\W*$"
    r"|등록된|등록하신|남겨 ?주신|고객님의",
    re.IGNORECASE,
)
_WE_REACH_YOU_AFTER = re.compile(r"\W?(?:번호|주소|메일)?(?:으로|로)[^.면]{0,12}(?:드렸|드리겠|했습니다)")
_ONE_CASE = re.compile(
    r"\b(?:(?:we|i)(?: have|'ve)|has been|done|resolved|refunded|your (?:order|refund|account|ticket))\b"
    r"|했습니다|되었습니다|드렸",
    re.IGNORECASE,
)
_INVITATION = re.compile(
    r"\b(?:call|write to|contact|e-?mail|phone|reach) (?:us )?(?:on |at )?(?:\S+ or )?$", re.IGNORECASE
)
_PRIVATE = re.compile(
    r"(?:82)?0?1[016789]\d{7,8}"
    r"|.*@(?:gmail|yahoo|hotmail|outlook|live|icloud|aol|proton|protonmail|gmx|naver|daum|hanmail|nate|kakao)\..*"
)
_KOREAN_OFFICE_LINE = re.compile(r"0[2-6]\d{7,9}|1[568]\d{6}")
_COMPANYS_OWN = re.compile(
    r"\b(?:branch|office|store|shop|outlet|dealer|department|desk|cent(?:er|re)|hotline|clinic|manager|agency)"
    r"|지점|지사|지부|매장|센터|대리점|영업소|사무소|사업소|부서|담당|기사|점장",
    re.IGNORECASE,
)


def refuse_ticket_dump(rows: Sequence[Row]) -> None:
    """Fail if many answers hold the details of different individuals. A large file is sampled."""
    answered = list({row.answer: row for row in rows if row.answer}.values())
    sample = answered[:: len(answered) // _SAMPLE + 1]
    seen: set[str] = set()
    personal = []
    for row in sample:
        values = {detail.value for detail in find_details(row.answer) if _is_personal(detail, row)}
        if not values <= seen:
            personal.append(row)
            seen |= values
    if len(personal) >= max(_LEAST_PEOPLE, _LEAST_SHARE * len(sample)):
        table = personal[0].table
        lines = ", ".join(str(row.line) for row in personal[:3] if row.table is table)
        raise InputError(
            f"{table.name} looks like past tickets: at least {len(personal):,} answers hold different "
            f"people's mail addresses or numbers (see {table.unit} {lines}), and anyone may see an answer. "
            "Pass the file with --history, which masks such details and never serves a reply. "
            "If they are meant to be public, pass --allow-personal-details."
        )


def _is_personal(detail: Detail, row: Row) -> bool:
    if detail.kind in ("card", "resident number") or _GREETS_BY_NAME.match(row.answer):
        return True
    before = row.answer[max(0, detail.start - _NEARBY) : detail.start]
    after = row.answer[detail.end : detail.end + _NEARBY]
    invited = _INVITATION.search(before)
    if (_WE_REACH_YOU_BEFORE.search(before) and not invited) or _WE_REACH_YOU_AFTER.match(after):
        return True
    if _COMPANYS_OWN.search(f"{before} {after}") or _KOREAN_OFFICE_LINE.fullmatch(detail.value):
        return False
    if any(detail.value == own.value for own in find_details(row.question)):
        return True
    if _COMPANYS_OWN.search(row.question):
        return False
    return bool(_PRIVATE.fullmatch(detail.value) or (not invited and _ONE_CASE.search(before + after)))
