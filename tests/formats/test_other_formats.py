import json
import zipfile

import pytest

from askroute.errors import InputError
from askroute.formats import read_entries

AZURE = (
    "\ufeffQuestion\tAnswer\tSource\tMetadata\tSuggestedQuestions\tIsContextOnly\tPrompts\tQnaId\r\n"
    '"Quiet mode\tOpen C:\\new.\\nThen wait.\tEditorial\tos:win|plan:pro\t[]\tFalse\t[{"qnaId":2}]\t1\r\n'
    'Mute it"\tOpen C:\\new.\\nThen wait.\tEditorial\t\t[]\tFalse\t[]\t1\r\n'
    "Yes\tGood.\tEditorial\t\t[]\tTrue\t[]\t2\r\n"
)

NLU = """\
version: "3.1"
nlu:
- intent: faq/fees
  examples: |
    - what does a [deposit](item) cost
    - is [it]{"entity": "item", "value": "card"} free
- synonym: card
  examples: |
    - plastic
- intent: no
  examples:
  - text: |
      no
"""
RESPONSES = """\
responses:
  utter_faq/fees:
  - text: Free on Slack.
    channel: slack
  - text: "Nothing \\ud83d\\ude00"
"""

MARKDOWN = """\
---
title: Help
---
# Cards

## Lost/stolen

### What now? {#lost}

Freeze it.
```sh
# not a heading
```

---

### Not written yet

Orders
======

Is C# supported?
----------------
Yes.
"""


def test_trec_and_fasttext(read):
    (trec,) = read(b"DESC:manner How does a kite fly in a caf\xe9 ?\n\n", "train.label").entries
    assert (trec.question, trec.category) == ("How does a kite fly in a café ?", ("DESC", "manner"))
    entries = read("__label__billing/card __label__urgent I was charged twice\n", "train.txt").entries
    assert [(e.question, e.category) for e in entries] == [
        ("I was charged twice", ("billing", "card")),
        ("I was charged twice", ("urgent",)),
    ]
    with pytest.raises(InputError, match="line 2: it is not a label"):
        read("DESC:manner How ?\nWhy ?\n", "train.label")


def test_excels_unicode_text(pairs):
    assert pairs("q\ta\r\nA?\tB\r\n".encode("utf-16"), "faq.txt") == [("A?", "B")]


