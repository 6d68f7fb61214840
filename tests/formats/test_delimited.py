import unicodedata

import pytest

from askroute.errors import InputError
from askroute.formats import ColumnError, ReadOptions, read_entries

CLEAN = (
    "question,answer,category\n"
    '환불은 언제 되나요?,"영업일 기준 3일 안에\n환불해 드립니다.",결제/환불\n'
    "배송 조회는 어떻게 하나요?,주문 내역에서 확인하세요.,배송\n"
)

SAVED_AS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp949": CLEAN.encode("cp949"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "header case": CLEAN.replace("question,answer,category", " Questions , ANSWER,Topic "),
    "korean header": CLEAN.replace("question,answer,category", "질문,답변,분류"),
    "title": "Questions\nOur FAQ; updated weekly,,\n\n" + CLEAN,
    "separator hint": "sep=,\n" + CLEAN,
    "blank rows": "\n" * 80 + CLEAN.replace("배송 조회", "\n,,\n  \n배송 조회") + ",,,,\n\n",
    "separator after each row": CLEAN.replace("환불\n", "환불,\n").replace("배송\n", "배송,\n"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(read, way):
    reading = read(SAVED_AS[way])
    assert reading.entries == read(CLEAN).entries
    assert (reading.rows, reading.skipped) == (2, [])


def test_values_that_look_missing_or_numeric_stay_text(pairs):
    table = "question,answer\nRegion code for Canada?,NA\nSetup fee?,None\nAgent?,007\nnull,1.50\n"
    assert pairs(table) == [
        ("Region code for Canada?", "NA"),
        ("Setup fee?", "None"),
        ("Agent?", "007"),
        ("null", "1.50"),
    ]


def test_one_column_is_not_split(pairs):
    assert pairs('question\nHello, is it open; today?\n"Quoted, too"\n') == [
        ("Hello, is it open; today?", None),
        ("Quoted, too", None),
    ]


def test_one_column_with_a_separator_after_it(pairs):
    assert pairs("question,\nOpen?,\n") == [("Open?", None)]


def test_text_far_into_a_file_settles_its_encoding(pairs):
    assert pairs("q,a\n" + "same,row\n" * 30_000 + "Café plan?,₩9\n")[-1] == ("Café plan?", "₩9")


@pytest.mark.parametrize(
    ("encoding", "question"), [("cp949", "환불은 언제 되나요?"), ("cp1252", "It’s a café?")]
)
def test_one_row_among_english_ones_settles_an_old_encoding(pairs, encoding, question):
    table = f"q,a\n{question},Yes\n" + "When will my order arrive?,In three days.\n" * 500
    assert pairs(table.encode(encoding))[0] == (question, "Yes")


def test_a_wrong_encoding_names_the_line_and_the_option(read):
    with pytest.raises(InputError, match=r"line 2: this is not utf-8 text.*--encoding"):
        read(CLEAN.encode("cp949"), encoding="utf-8")


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("How, exactly?,Like so,misc", "4 cells under 3"),
        ("How, exactly?,Like so,", "4 cells under 3"),
        ("How?,Like so", "2 cells under 3"),
        ('How?,"Like so,misc', "quote opens here"),
        ('"How?,Like so,misc', "quote opens here"),
        (",Like so,misc", "no question"),
        ("Ho\0w?,Like so,misc", "U.0000"),
        pytest.param("x" * 20_001 + ",Like so,misc", "limit of 20,000", id="long question"),
        pytest.param("How?," + "x" * 1_000_001 + ",misc", "1,000,000", id="long cell"),
    ],
)
def test_a_bad_row_stops_the_read_or_is_skipped_alone(read, row, reason):
    table = f'question,answer,category\nFirst?,"two\nlines",a\n{row}\nNext?,plain,b\nLast?,"Yes, sure",c\n'
    with pytest.raises(InputError, match=rf"faq\.csv, line 4: .*{reason}.*--skip-bad-rows"):
        read(table)
    reading = read(table, skip_bad_rows=True)
    assert [entry.question for entry in reading.entries] == ["First?", "Next?", "Last?"]
    assert [skipped.line for skipped in reading.skipped] == [4]
    assert reading.rows == 4


def test_bad_rows_are_named_together_up_to_a_point(read):
    with pytest.raises(InputError, match=r"(?s)line 2:.*line 11:.*There are more") as caught:
        read("q,a\n" + "one,two,three\n" * 500)
    assert "line 12" not in str(caught.value)


def test_quotes_that_were_not_doubled(pairs):
    table = 'q,a\n"Link?","<p><a href="x" title="">Go</a></p>\n"\n"Next?","Tap "Freeze""\n"Hi" means?,Hello\n'
    assert pairs(table) == [
        ("Link?", '<p><a href="x" title="">Go</a></p>'),
        ("Next?", 'Tap "Freeze"'),
        ('"Hi" means?', "Hello"),
    ]


def test_a_file_without_a_header_keeps_its_first_row(read, pairs):
    table = 'Open today?,"Yes, until six"\nParking?,Free\n'
    with pytest.raises(ColumnError, match="--no-header"):
        read(table)
    assert pairs(table, no_header=True) == [("Open today?", "Yes, until six"), ("Parking?", "Free")]


def test_columns_by_number(read):
    (entry,) = read(
        "bills;Is it due, or not?;Yes\n",
        no_header=True,
        column={"category": "1", "question": "2", "answer": "3"},
    ).entries
    assert (entry.question, entry.answer, entry.category) == ("Is it due, or not?", "Yes", ("bills",))


def test_rows_above_the_header_and_repeats_of_it_are_accounted_for(read):
    reading = read("Early?,Yes\nq,a\nOne?,1\nq,a\nTwo?,2\n")
    assert [(row.line, row.reason) for row in reading.skipped] == [
        (1, "it is above the header"),
        (4, "it repeats the header"),
    ]
    assert len(reading.entries) == 2


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "faq.csv", "is empty"),
        ("\n \n", "faq.jsonl", "is empty"),
        ("question,answer\n", "faq.csv", "has no questions"),
        ("question,how to fix\nWhy?,So\n", "faq.csv", "no answer or category column.*--column answer="),
        ("question,Question,answer\na,b,c\n", "faq.csv", "several columns named question.*question=1"),
        ("x", "faq.pdf", "cannot be read. Save it as one of: .csv"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe", "faq.csv", "not utf-8 text"),
        pytest.param("q," + "x" * 10_000_000, "faq.csv", "line 1: .* limit", id="endless line"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"nope\.csv does not exist"):
        read_entries(tmp_path / "nope.csv")


@pytest.mark.parametrize(
    "options",
    [
        {"column": {"reply": "x"}},
        {"column": {"answer": ["a", "b"]}},
        {"encoding": "rot13"},
        {"category_separator": ""},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match="--"):
        ReadOptions(**options)
