"""askroute on archives of growing size, made by varying real questions."""

import csv
import itertools
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from askroute.encoder import Encoder, default_encoder
from benchmarks.data import Row, Target, questions_of, read_rows, sample
from benchmarks.report import Cell, machine, note, options, publish
from benchmarks.timing import TIMING_HEADER, build_afresh, time_system

SOURCES = {"en": "scale/questions.csv", "ko": "ko_*/train.csv"}
SHAPES = {"phrasings": "Many phrasings an answer", "answers": "An answer a question"}
MOST_SHARED_ANSWERS = 1000
HEADER = ["Language", "Shape", "Entries", "Build, s", "Disk, MB", *TIMING_HEADER, "Same as exact search, %"]


class Variations:
    """New questions from a pool of real ones. None is given twice, and every run gives the same."""

    def __init__(self, pool: list[str]) -> None:
        self.pool = pool
        self.random = random.Random(0)
        self.given: set[str] = set()

    def _is_new(self, question: str) -> bool:
        new = question not in self.given
        self.given.add(question)
        return new

    def _words(self) -> list[str]:
        return self.random.choice(self.pool).split()

    def distinct(self) -> Iterator[str]:
        """The pool, and after it the first half of one question joined to the second half of another."""
        yield from filter(self._is_new, self.pool)
        while True:
            first, second = self._words(), self._words()
            question = " ".join(first[: (len(first) + 1) // 2] + second[len(second) // 2 :])
            if self._is_new(question):
                yield question

    def rephrased(self, question: str) -> str:
        """With about a fifth of the words dropped, and one or two words of other questions put in."""
        while True:
            words = [word for word in question.split() if self.random.random() > 0.2]
            for _ in range(self.random.randint(1, 2)):
                words.insert(self.random.randint(0, len(words)), self.random.choice(self._words()))
            if self._is_new(result := " ".join(words)):
                return result


def write_archive(pool: list[str], shape: str, size: int, path: Path, asked: int) -> list[Row]:
    """Write `size` entries to `path`, and return new phrasings of `asked` of its answers."""
    variations = Variations(pool)
    count = size if shape == "answers" else min(MOST_SHARED_ANSWERS, max(1, size // 10))
    seeds = list(itertools.islice(variations.distinct(), count))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["question", "answer_id"])
        for row in range(size):
            question = seeds[row] if row < count else variations.rephrased(seeds[row % count])
            writer.writerow([question, f"a{row % count}"])
    answers = variations.random.choices(range(count), k=asked)
    return [
        {"question": variations.rephrased(seeds[answer]), "answer_id": f"a{answer}"} for answer in answers
    ]


def measure(pool: list[str], shape: str, size: int, asked: int, work: Path) -> list[Cell]:
    work.mkdir(parents=True, exist_ok=True)
    source, archive, target = work / "entries.csv", work / "archive", Target("", "answer_id")
    rows = write_archive(pool, shape, size, source, asked)
    seconds = build_afresh(source, archive, "balanced")
    disk = sum(path.stat().st_size for path in archive.rglob("*") if path.is_file()) // 10**6
    timing, exact = (time_system(["askroute", archive, exactly], rows, target) for exactly in (False, True))
    same = sum(ours == theirs for ours, theirs in zip(timing.answers, exact.answers, strict=True))
    shutil.rmtree(archive)
    return [size, seconds, disk, *timing.cells(), 100 * same / len(rows)]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 10**4, 10**5, 10**6], help="entries")
    parser.add_argument("--languages", nargs="+", choices=SOURCES, default=list(SOURCES), help="to run")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES), help="to run")
    parser.add_argument("--questions", type=int, default=1000, help="how many to ask of each archive")
    args = parser.parse_args()

    rows: list[list[Cell]] = []
    for language in args.languages:
        Encoder.from_checkpoint(default_encoder(language))  # so that no build's time holds the download
        files = sorted(args.data.glob(SOURCES[language]))
        if not files:
            parser.error(f"{args.data} has no {SOURCES[language]}")
        pool = [question for file in files for question in questions_of(read_rows(file)) if question.strip()]
        pool = sample(pool, len(pool))
        for shape, size in itertools.product(args.shapes, args.sizes):
            cells = measure(pool, shape, size, args.questions, args.work / "scale")
            rows.append([language, SHAPES[shape], *cells])
            note(str(rows[-1]))
    publish("scale", HEADER, rows, args.write, machine())


if __name__ == "__main__":
    main()
