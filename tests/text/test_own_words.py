import pytest

from askroute.text.tickets import own_words, plain_subject


@pytest.mark.parametrize(
    "ending",
    [
        "\n\nOn Mon, 15 Jan 2024 at 10:30, Support <help@example.com> wrote:\n> Your order shipped.\n> Bye",
        "\n\nOn Mon, 15 Jan 2024 at 10:30, Support <\nhelp@example.com> wrote:\n\nYour order shipped.",
        "\n-----Original Message-----\nFrom: Support\nYour order shipped.",
        "\n________________\nFrom: Support\nSent: Monday\nTo: Me\nSubject: Order\n\nYour order shipped.",
        "\n\n2024년 1월 15일 (월) 오전 10:30, 고객센터 <help@example.com>님이 작성:\n발송했습니다.",
        "\n\n2024. 1. 15. 오전 10:30, 고객센터 <help@example.com> 작성:\n발송했습니다.",
        "\n----- 원본 메시지 -----\n발송했습니다.",
        "\n보낸 사람: 고객센터\n받는 사람: 구매팀\n제목: 주문\n발송했습니다.",
        "\n-- \nPurchasing\nExample Ltd",
        "\n\nThanks!\n\nBest regards,\nPurchasing\nExample Ltd | 202-555-0143",
        "\n\nSent from my iPhone",
        "\n\nCheers,\nPurchasing\n\nThis email and its attachments are confidential. Delete it.",
        "\n\n감사합니다.\n구매팀 드림\n02-123-4567",
        "\n\n나의 iPhone에서 보냄",
    ],
)
def test_quoted_mail_and_signatures_are_dropped(ending):
    assert own_words("Where is my parcel?" + ending) == "Where is my parcel?"


@pytest.mark.parametrize(
    "message",
    [
        "Thanks!\nWhere is my parcel?",
        "It came.\nThanks.\nBut my invoice is wrong",
        "잘 받았습니다.\n감사합니다.\n그런데 영수증이 없어요",
        "On the form I wrote:\nleave it at the door",
        "Can you ship this?\nFrom: Seoul\nTo: Busan",
    ],
)
def test_the_writers_own_lines_stay(message):
    assert own_words(message) == message


def test_a_reply_below_the_quote_is_kept():
    assert own_words("On 15 Jan 2024, Support wrote:\n> Did it come?\nNo, not yet.") == "No, not yet."


def test_a_bare_forward_gives_the_forwarded_words():
    forward = "---- Forwarded message ----\nFrom: a@example.com\nDate: Monday\nSubject: Hi\n\nWhere is it?"
    assert own_words(forward) == "Where is it?"


def test_html_mail():
    mail = "<div>Where is it?</div><div>On 15 Jan 2024, Support wrote:</div><blockquote>Shipped.</blockquote>"
    assert own_words(mail) == "Where is it?"


def test_subject_prefixes_go():
    assert plain_subject("RE: Fwd: 회신: Refund: where?") == "Refund: where?"
