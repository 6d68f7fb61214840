"""Past tickets, cleaned and masked as they are read."""

from askroute.formats import ids
from askroute.formats.columns import ENTRY_NAMES, Vocabulary
from askroute.formats.options import ReadOptions
from askroute.formats.rows import Kept, Row, RowReader
from askroute.formats.sources import Source
from askroute.formats.table import Fault
from askroute.records import MAX_QUESTION_LENGTH, Ticket
from askroute.text.privacy import mask
from askroute.text.tickets import own_words, plain_subject

TICKET_NAMES: Vocabulary = {
    "question": (
        *ENTRY_NAMES["question"],
        *("body", "description", "ticketdescription", "message", "customermessage", "content", "request"),
        *("inquiry", "enquiry", "issue", "내용", "본문", "상담내용", "접수내용"),
    ),
    "subject": ("subject", "ticketsubject", "title", "summary", "shortdescription", "제목", "문의제목"),
    "answer": (
        *ENTRY_NAMES["answer"],
        *("agentreply", "agentresponse", "resolution", "solution", "처리내용", "처리결과", "회신"),
    ),
    "category": (*ENTRY_NAMES["category"], "문의유형", "상담유형"),
}

_CUT = " … "


def read_tickets(source: Source, options: ReadOptions | None = None) -> Kept[Ticket]:
    """Distinct tickets. A subject is put before its body, and all other columns are dropped."""
    reader = RowReader(options or ReadOptions(), TICKET_NAMES)
    tickets = {}
    for row in reader.rows(source):
        if question := _safe(_question(row)):
            values = (question, _safe(own_words(row.answer)) or None, tuple(map(mask, row.category)))
            ticket = Ticket(ids.ticket_id(*values), *values)
            tickets[ticket.id] = ticket
        else:
            reader.leave_out(row.table, row.line, Fault("it has no question"))
    reader.finish()
    return Kept(tickets.values(), reader.skipped)


def _question(row: Row) -> str:
    subject, body = plain_subject(row.subject), own_words(row.question)
    return body if body.startswith(subject) else f"{subject}\n{body}".strip()


def _safe(text: str) -> str:
    """Masked before it is cut, so that no half of a number is left. The middle goes: both ends often ask."""
    text = mask(text)
    if len(text) <= MAX_QUESTION_LENGTH:
        return text
    half = (MAX_QUESTION_LENGTH - len(_CUT)) // 2
    return text[:half] + _CUT + text[-half:]
