"""Files that have tripped up similar tools, all the way from `build` to a reply."""

import json

import pytest
from commands import run, run_json, run_process
from small_faq import ROWS, write_csv

HEADER = "question,answer,category\n"
ORDINARY = "".join(",".join(row.values()) + "\n" for row in ROWS)
KOREAN = (
    "질문,답변,분류\n"
    "환불은 언제 되나요?,영업일 기준 5일 안에 환불됩니다.,결제/환불\n"
    "배송 조회는 어떻게 하나요?,마이페이지에서 확인하실 수 있습니다.,배송\n"
    "비밀번호를 잊었어요,로그인 화면에서 다시 설정하세요.,계정\n"
)
NO_UNICODE_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
# In this process, opening a socket or looking up a name ends it at once, even if errors are caught.
NO_SOCKETS = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.__new__", "socket.getaddrinfo") and os._exit(9))
"""


def built(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    run("build", path, "-o", path.with_suffix(".askroute"), "--effort", "fast")
    return path.with_suffix(".askroute")


def answer_to(archive, question):
    return run_json("ask", archive, question)["answers"][0]["text"]


def test_words_that_look_like_missing_values_are_answers(tmp_path):
    rows = "Region code for Canada?,NA,account\nSetup fee?,None,billing\n"
    archive = built(tmp_path / "faq.csv", HEADER + ORDINARY + rows)
    assert answer_to(archive, "Region code for Canada?") == "NA"
    assert answer_to(archive, "Setup fee?") == "None"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_commas_and_quotes_survive_build_export_build(tmp_path, suffix):
    row = '"Lost card, what now?","Tap ""Freeze"" first",cards/lost\n'
    first, second = built(tmp_path / "faq.csv", HEADER + ORDINARY + row), tmp_path / "second.askroute"
    run("export", first, "-o", tmp_path / f"export{suffix}")
    run("build", tmp_path / f"export{suffix}", "-o", second, "--effort", "fast")
    assert run_json("list", second) == run_json("list", first)
    assert answer_to(second, "Lost card, what now?") == 'Tap "Freeze" first'


def test_export_and_build_need_no_unicode_locale(tmp_path):
    first = built(tmp_path / "faq.csv", HEADER + ORDINARY + 'Which plan?,"Café plan: ₩9,900",billing\n')
    export, second = tmp_path / "export.csv", tmp_path / "second.askroute"
    for command in (["export", first, "-o", export], ["build", export, "-o", second, "--effort", "fast"]):
        done = run_process(*command, **NO_UNICODE_LOCALE)
        assert done.returncode == 0, done.stderr
    assert run_json("list", second) == run_json("list", first)
    assert answer_to(second, "Which plan?") == "Café plan: ₩9,900"


def test_cp949_and_a_byte_order_mark_give_the_archive_that_utf8_does(tmp_path):
    archives = [built(tmp_path / f"{name}.csv", KOREAN, name) for name in ("utf-8", "cp949", "utf-8-sig")]
    seen = [(run_json("list", archive), run_json("ask", archive, "환불")) for archive in archives]
    assert seen[0] == seen[1] == seen[2]
    assert seen[0][1]["answers"][0]["text"] == "영업일 기준 5일 안에 환불됩니다."


def test_two_processes_build_archives_that_reply_alike(tmp_path, faq_rows):
    faq = write_csv(tmp_path / "faq.csv", faq_rows[::4])
    questions = "\n".join(row["question"] for row in faq_rows[1::8])
    replies = []
    for seed in ("1", "2"):
        assert run_process("build", faq, "-o", tmp_path / seed, PYTHONHASHSEED=seed).returncode == 0
        replies.append(run("ask", tmp_path / seed, "--file", "-", "--json", stdin=questions).stdout)
    assert replies[0] == replies[1] != ""


def test_a_question_in_a_new_category_is_found_at_once_in_other_words(archive_path):
    row = [
        "--question",
        "Can I bring my dog to the shop?",
        "--answer",
        "On a lead.",
        "--category",
        "pets/dogs",
    ]
    run("add", archive_path, *row)
    reply = run_json("ask", archive_path, "are dogs allowed in the shop")
    assert (reply["answers"][0]["text"], reply["category"]) == ("On a lead.", "pets/dogs")


def test_asking_opens_no_socket(faq_archive, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_SOCKETS, encoding="utf-8")
    questions = b"I forgot the password of my account\nHow tall is a giraffe?\n"
    done = run_process("ask", faq_archive, "--json", stdin=questions, PYTHONPATH=str(tmp_path))
    assert done.returncode == 0, done.stderr
    known, strange = map(json.loads, done.stdout.splitlines())
    assert (known["answers"][0]["id"], strange["decision"]) == ("reset_password", "unknown")


@pytest.mark.parametrize("name", ["faq.csv", "."])
def test_a_file_or_folder_that_is_no_archive_is_called_that(tmp_path, name):
    write_csv(tmp_path / "faq.csv", ROWS)
    assert "is not an askroute archive" in run("ask", tmp_path / name, "hello", status=1).stderr
