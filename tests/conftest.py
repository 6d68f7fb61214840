import csv
import shutil
from importlib.resources import files

import pytest


@pytest.fixture(scope="session")
def faq_rows():
    """The English sample help desk."""
    with (files("askroute") / "samples" / "helpdesk_en.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="session")
def faq_archive(faq_rows, tmp_path_factory):
    """The path of an archive built from `faq_rows`, shared by tests that only read it."""
    from askroute import Archive

    path = tmp_path_factory.mktemp("faq") / "faq.askroute"
    Archive.build(faq_rows, path).close()
    return path


@pytest.fixture
def archive_path(faq_archive, tmp_path):
    """A copy of `faq_archive` that a test may change."""
    return shutil.copytree(faq_archive, tmp_path / "faq.askroute")


@pytest.fixture(autouse=True)
def no_terminal_width(monkeypatch):
    """xdist sets one, at which the commands would wrap their lines."""
    monkeypatch.delenv("COLUMNS", raising=False)
