import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askroute.text.privacy import mask

DETAILS = {
    "[email]": [
        "user.one+shop@mail.example.com",
        "o'user@example.com",
        "USER＠EXAMPLE.COM",
        "01012345678@example.com",
    ],
    "[phone]": [
        *("010-1234-5678", "01012345678", "010 1234 5678", "010.1234.5678", "０１０－１２３４－５６７８"),
        *(
            "02-123-4567",
            "(031) 123-4567",
            "02)1234-5678",
            "0212345678",
            "070-1234-5678",
            "010 - 1234 - 5678",
        ),
        *("+82 10-1234-5678", "+821012345678", "82-10-1234-5678", "+44 (0)20 7946 0958", "+1 (202) 555-0143"),
        *(
            "(202) 555-0143",
            "202-555-0143",
            "202.555.0143",
            "1-800-555-0143",
            "020 7946 0958",
            "07700 900123",
        ),
        *("01 99 00 12 34", "0044 20 7946 0958"),
    ],
    "[card]": [
        *("4111 1111 1111 1111", "4111-1111-1111-1111", "4111111111111111", "3782 822463 10005"),
        *("378282246310005", "9410-1234-5678-9012"),
    ],
    "[resident number]": ["900101-1234567", "900101 - 2234567", "9001011234567", "900101-1******"],
}


@pytest.mark.parametrize(
    ("detail", "label"), [(one, label) for label, each in DETAILS.items() for one in each]
)
@pytest.mark.parametrize("sentence", ["{}", "Mine is {}.", "제 건 {}입니다", "room 12 {}, thanks"])
def test_details_are_masked(detail, label, sentence):
    assert mask(sentence.format(detail)) == sentence.format(label)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("call me on 2025550143", "call me on [phone]"),
        ("연락처는 1234-5678이에요", "연락처는 [phone]이에요"),
        ("my card number is 4111111111111112", "my card number is [card]"),
        ("4111 1111 1111 1111 12/29", "[card] 12/29"),
        ("4111111111111111 123", "[card] 123"),
        ("010-1234-5678 010-8765-4321", "[phone] [phone]"),
        ("+82 10 1234 5678 010-8765-4321", "[phone] [phone]"),
        ("1.010-1234-5678", "1.[phone]"),
        ("order 010-1234-5678", "order [phone]"),
        ("<a@example.com>,b@example.com으로", "<[email]>,[email]으로"),
    ],
)
def test_context_settles_what_shape_does_not(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        *("order 1234567890", "Order #202-555-0143", "order 112-1234567-1234567", "ORD-20240115-0001"),
        *("주문번호 2401151234567", "주문번호는 2024011512345678", "송장번호: 1234-5678-9012"),
        *("tracking number 4111111111111111", "$1,299.00", "₩9,900", "12000000원", "+1 000 000 000 won"),
        *("2024-01-15 10:30", "01.02.2024", "01-02-2024", "call on 2024-01-15", "2019-2024", "20240115"),
        *("version 10.2.3", "192.168.100.200", "3.14159265358979", "@support", "meet @ 5", "ending in 1111"),
    ],
)
def test_other_numbers_stay(text):
    assert mask(text) == text


@pytest.mark.parametrize("unit", ["a", "1", "a@", "a.", "a'", "+1", "a@b-", "("])
def test_long_runs_that_would_stall_a_backtracking_pattern(unit):
    assert mask(unit * 100_000 + " and user@example.com").endswith(" and [email]")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.text("0123456789 -.+()@a가\n"),
    st.sampled_from(["010-1234-5678", "900101-1234567", "user@example.com"]),
)
def test_a_detail_is_masked_whatever_surrounds_it(noise, detail):
    assert detail not in mask(f"{noise}, {detail}, {noise}")
