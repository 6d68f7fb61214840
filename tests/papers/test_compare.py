import csv
import json

import pytest
from checkpoints import tiny_checkpoint
from click.testing import CliRunner
from toy_corpus import toy_rows, toy_words

from askroute.cli.compare import compare as command
from askroute.errors import InputError
from askroute.evaluation.compare import compare
from askroute.evaluation.compare_suites import SUITES, Request
from askroute.formats import read_entries
from askroute.records import LabelledQuestion

ROWS = toy_rows(8)
ENTRIES = read_entries(ROWS).entries


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)))


@pytest.fixture
def files(tmp_path):
    return write_csv(tmp_path / "train.csv", ROWS), write_csv(tmp_path / "test.csv", toy_rows(2, seed=1))


@pytest.mark.parametrize("suite", SUITES)
def test_each_suite_includes_the_default_engine_untouched_by_the_papers_options(suite):
    trials = list(SUITES[suite](Request(ENTRIES, (), {"classifier": "svm", "routing": "hard", "seed": 3})))
    first = trials[0].settings
    assert (trials[0].method, first.classifier, first.matcher, first.routing, first.seed) == (
        "default",
        "kernel",
        "kernel",
        "soft",
        3,
    )
    assert trials[-1].settings.classifier == "svm"


def test_a_stand_in_checkpoint_is_named_in_its_rows():
    methods = [trial.method for trial in SUITES["classifiers"](Request(ENTRIES, (), {"checkpoint": "mini"}))]
    assert methods == [
        "default",
        "svm",
        "lstm-cnn",
        "glove-lstm",
        "transformer:mini",
        "electra-glove-lstm:mini",
    ]


@pytest.mark.parametrize(
    ("suite", "method", "shown"),
    [
        ("classifiers", "svm", ["Categories, level 2", "Train accuracy", "MSE"]),
        ("augmentation", "svm", ["F1 by augmentation", "wda"]),
        ("matchers", "tfidf", ["hit@15", "euclidean", "meta is left out"]),
        ("routing", "tfidf+glove", ["hard", "CPU ms a question"]),
    ],
)
def test_a_suite_prints_tables_and_writes_charts(suite, method, shown, files, tmp_path):
    report = tmp_path / "report.html"
    options = ["--vectors", "archive", "--augment", "wda", "--augment-to", 10, "--report", report]
    result = run(*files, "--suite", suite, "--method", method, *options)
    assert result.exit_code == 0
    page = report.read_text(encoding="utf-8")
    assert "<svg" in page
    for text in *shown, "100.0%":
        assert text in result.stdout
        assert text in page


def test_with_no_test_file_a_fifth_is_held_out(files, tmp_path):
    encoder = tiny_checkpoint(tmp_path / "encoder", texts=toy_words())
    result = json.loads(run(files[0], "--method", "default", "--encoder", encoder, "--json").stdout)
    assert result["suite"] == "matchers"
    assert result["train_questions"] + result["test_questions"] == len(ENTRIES)
    assert result["test_questions"] == pytest.approx(len(ENTRIES) / 5, abs=1)
    assert result["results"][0]["hit_at"]["1"] > 0.8


def test_train_scores_are_the_classifier_s_and_not_verbatim_look_ups():
    result = compare(
        ENTRIES, suite="classifiers", methods=["lstm-cnn"], epochs=1, learning_rate=1e-9
    ).results[0]
    assert result.train_category[1]["accuracy"] < 0.5


def test_a_model_that_cannot_be_loaded_is_listed_with_the_reason(files, tmp_path):
    missing = ["--suite", "classifiers", "--method", f"transformer:{tmp_path / 'none'}"]
    result = run(*files, *missing, "--method", "svm")
    assert result.exit_code == 0
    assert "Not run" in result.stdout
    assert "There is no folder" in result.stdout
    assert "No method could be run" in str(run(*files, *missing).exception)


def test_meta_is_reported_apart_with_and_without_the_true_category():
    rows = [
        {"question": f"{opening} {verb}", "answer_id": f"{subject} {verb}", "category": f"study/{subject}"}
        for subject in ("history", "maths")
        for verb in ("revise", "register")
        for opening in (f"please {subject[0]}1", f"please {subject[0]}2")
    ]
    test = [
        LabelledQuestion("how to revise", (f"{subject} revise",), ("study", subject))
        for subject in ("history", "maths")
    ]
    results = compare(read_entries(rows).entries, test, methods=["tfidf"], distance="cosine").results
    found = {(result.variant["meta"], result.category_given): result.hit_at["1"] for result in results}
    assert found == {("no", False): 0.5, ("yes", False): 0.5, ("no", True): 1, ("yes", True): 1}


def test_what_cannot_be_compared_is_refused_before_any_fit():
    plain = read_entries([{"question": row["question"], "category": row["category"]} for row in ROWS]).entries
    for entries, options, problem in [
        (plain, {"suite": "routing"}, "needs training rows with an answer"),
        (ENTRIES, {"suite": "speed"}, "classifiers, augmentation, matchers, routing"),
        (ENTRIES, {"methods": ["default", "bm25"]}, "'bm25' is not known"),
        (
            ENTRIES,
            {"suite": "classifiers", "test": [LabelledQuestion("hi", ("a0",))]},
            "labelled with a category",
        ),
    ]:
        with pytest.raises(InputError, match=problem):
            compare(entries, **options)
