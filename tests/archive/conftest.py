import pytest
from postgres import postgres, postgres_url  # noqa: F401
from small_faq import ROWS, write_csv

from askroute import Archive
from askroute.store import postgres as postgres_store


@pytest.fixture(autouse=True)
def replica_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(postgres_store, "cache_folder", lambda: tmp_path / "cache" / "encoders")
    return tmp_path / "cache" / "replicas"


@pytest.fixture(params=["folder", "postgres"])
def place(request, tmp_path, monkeypatch):
    """Somewhere free to keep an archive, in each kind of store."""
    monkeypatch.chdir(tmp_path)
    return tmp_path / "faq.askroute" if request.param == "folder" else request.getfixturevalue("postgres_url")


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """With no encoder, which most tests of what is stored can do without."""
    folder = tmp_path_factory.mktemp("template")
    with Archive.build(write_csv(folder / "faq.csv", ROWS), folder / "faq.askroute", effort="fast") as built:
        yield built


@pytest.fixture
def archive(template, place):
    """An open archive of `ROWS`, in each kind of store."""
    template.copy(place)
    with Archive.open(place) as opened:
        yield opened


@pytest.fixture
def folder(template, tmp_path):
    """The path of an archive of `ROWS`."""
    template.copy(tmp_path / "local.askroute")
    return tmp_path / "local.askroute"
