import datetime
import zipfile

import pytest
import xlsxwriter

from askroute.errors import InputError
from askroute.formats import ColumnError, ReadOptions, read_entries, read_questions


@pytest.fixture
def book(tmp_path):
    return xlsxwriter.Workbook(tmp_path / "faq.xlsx")


def add_sheet(book, name, rows, corner=(0, 0)):
    sheet = book.add_worksheet(name)
    for number, row in enumerate(rows, corner[0]):
        sheet.write_row(number, corner[1], row)
    return sheet


def read_book(book, **options):
    book.close()
    return read_entries(book.filename, ReadOptions(**options))


def open_document(path, rows):
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w") as packed:
        packed.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        packed.writestr("META-INF/manifest.xml", "<manifest/>")
        packed.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="FAQ">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def cell(text, attributes=""):
    start = f'<table:table-cell office:value-type="string" {attributes}>'
    return f"{start}<text:p>{text}</text:p></table:table-cell>"


def row(*cells, repeated=1):
    return f'<table:table-row table:number-rows-repeated="{repeated}">{"".join(cells)}</table:table-row>'


def test_titles_gaps_and_merged_cells(book, read):
    rows = [[], [], ["Category", "Question", "Answer"], ["", "A?", "1"], ["", "B?", "2"], [], ["", "C?", "3"]]
    sheet = add_sheet(book, "FAQ", rows, corner=(2, 1))
    sheet.merge_range(2, 1, 2, 3, "Questions")
    sheet.merge_range(5, 1, 6, 1, "cards")
    assert read_book(book).entries == read("q,a,category\nA?,1,cards\nB?,2,cards\nC?,3,\n").entries


def test_cells_read_as_they_are_shown(book):
    sheet = add_sheet(
        book, "FAQ", [["q", "a", "QnaId", "live", "since"], ["Fee?", 1.5, 1, True], ["Code?", "007", 2]]
    )
    sheet.write_datetime(1, 4, datetime.datetime(2024, 1, 2), book.add_format({"num_format": "yyyy-mm-dd"}))
    assert [(e.answer, e.answer_id, e.metadata) for e in read_book(book).entries] == [
        ("1.5", "1", {"live": "TRUE", "since": "2024-01-02"}),
        ("007", "2", {}),
    ]


def test_every_sheet_is_read_or_named(book):
    add_sheet(book, "Notes", [["Ask before editing"]])
    add_sheet(book, "One", [["q", "a"], ["A?", "1"]])
    add_sheet(book, "Empty", [])
    add_sheet(book, "Two", [["답변", "질문"], ["2", "B?"]])
    add_sheet(book, "Drafts", [["q", "a"], ["C?", "3"]]).hide()
    reading = read_book(book)
    assert [(entry.question, entry.answer) for entry in reading.entries] == [("A?", "1"), ("B?", "2")]
    assert [skipped.file.split()[-1] for skipped in reading.skipped] == ["Notes", "Drafts"]
    stream = read_questions(book.filename)
    assert stream.header == ["q", "a", "답변", "질문"]
    assert list(stream) == [("A?", ["A?", "1", None, None]), ("B?", [None, None, "2", "B?"])]


def test_a_bad_row_has_the_number_that_the_spreadsheet_shows(book):
    add_sheet(book, "FAQ", [["q", "a"], ["A?", "1"], ["", "2"]], corner=(4, 2))
    with pytest.raises(InputError, match="sheet FAQ, row 7: it has no question"):
        read_book(book)


def test_no_header(book):
    add_sheet(book, "FAQ", [["A?", "1"]])
    with pytest.raises(ColumnError, match="--no-header"):
        read_book(book)
    assert read_entries(book.filename, ReadOptions(no_header=True)).entries[0].answer == "1"


def test_open_document_with_merged_cells(tmp_path):
    rows = [
        row(cell("category"), cell("question")),
        row("<table:table-cell/>", repeated=2),
        row(cell("cards", 'table:number-rows-spanned="2"'), cell("A?")),
        row("<table:covered-table-cell/>", cell("B?")),
        row('<table:table-cell table:number-columns-repeated="1024"/>', repeated=1_000_000),
    ]
    entries = read_entries(open_document(tmp_path / "faq.ods", "".join(rows))).entries
    assert [(entry.question, entry.category) for entry in entries] == [("A?", ("cards",)), ("B?", ("cards",))]


def test_a_value_in_the_far_corner_is_refused_before_loading(book, tmp_path):
    add_sheet(book, "FAQ", [["q", "a"], ["A?", "1"]]).write(1_048_575, 16_383, "stray")
    with pytest.raises(InputError, match="1,048,576 rows by 16,384 columns"):
        read_book(book)
    wide = row(cell("x", 'table:number-columns-repeated="16000"'), repeated=1_000_000)
    with pytest.raises(InputError, match="over the limit"):
        read_entries(open_document(tmp_path / "faq.ods", wide))


def test_one_long_text_in_very_many_cells_is_refused_before_loading(book):
    add_sheet(book, "FAQ", [["q", "a"], *[["x" * 32_000] * 100] * 320])
    with pytest.raises(InputError, match="repeats its texts"):
        read_book(book)


@pytest.mark.parametrize("name", ["faq.xlsx", "faq.ods", "faq.zip"])
def test_the_unpacked_size_is_limited(tmp_path, name):
    with zipfile.ZipFile(tmp_path / name, "w") as packed:
        packed.writestr("QnAs.tsv", "x")
        packed.infolist()[0].file_size = 2_000_000_000
    with pytest.raises(InputError, match="unpacks to 2,000,000,000 bytes"):
        read_entries(tmp_path / name)


@pytest.mark.parametrize("name", ["faq.xlsx", "faq.xls", "faq.ods", "faq.zip"])
def test_another_format_under_the_name(read, name):
    with pytest.raises(InputError, match="cannot be opened as"):
        read("question,answer\nA?,B\n", name)
