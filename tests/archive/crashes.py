"""Kills writers at random moments. Run as `crashes.py FOLDER KILLS`; exits with 0 if all is well.

It is a program of its own so that it can fork from a process that has imported everything and has no threads.
"""

import os
import random
import shutil
import signal
import sys
import time
import traceback
from pathlib import Path

from small_faq import ROWS

from askroute import Archive
from askroute.errors import ArchiveError


def item(name):
    return {"question": f"What is {name}?", "answer": f"It is {name}."}


def start(work):
    """Fork. `work` gets a function that acknowledges a name; the parent reads them from the pipe."""
    read, write = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            work(lambda name: os.write(write, f"{name}\n".encode()))
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(write)
    return pid, read


def finish(pid, pipe, kill_after=None):
    if kill_after is not None:
        time.sleep(kill_after)
        os.kill(pid, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code in (0, -signal.SIGKILL), f"a process failed with status {code}"
    with os.fdopen(pipe, encoding="utf-8") as file:
        return file.read().split(), code != 0


def main(root, kills):
    folder, fresh, acknowledged, chance = root / "faq", root / "fresh", [], random.Random(0)

    def add(acknowledge):
        with Archive.open(folder) as archive:
            for number in range(8):
                archive.add([item(name := f"item{os.getpid()}x{number}")])
                acknowledge(name)

    def refit(acknowledge):
        Archive.open(folder).refit()

    def rebuild(acknowledge):
        Archive.build(Archive.open(folder).entries(), folder, effort="fast")

    def build(acknowledge):
        Archive.build(ROWS, fresh, effort="fast")

    def check(acknowledge):
        with Archive.open(folder) as archive:
            assert archive.info()["problem"] is None
            rows = [*ROWS, *map(item, acknowledged)]
            replies = archive.ask_many([row["question"] for row in rows])
            assert [reply.answers[0].text for reply in replies] == [row["answer"] for row in rows]
            assert {row["question"] for row in rows} <= {entry.question for entry in archive.entries()}
        try:
            assert Archive.open(fresh).info()["problem"] is None
        except ArchiveError as error:
            assert "does not exist" in str(error) or "not an a" in str(error)
            build(acknowledge)

    Archive.build(ROWS, folder, effort="fast").ask("warm up the imports")
    seconds, killed = {}, 0
    while killed < kills:
        work = chance.choice([add, refit, rebuild, build])
        if work is build:
            shutil.rmtree(fresh, ignore_errors=True)
        began = time.monotonic()
        # The first run of each kind goes to its end, to learn how long that takes.
        names, cut = finish(*start(work), chance.random() * seconds[work] if work in seconds else None)
        seconds.setdefault(work, time.monotonic() - began)
        acknowledged += names
        killed += cut
        finish(*start(check))

    writers = [start(work) for work in (add, refit, add, refit)]
    acknowledged += [name for writer in writers for name in finish(*writer)[0]]
    finish(*start(check))
    finish(*start(refit))
    assert len(list((folder / "models").iterdir())) == 1, "killed processes left models behind"
    print(f"{killed} kills, {len(acknowledged)} acknowledged edits, none lost")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
