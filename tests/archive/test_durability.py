import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from small_faq import GIFT, ROWS, as_table, first_answer, table

from askroute import Archive
from askroute.errors import UnavailableError

resource = pytest.importorskip("resource", reason="needs fork and file size limits")


def test_killed_and_concurrent_writers_lose_no_acknowledged_edit(tmp_path):
    """ASKROUTE_TEST_KILLS=200 gives the long version."""
    kills, here = os.environ.get("ASKROUTE_TEST_KILLS", "10"), Path(__file__).parent
    command = [sys.executable, here / "crashes.py", tmp_path, kills]
    environment = os.environ | {
        "PYTHONPATH": str(here.parent),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(f"{kills} kills")


@contextmanager
def no_file_past(size):
    """Writes fail as on a full disk. Python ignores the signal that comes with this limit."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("size", [0, 2000, 20_000])
def test_a_full_disk_refuses_writes_and_loses_nothing(folder, size):
    many = [{"question": f"Question {n}?", "answer": f"Answer {n}. " * 50} for n in range(100)]
    with Archive.open(folder) as archive:
        archive.add([GIFT])
        files = set(folder.rglob("*"))
        for write in (
            lambda: archive.add(many),
            archive.refit,
            lambda: Archive.build([*ROWS, GIFT], folder, effort="fast"),
        ):
            with pytest.raises(UnavailableError, match="disk space"), no_file_past(size):
                write()
        with no_file_past(size), Archive.open(folder) as reopened:
            answer = first_answer(reopened, GIFT["question"])
        assert (answer, table(archive)) == (GIFT["answer"], as_table([*ROWS, GIFT]))
        assert set(folder.rglob("*")) == files
        assert archive.add(many).added == 100
