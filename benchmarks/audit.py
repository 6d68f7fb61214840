"""Change some of an archive's labels at random, and count how many of them lead the audit's suspects."""

import random
from dataclasses import replace

from askroute.engine import fit
from askroute.evaluation import audit
from askroute.formats import read_entries
from askroute.records import Entry
from askroute.settings import Settings
from benchmarks.data import sample
from benchmarks.report import options, publish


def mislabel(entries: list[Entry], share: float, seed: int) -> tuple[list[Entry], set[str]]:
    """The entries with that share given another one's answer and category, and the ids of those."""
    chosen = {entry.id for entry in sample(entries, round(share * len(entries)), seed)}
    labels = {entry.answer_id or entry.category: entry for entry in entries}
    generator = random.Random(seed)

    def changed(entry: Entry) -> Entry:
        own = entry.answer_id or entry.category
        other = generator.choice([other for label, other in labels.items() if label != own])
        return replace(other, id=entry.id, question=entry.question)

    return [changed(entry) if entry.id in chosen else entry for entry in entries], chosen


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--sets", nargs="+", default=["banking77"], help="the data sets to use")
    parser.add_argument("--share", type=float, default=0.05, help="the share of labels to change")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the changes")
    arguments = parser.parse_args()
    rows = []
    for name in arguments.sets:
        clean = read_entries(arguments.data / name / "train.csv").entries
        entries, changed = mislabel(clean, arguments.share, arguments.seed)
        suspects = [found["entry"] for found in audit(fit(entries, Settings()), entries).wrong_labels]
        shares = [
            100 * len(changed.intersection(top)) / len(changed)
            for top in (suspects[: len(changed)], suspects)
        ]
        rows.append([name, len(entries), len(changed), shares[0], len(suspects), shares[1]])
    header = ["Set", "Entries", "Changed", "Among that many top suspects, %", "Suspects", "Among all, %"]
    publish("audit", header, rows, arguments.write)


if __name__ == "__main__":
    main()
