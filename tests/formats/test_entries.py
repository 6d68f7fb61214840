import pandas as pd
import pytest

from askroute.errors import InputError
from askroute.formats import ColumnError, ReadOptions, ids, read_entries

KOREAN = "순번,제목,내용,FAQ분류\n1,정전이에요,신고하세요,설비:정전/휴전\n"
KOREAN_COLUMNS = {"question": "제목", "answer": "내용", "category": "FAQ분류"}


def test_ids_come_from_content_and_never_change(faq_rows):
    rows = [{"question": row["question"], "answer": row["answer"]} for row in faq_rows]
    assert read_entries(rows).entries == read_entries(rows[::-1]).entries[::-1]
    assert ids.answer_id("Yes.") == "a_a5ed045826b95d46"
    assert ids.entry_id("Open?", "hours", ("shop", "hours")) == "e_7cc3904cdd98583c"


def test_rows_may_lack_an_answer_its_text_its_id_or_a_category(read):
    table = "q,a,answer_id,category\nA?,Yes,,\nB?,,yes,x\nC?,Yes,yes,\nD?,,,x/y\nE?,,bare,\nF?,No,,\n"
    assert [(e.answer_id, e.answer, e.category) for e in read(table).entries] == [
        ("yes", "Yes", ()),
        ("yes", "Yes", ("x",)),
        ("yes", "Yes", ()),
        (None, None, ("x", "y")),
        ("bare", None, ()),
        (ids.answer_id("No"), "No", ()),
    ]


def test_one_id_with_two_texts(read):
    table = "q,a,answer_id\nA?,Yes,x\nB?,No,x\n"
    with pytest.raises(InputError, match=r"line 3: answer_id 'x' has another text on line 2"):
        read(table)
    assert [entry.answer for entry in read(table, skip_bad_rows=True).entries] == ["Yes"]


def test_repeats_merge_and_lose_no_metadata(read):
    reading = read("id,q,a,shop\n" + "".join(f"{n},Open?,Yes,{'ab'[n % 2]}\n" for n in range(200)))
    assert (reading.rows, reading.duplicates) == (200, 199)
    assert [entry.metadata for entry in reading.entries] == [{"id": "0", "shop": ["a", "b"]}]


def test_a_column_that_differs_in_every_repeat_does_not_grow_without_end(read):
    (entry,) = read("q,a,time\n" + "".join(f"Open?,Yes,{n}\n" for n in range(500))).entries
    assert entry.metadata == {"time": [str(n) for n in range(100)]}


def test_one_question_in_two_categories_is_two_entries(read):
    reading = read("q,a,category\nHow do I cancel?,Text STOP,mobile\nHow do I cancel?,Call us,tv\n")
    assert [entry.category for entry in reading.entries] == [("mobile",), ("tv",)]


@pytest.mark.parametrize(
    "columns", ["category,subcategory", "Category 1,Category 2", "대분류,소분류", "main category,category"]
)
def test_levels_in_columns_of_their_own_are_not_split(read, columns):
    assert read(f"q,{columns}\nA?,TV/radio,fees\n").entries[0].category == ("TV/radio", "fees")


def test_named_columns_and_another_separator(read):
    reading = read(KOREAN, column=KOREAN_COLUMNS, category_separator=":")
    assert (reading.entries[0].category, reading.entries[0].metadata) == (
        ("설비", "정전/휴전"),
        {"순번": "1"},
    )
    assert reading.columns == KOREAN_COLUMNS


def test_a_missing_column_lists_those_that_there_are(read):
    with pytest.raises(
        ColumnError, match=r"순번, 제목, 내용, FAQ분류\. Name one with --column question=제목"
    ) as caught:
        read(KOREAN)
    assert caught.value.columns == ["순번", "제목", "내용", "FAQ분류"]
    with pytest.raises(ColumnError, match="has no column kind"):
        read("q,a,category\nA?,B,c\n", column={"category": "kind"})


def test_remembered_columns_are_only_hints(pairs):
    assert pairs(KOREAN, remembered=KOREAN_COLUMNS) == [("정전이에요", "신고하세요")]
    assert pairs("question,answer\nA?,B\n", remembered=KOREAN_COLUMNS) == [("A?", "B")]


def test_several_files_may_have_different_headers(saved):
    paths = [str(saved(KOREAN, "a.csv")), str(saved("q,a\nA?,B\n", "b.csv"))]
    reading = read_entries(paths, ReadOptions(column=KOREAN_COLUMNS))
    assert reading.files == {path: [entry.id] for path, entry in zip(paths, reading.entries, strict=True)}


def test_new_rows_join_known_answers():
    known = {"wrap": "Yes.", ids.answer_id("Old text"): "New text", "bare": None}
    rows = [
        {"answer": "Yes."},
        {"answer_id": "wrap"},
        {"answer": "Old text"},
        {"answer_id": "bare", "answer": "Now"},
    ]
    entries = read_entries([{"question": f"{n}?", **row} for n, row in enumerate(rows)], None, known).entries
    assert [(entry.answer_id, entry.answer) for entry in entries] == [
        ("wrap", "Yes."),
        ("wrap", "Yes."),
        (ids.answer_id("Old text"), "New text"),
        ("bare", "Now"),
    ]
    with pytest.raises(InputError, match="another text in the archive"):
        read_entries([{"question": "A?", "answer_id": "wrap", "answer": "No."}], None, known)


def test_a_dataframe_reads_like_its_file(read):
    frame = pd.DataFrame({"Q": ["A?", "B?"], "A": ["NA", None], "answer_id": [1, None], "label": [0, 1]})
    assert read_entries(frame).entries == read("q,a,answer_id,label\nA?,NA,1,0\nB?,,,1\n").entries


def test_entries_read_as_themselves(faq_rows):
    entries = read_entries(faq_rows).entries
    assert read_entries(iter(entries)).entries == entries


def test_dicts_may_hold_lists_and_spell_their_keys_differently():
    rows = [
        {"question": ["A?", "B?"], "category": ["a/b", "c"], "metadata": {"n": 1}, "tags": ["x"]},
        {"Question": "C?", "Category": "d"},
    ]
    assert [(e.question, e.category, e.metadata) for e in read_entries(rows).entries] == [
        ("A?", ("a/b", "c"), {"n": 1, "tags": ["x"]}),
        ("B?", ("a/b", "c"), {"n": 1, "tags": ["x"]}),
        ("C?", ("d",), {}),
    ]


@pytest.mark.parametrize(
    "source", [7, b"faq.csv", [["A?", "B"]], [{"question": {"a": 1}}], [{"question": "\ud800"}]]
)
def test_values_of_the_wrong_kind_get_a_message(source):
    with pytest.raises(InputError, match=r"Give|Remove"):
        read_entries(source)
