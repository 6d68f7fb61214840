import pytest

from askroute.formats import ReadOptions, read_entries


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name, and gives the path."""

    def save(content, name="faq.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda content, name="faq.csv", **options: read_entries(
        saved(content, name), ReadOptions(**options)
    )


@pytest.fixture
def pairs(read):
    """The questions and answers that a file's content gives."""
    return lambda *args, **options: [(e.question, e.answer) for e in read(*args, **options).entries]
