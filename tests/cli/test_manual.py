"""The examples in the README and the docs. All must parse, and those that need no server must run."""

import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import click
import pytest
from commands import run, run_json
from small_faq import GIFT, ROWS, write_csv

from askroute import Archive
from askroute.cli import cli

ROOT = Path(__file__).parents[2]
PAGES = {
    page.name: page.read_text(encoding="utf-8")
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
RUN = ["README.md", "archives.md", "commands.md", "evaluation.md", "formats.md", "python.md"]
"""The others need a server, a cluster or minutes of training."""
NOT_RUN = re.compile(r"^askroute (serve|mcp|compare|demo)|://|\$|--(ray|preset|classifier|encoder)|best|\[")
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```|(?<=\n\n)((?: {4}[^\n]*\n)+)", re.MULTILINE | re.DOTALL)

ANSWER_IDS = ["card_lost", "card_arrival", "refund", "password"]
FAQ = [row | {"answer_id": ANSWER_IDS[n // 2], "product": "card"} for n, row in enumerate(ROWS)] + [
    {"question": question, "answer": answer, "category": "orders", "answer_id": key, "product": product}
    for question, answer, key, product in [
        ("Can I order by fax?", "No longer.", "fax", "legacy"),
        ("Where is Order 48213?", "It left on Monday.", "one_order", "card"),
    ]
]
LABELLED = [row | {"question": row["question"].lower() + " please"} for row in FAQ]
TABLES = {
    "faq.csv": FAQ,
    "new.csv": [GIFT],
    "tickets.csv": [{"body": "Hello, my card has been stolen. Thanks!", "reply": "We have frozen it."}],
    "inbox.csv": [{"question": "my parcel is late"}],
    **dict.fromkeys(["test.csv", "labelled.csv", "last_week.csv"], LABELLED),
}
TEXTS = {
    "offtopic.txt": "Who won the cup?\n",
    "questions.txt": "my card never came\n",
    "nlu.yml": "nlu:\n- intent: faq/fee\n  examples: |\n    - Is there a fee?\n"
    "- intent: faq/hours\n  examples: |\n    - When are you open?\n",
    "responses.yml": "responses:\n  utter_faq/fee:\n  - text: It is free.\n",
}


def blocks(page):
    """Each code block's language and text."""
    return [(language, fenced or indented) for language, fenced, indented in BLOCK.findall(PAGES[page])]


def commands_in(block):
    lines = (line.strip().removeprefix("$ ") for line in block.replace("\\\n", " ").splitlines())
    return [line for line in lines if line.startswith("askroute ")]


def words(command):
    return shlex.split(command, comments=True)[1:]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with the files that the examples name."""
    folder = tmp_path_factory.mktemp("desk")
    for name, rows in TABLES.items():
        write_csv(folder / name, rows)
    for name, text in TEXTS.items():
        (folder / name).write_text(text, encoding="utf-8")
    Archive.build(folder / "faq.csv", folder / "faq.askroute").close()
    return folder


@pytest.fixture(scope="module")
def demo(faq_rows, tmp_path_factory):
    """The demo's entries, without the encoder that would make each refit and fold take seconds."""
    path = tmp_path_factory.mktemp("demo") / "demo-en.askroute"
    Archive.build(faq_rows, path, effort="fast").close()
    return path


@pytest.mark.parametrize("page", PAGES)
def test_commands_parse(page):
    for command in (command for _, block in blocks(page) for command in commands_in(block)):
        if "[" not in command:  # a synopsis
            name, *arguments = words(command)
            cli.get_command(click.Context(cli), name).make_parser(click.Context(cli)).parse_args(arguments)


@pytest.mark.parametrize(
    "commands",
    [
        pytest.param(commands, id=f"{page}: {commands[0]}")
        for page in RUN
        for _, block in blocks(page)
        if (commands := [command for command in commands_in(block) if not NOT_RUN.search(command)])
    ],
)
def test_commands_run(commands, desk, demo, tmp_path):
    shutil.copytree(desk, tmp_path, dirs_exist_ok=True)
    for name, archive in {"demo-en.askroute": demo, "live.askroute": desk / "faq.askroute"}.items():
        if any(name in command for command in commands):
            shutil.copytree(archive, tmp_path / name)
    with chdir(tmp_path):
        for command in commands:
            if "ENTRY_ID" in command:
                command = command.replace("ENTRY_ID", run_json("list", words(command)[1])[0]["id"])
            assert run(*words(command), stdin="my card never came\n").output


@pytest.mark.parametrize("page", [page for page in RUN if "```python" in PAGES[page]])
def test_python_runs(page, desk, tmp_path, capsys):
    shutil.copytree(desk, tmp_path, dirs_exist_ok=True)
    with chdir(tmp_path):
        exec("\n".join(block for language, block in blocks(page) if language == "python"), {})
    assert "print(" not in PAGES[page] or capsys.readouterr().out
