from html.parser import HTMLParser

import numpy as np
import pytest
from scripted import Scripted, reply

from askroute.errors import InputError
from askroute.evaluation import charts, evaluate, layout
from askroute.evaluation.report import write_report
from askroute.records import LabelledQuestion

NAMES = ["배송 조회", "from $5 to $9", "<script>x<", "a & b\x1b[31m", "_x^{"]


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.links, self.texts = [], [], {}
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.setdefault(self.tags[-1] if self.tags else None, set()).add(data)


@pytest.mark.filterwarnings("error")
def test_users_text_stays_text_in_a_self_contained_page(tmp_path):
    model = Scripted({name: reply(category=NAMES[n - 1]) for n, name in enumerate(NAMES)})
    result = evaluate(model, [LabelledQuestion(name, category=(name,)) for name in NAMES])
    drawn = layout.evaluation_charts(result, {(name,): 3 for name in NAMES}, "/")
    blocks = [*layout.score_tables(result), *drawn, layout.mistake_table(result, {}, 10)]
    write_report(tmp_path / "report.html", "<b>title</b>", blocks)

    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    shown = {name.replace("\x1b", "\\x1b") for name in NAMES}
    assert shown <= page.texts["text"] and shown <= page.texts["td"]
    assert "<b>title</b>" in page.texts["h1"]
    assert page.tags.count("svg") == 5 and not {"script", "b", "link", "img"} & set(page.tags)
    assert all(link.startswith("#") for link in page.links)


def test_a_matrix_of_hundreds_of_classes_names_the_most_confused():
    true = np.repeat(np.arange(400), 4)
    predicted = np.where(true == 317, 42, true)
    chart = charts.confusion_chart("Confusion", [f"class {n}" for n in range(400)], true, predicted)
    labels = {text for text in Page(chart.svg).texts["text"] if text.startswith("class")}
    assert {"class 317", "class 42"} <= labels and len(labels) == charts.MATRIX_CLASSES
    assert "of 400 categories" in chart.note


def test_a_report_never_replaces_a_data_file(tmp_path):
    (tmp_path / "test.csv").write_bytes(b"question\n")
    with pytest.raises(InputError, match=r"\.html"):
        write_report(tmp_path / "test.csv", "Title", [])
    assert (tmp_path / "test.csv").read_bytes() == b"question\n"
