"""What the engine's two shortcuts cost in accuracy: the first stage, and live edits in place of a refit."""

from dataclasses import replace

from askroute.engine import Model, fit
from askroute.formats import read_entries
from askroute.settings import Settings
from benchmarks.data import DataSet, questions_of, sample
from benchmarks.report import Cell, options, publish


def scores(model: Model, data: DataSet) -> list[Cell]:
    replies = model.ask_many(questions_of(data.test), top=10)
    pairs = list(zip(replies, data.test, strict=True))
    counts = [
        *(
            sum(row["answer_id"] in [a.id for a in reply.answers[:k]] for reply, row in pairs)
            for k in (1, 10)
        ),
        sum(reply.stage == "first" for reply in replies),
    ]
    return [100 * count / len(pairs) for count in counts]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--set", default="banking77", help="a sub-folder whose questions have answer ids")
    args = parser.parse_args()
    data, entries = (
        DataSet.read(args.data / args.set),
        read_entries(args.data / args.set / "train.csv").entries,
    )
    # A fifth of the entries come late: all those of a twentieth of the answers, and others at random.
    answers = sorted({entry.answer_id or "" for entry in entries})
    new = set(sample(answers, len(answers) // 20))
    ordered = sorted(sample(entries, len(entries)), key=lambda entry: entry.answer_id not in new)
    late, early = ordered[: len(entries) // 5], ordered[len(entries) // 5 :]

    fresh = fit(entries, Settings())
    models = {
        "A fresh build": fresh,
        "The same, without its first stage": replace(fresh, first=None),
        "A fifth added since the build": fit(early, Settings(), previous=fresh).edited(late),
    }
    rows = [[title, *scores(model, data)] for title, model in models.items()]
    publish("shortcuts", [args.set, "Hit@1", "Hit@10", "Settled by the first stage"], rows, args.write)


if __name__ == "__main__":
    main()