def test_azure(read, tmp_path):
    reading = read(AZURE, "kb.tsv")
    first, second = reading.entries
    assert (first.question, second.question) == ('"Quiet mode', 'Mute it"')
    assert (first.answer, first.answer_id, second.answer_id) == ("Open C:\\new.\nThen wait.", "1", "1")
    assert first.metadata == {"Source": "Editorial", "Prompts": '[{"qnaId":2}]', "os": "win", "plan": "pro"}
    assert [(row.line, "context-only" in row.reason) for row in reading.skipped] == [(4, True)]
    with zipfile.ZipFile(tmp_path / "kb.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("Settings.tsv", "Key\tValue\n")
        packed.writestr("kb/QnAs.tsv", AZURE)
    assert read_entries(tmp_path / "kb.zip").entries == reading.entries


def test_an_azure_export_saved_again_with_every_cell_quoted(read):
    rows = [["Question", "Answer", "Source", "QnaId"], ["A?", "one\\ntwo", "Editorial", "1"]]
    (entry,) = read("".join("\t".join(f'"{cell}"' for cell in row) + "\n" for row in rows), "kb.tsv").entries
    assert (entry.question, entry.answer, entry.answer_id) == ("A?", "one\ntwo", "1")


def test_only_azures_header_makes_a_newline_of_backslash_n(pairs):
    assert pairs("Question\tAnswer\nA?\tone\\ntwo\n", "kb.tsv") == [("A?", "one\ntwo")]
    assert pairs("question,answer\nA?,one\\ntwo\n") == [("A?", "one\\ntwo")]


KENDRA = {
    "faq.csv": '_question, _answer, _category, floor, _acl_user_allow\nA?, "B, C", d, 2,\nX?, 9,,, boss\n',
    "faq.json": json.dumps(
        {
            "SchemaVersion": 1,
            "FaqDocuments": [
                {
                    "Question": "A?",
                    "Answer": "B, C",
                    "Attributes": {"_category": "d", "floor": "2"},
                    "AccessControlList": [],
                },
                {
                    "Question": "Pay?",
                    "Answer": "9",
                    "AccessControlList": [{"Name": "boss", "Access": "ALLOW"}],
                },
            ],
        }
    ),
}


@pytest.mark.parametrize("name", KENDRA)
def test_kendra_rows_with_access_lists_are_refused(read, name):
    with pytest.raises(InputError, match=r"access list \((_acl_user_allow|AccessControlList)\)"):
        read(KENDRA[name], name)
    (entry,) = read(KENDRA[name], name, skip_bad_rows=True).entries
    assert (entry.answer, entry.category, entry.metadata) == ("B, C", ("d",), {"floor": "2"})


def test_kendras_basic_csv_has_optional_addresses(read):
    entries = read("A?, 13, https://example.com/\nB?, 7\n", no_header=True).entries
    assert [(e.answer, e.metadata) for e in entries] == [
        ("13", {"source": "https://example.com/"}),
        ("7", {}),
    ]


def test_an_answer_that_is_an_address_is_no_third_column(read):
    with pytest.raises(InputError, match="line 2: the row has 3 cells"):
        read("A?,https://example.com/\nB, C?,7\nD?,8\n", no_header=True)


def test_rasa_in_two_files(saved):
    saved(RESPONSES, "responses.yml")
    entries = read_entries(saved(NLU, "nlu.yml").parent).entries
    assert [(e.question, e.answer_id, e.answer, e.category) for e in entries] == [
        ("what does a deposit cost", "faq/fees", "Nothing 😀", ("faq",)),
        ("is it free", "faq/fees", "Nothing 😀", ("faq",)),
        ("no", "no", None, ("no",)),
    ]


def test_markdown(read):
    reading = read(MARKDOWN, "faq.md")
    assert [(e.question, e.answer, e.category) for e in reading.entries] == [
        ("What now?", "Freeze it.\n```sh\n# not a heading\n```", ("Cards", "Lost/stolen")),
        ("Is C# supported?", "Yes.", ("Orders",)),
    ]
    assert [row.line for row in reading.skipped] == [17]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('[{"q": "A?", "a": 7}]', "faq.json"),
        ('{"version": 1, "faqs": [{"q": "A?", "a": "7"}]}', "faq.json"),
        ('{"q": "A?", "a": 7}\n{"q": "A?", "a": 7}\n', "faq.json"),
        ('\n{"q": "A?", "a": 7.0, "note": null}\n', "faq.jsonl"),
        ('[\n{"q": "A?", "a": 7}\n]', "faq.jsonl"),
        ("- q: A?\n  a: 7\n", "faq.yaml"),
    ],
)
def test_lists_of_objects(read, content, name):
    assert read(content, name).entries == read("q,a\nA?,7\n").entries


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
REFUSED = {
    "broken.json": ('[{"q": "A?"},\n{"q" "B?"}]', "line 2: this is not JSON"),
    "broken.jsonl": ('{"q": "A?"}\n{"q": \n', "line 2: this is not JSON"),
    "deep.json": ("[" * 100_000, "limit of 32"),
    "deep.jsonl": ("[" * 100_000, "limit of 32"),
    "deep_value.json": ('[{"q": "A?", "x": ' + "[" * 40 + "]" * 40 + "}]", "item 1: .*limit of 32"),
    "deep.yml": ("[" * 100_000, "limit of 32"),
    "aliases.yml": (LAUGHS, "aliases stand for more"),
    "endless.yml": ("nlu: &a [*a]", "aliases stand for more"),
    "broken.yml": ("nlu:\n- intent: a\n examples: x", "line 3: this is not YAML"),
    "example.yml": ("nlu:\n- intent: a\n  examples: |\n    - one\n    two\n", "line 5: it is not an example"),
    "twice.yml": (NLU + "nlu:\n- intent: b\n", "line 14: .*`nlu` twice"),
    "prose.md": ("Just words.", "no headings"),
    "fence.md": ("# A?\n```\n# B?\nC\n", "line 2: a code block"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(read, name):
    with pytest.raises(InputError, match=REFUSED[name][1]):
        read(REFUSED[name][0], name)
