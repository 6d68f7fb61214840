import pytest

from askroute.errors import InputError
from askroute.formats import ReadOptions, read_entries, read_tickets
from askroute.records import MAX_QUESTION_LENGTH


def numbered(question, answer, count=40):
    return [
        {"question": question.format(n=n), "answer": answer.format(n=n)} for n in range(1000, 1000 + count)
    ]


def test_a_ticket_is_cleaned_and_masked(saved):
    path = saved(
        "Requester,Subject,Description,Resolution,Category\n"
        'user@example.com,Re: Late,"Call 010-1234-5678.\n\nRegards,\nPurchasing",To user@example.com,a/b\n'
        "user@example.com,Only a subject,,,\n"
        "user@example.com,,,Closed,\n"
    )
    tickets = read_tickets(path)
    assert [(ticket.question, ticket.reply, ticket.category) for ticket in tickets] == [
        ("Late\nCall [phone].", "To [email]", ("a", "b")),
        ("Only a subject", None, ()),
    ]
    assert [row.line for row in tickets.skipped] == [7]


@pytest.mark.parametrize(
    ("name", "header"), [("t.txt", ""), ("t.csv", "subject\n"), ("t.csv", "문의 내용\n")]
)
def test_questions_alone(saved, name, header):
    tickets = read_tickets(saved(header + "Where is it?\nWhere is it?\n", name))
    assert [ticket.question for ticket in tickets] == ["Where is it?"]


def test_a_long_ticket_keeps_both_ends():
    (ticket,) = read_tickets([{"body": "Hello. " + "So sorry. " * 5000 + "Where is my invoice?"}])
    assert len(ticket.question) <= MAX_QUESTION_LENGTH
    assert ticket.question.startswith("Hello.") and ticket.question.endswith("Where is my invoice?")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Where is refund {n}?", "We have sent the details to user{n}@example.com."),
        ("Where is refund {n}?", "Hi Customer{n}, someone from the store will ring 202-555-{n}."),
        ("Where is refund {n}?", "Refund done. Details: user{n}@example.com, 202-555-{n}."),
        ("Where is refund {n}?", "It went to card 4111 1111 1111 {n}."),
        ("Ring 202-555-{n}", "Noted: 202-555-{n}."),
        ("환불 문의 {n}", "010-1234-{n} 번호로 안내했습니다."),
        ("환불 문의 {n}", "담당자가 010-1234-{n} 번호로 연락드리겠습니다."),
    ],
)
def test_a_ticket_dump_is_not_a_faq(question, answer, faq_rows):
    rows = faq_rows + numbered(question, answer)
    with pytest.raises(InputError, match=r"--history.*--allow-personal-details"):
        read_entries(rows)
    assert read_entries(rows, ReadOptions(allow_personal_details=True)).rows == len(rows)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What about {n}?", "For {n}, we will call you from 202-555-0143, or write to help@example.com."),
        ("Where is the shop in town {n}?", "Hi there! Call 202-555-{n} or write to town{n}@example.com."),
        ("02-123-{n}은 어디인가요?", "02-123-{n}은 민원실입니다."),
        ("Town {n}?", "1 Main Street, 202-555-{n}"),
        (
            "Who handles area {n}?",
            "Call 202-555-{n} or write to area{n}@example.com with your account number.",
        ),
        ("{n}번 지점 연락처는?", "고객님, 02-123-{n} 또는 010-1234-{n} 로 전화 주세요."),
    ],
)
def test_a_faq_may_give_the_companys_own_numbers(question, answer):
    assert len(read_entries(numbered(question, answer, 200)).entries) == 200
