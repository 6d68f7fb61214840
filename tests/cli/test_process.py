"""What holds for every command: exit statuses, one message, and a manual that keeps up."""

import errno
import json
import re
import subprocess
from dataclasses import fields
from pathlib import Path

import click
import pytest
from commands import ASKROUTE, run, run_process

from askroute import Archive
from askroute.cli import COMMANDS, cli
from askroute.settings import Settings

MANUAL = Path(__file__).parents[2] / "docs" / "commands.md"


def command_named(name):
    return cli.get_command(click.Context(cli), name)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    sections = dict(
        re.findall(r"^## ([^\n]+)\n(.*?)(?=^## |\Z)", MANUAL.read_text(encoding="utf-8"), re.M | re.S)
    )
    options = {
        option for parameter in command_named(name).params for option in parameter.opts if option[0] == "-"
    }
    documented = re.findall(r"(?<![\w-])--?[a-z][\w-]*", sections[name] + sections["Shared options"])
    assert options - set(documented) == set()
    assert f"askroute {name}" in run(name, "--help").stdout.split("Examples:")[1]


def test_build_has_an_option_for_every_setting():
    assert {field.name for field in fields(Settings)} <= {
        option.name for option in command_named("build").params
    }


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("ask nowhere hello", 1, "nowhere"),
        ("info .", 1, "not an"),
        ("build missing.csv -o new", 1, "missing.csv"),
        ("ask ARCHIVE --file missing.txt", 1, "missing.txt"),
        ("ask ARCHIVE hello --category nonsense", 1, "nonsense"),
        ("remove ARCHIVE no_such_answer", 1, "no_such_answer"),
        ("export ARCHIVE -o nowhere/faq.csv", 1, "nowhere"),
        ("eval ARCHIVE --report nowhere/eval.html", 1, "nowhere"),
        ("evl ARCHIVE", 2, "'eval'"),
        ("ask ARCHIVE hello --top 0", 2, "--top"),
        ("ask ARCHIVE hello --where plan", 2, "KEY=VALUE"),
        ("ask ARCHIVE hello --file -", 2, "not both"),
        ("ask ARCHIVE hello -o out.csv", 2, "--file"),
        ("eval ARCHIVE --min-hit-at-1 90", 2, "--min-hit-at-1"),
        ("remove ARCHIVE", 2, "what to remove"),
        ("add ARCHIVE --question hello", 2, "--answer"),
    ],
)
def test_a_mistake_gets_one_message(arguments, status, said, faq_archive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*(faq_archive if word == "ARCHIVE" else word for word in arguments.split()), status=status)
    assert said in result.stderr and result.stderr.count("Error:") == 1
    assert result.stdout == "" and list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("raised", "status", "said"),
    [
        (OSError(errno.ENOSPC, "No space left on device", "out\x1b.csv"), 1, "out\\x1b.csv: No space left"),
        (MemoryError(), 1, "not enough memory"),
        (KeyboardInterrupt(), 130, "Interrupted."),
    ],
)
def test_the_systems_failures_get_one_message(raised, status, said, monkeypatch):
    def fail(location):
        raise raised

    monkeypatch.setattr(Archive, "open", fail)
    assert said in run("info", "faq.askroute", status=status).stderr


@pytest.mark.parametrize(
    "url", ["postgresql://me:s3cret@/faq?host=SOCKETS", "postgres:///faq?host=SOCKETS&password=s3cret"]
)
@pytest.mark.parametrize(
    "arguments", ["URL", "info URL", "info ARCHIVE URL", "build URL -o new", "copy ARCHIVE URL"]
)
def test_no_message_shows_a_password(url, arguments, faq_archive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = {"URL": url.replace("SOCKETS", str(tmp_path)), "ARCHIVE": faq_archive}
    usage = arguments in ("URL", "info ARCHIVE URL")
    result = run(*(words.get(word, word) for word in arguments.split()), status=2 if usage else 1)
    assert "postgres" in result.stderr and "s3cret" not in result.output


def test_asking_for_json_loads_nothing_that_it_does_not_need(faq_archive):
    result = run_process(
        "ask", faq_archive, "--json", stdin=b"is my parcel\xff lost?", PYTHONPROFILEIMPORTTIME="1"
    )
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}
    assert json.loads(result.stdout)["answers"] and "numpy" in loaded
    assert not loaded & {
        "askroute.formats.entries",
        "rich",
        "sklearn",
        "torch",
        "matplotlib",
        "ray",
        "huggingface_hub",
        "onnx",
        "psycopg",
    }


def test_korean_survives_a_narrow_locale(archive_path):
    run("edit", archive_path, "gift_wrap", "--answer", "네, ₩3,000입니다.")
    asking = ["ask", archive_path, "Do you gift wrap?"]
    assert "네, ₩3,000입니다." in run_process(*asking, LC_ALL="C").stdout.decode()
    narrow = {"PYTHONIOENCODING": "cp1252"}
    assert (
        json.loads(run_process(*asking, "--json", **narrow).stdout)["answers"][0]["text"]
        == "네, ₩3,000입니다."
    )
    assert b"\\ub124" in run_process(*asking, **narrow).stdout


@pytest.mark.parametrize("style", [[], ["--json"]])
def test_a_reader_that_leaves_causes_no_message(faq_archive, style):
    command = [*ASKROUTE, "list", faq_archive, *style]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
