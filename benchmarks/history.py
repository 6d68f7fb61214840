"""What past tickets add to a FAQ, and what unrelated ones cost."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from askroute import Archive
from benchmarks.data import DataSet, Row, questions_of, read_rows, sample
from benchmarks.decisions import decisions, first_label
from benchmarks.report import Cell, machine, options, publish

UNRELATED = 40_000
HEADER = ["FAQ", "Tickets", "Linked", "Hit@1", "Right, of all answered", "Answered rightly", "Build, s"]


def measure(data: DataSet, faq: list[Row], tickets: list[Row], path: Path) -> list[Cell]:
    history = [{"question": question} for question in questions_of(tickets) if question.strip()]
    target = data.targets[-1]
    start = time.perf_counter()
    with Archive.build(faq, path, history=history, force=True) as archive:
        seconds = time.perf_counter() - start
        labels = [first_label(reply, target) for reply in archive.ask_many(questions_of(data.test))]
        linked = archive.model.describe().get("tickets_learned", 0)
        judged = decisions(archive, data.test, target)
    return [len(history), linked, target.accuracy(labels, data.test), *judged[:2], seconds]


def main() -> None:
    args = options(__doc__).parse_args()
    rows: list[list[Cell]] = []
    for name in ("banking77", "ko_qna_chitchat", "stackfaq"):
        data = DataSet.read(args.data / name)
        firsts = {row["answer_id"]: row for row in reversed(data.train)}
        tickets = [row for row in data.train if firsts[row["answer_id"]] is not row]
        title = f"{name}, one question an answer" if tickets else f"{name}, with unrelated tickets"
        tickets = tickets or sample(read_rows(args.data / "scale" / "questions.csv"), UNRELATED)
        with TemporaryDirectory() as folder:  # an archive keeps its tickets from build to build
            for past in ([], tickets):
                rows.append([title, *measure(data, list(firsts.values()), past, Path(folder, "archive"))])
    publish("history", HEADER, rows, args.write, machine())


if __name__ == "__main__":
    main()
