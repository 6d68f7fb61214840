"""Evaluation without a test file: each stored question is asked of a model fitted without it."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from askroute.errors import InputError
from askroute.evaluation.outcomes import Outcome, ask_and_judge
from askroute.evaluation.scoring import Evaluation
from askroute.progress import task
from askroute.records import Category, Entry, LabelledQuestion, Ticket
from askroute.settings import Settings
from askroute.text.normal import normalise

if TYPE_CHECKING:
    from askroute.engine import Model

Label = str | Category
Split = tuple[list[Entry], list[LabelledQuestion]]

MOST_ASKED = 10_000
"""More would take a large archive minutes longer, to move a share by less than half a point."""


def label_of(entry: Entry) -> Label:
    """What the entry teaches: its answer, or failing that its category. Empty if neither."""
    return entry.answer_id or entry.category


def by_wording(entries: Sequence[Entry]) -> list[list[Entry]]:
    """The entries, grouped where their questions differ at most in case, spacing and closing marks."""
    groups = defaultdict(list)
    for entry in entries:
        groups[normalise(entry.question).casefold().replace(" ", "").rstrip("?!.~")].append(entry)
    return list(groups.values())


def labels_in(group: Sequence[Entry]) -> list[Label]:
    return list(dict.fromkeys(filter(None, map(label_of, group))))


def wordings_per_label(groups: Sequence[Sequence[Entry]]) -> Counter[Label]:
    return Counter(label for group in groups for label in labels_in(group))


def _assign(groups: list[list[Entry]], folds: int, seed: int) -> list[list[list[Entry]]]:
    """Deal out the groups that can be tested, so that each label's are spread evenly over the folds."""
    sizes = wordings_per_label(groups)
    testable = [group for group in groups if any(sizes[label] > 1 for label in labels_in(group))]
    testable.sort(key=lambda group: min(entry.id for entry in group))  # whatever the file's order
    random.Random(seed).shuffle(testable)
    dealt: list[list[list[Entry]]] = [[] for _ in range(folds)]
    held: defaultdict[Label, list[int]] = defaultdict(lambda: [0] * folds)
    for group in testable:
        counts = [held[label] for label in labels_in(group)]
        *_, fold = min((sum(count[n] for count in counts), len(dealt[n]), n) for n in range(folds))
        dealt[fold].append(group)
        for count in counts:
            count[fold] += 1
    return [fold for fold in dealt if fold]


def split_folds(entries: Sequence[Entry], folds: int = 5, seed: int = 0) -> Iterator[Split]:
    """For each fold, the entries to fit and the questions to ask.

    Copies of a question leave together and are asked once. The only question of an answer is always fitted
    and never asked, as nothing would be left to find.
    """
    if folds < 2:
        raise InputError(f"--folds is {folds}. Give 2 or more.")
    dealt = _assign(by_wording(entries), folds, seed)
    if not dealt:
        raise InputError(
            "Cross-validation needs answers with two or more questions, and each one here has only one. "
            "Write a test file instead: a CSV whose `question` column holds new wordings, and whose "
            "`answer_id` column (or `answer`, or `category`) holds what is right. "
            "`askroute list` shows the ids."
        )
    for fold in dealt:
        hidden = {entry.id for group in fold for entry in group}
        labelled = [
            LabelledQuestion(
                group[0].question,
                tuple(label for label in labels_in(group) if isinstance(label, str)),
                next((entry.category for entry in group if entry.category), ()),
            )
            for group in fold
        ]
        yield [entry for entry in entries if entry.id not in hidden], labelled


def cross_validate(
    entries: Sequence[Entry],
    settings: Settings,
    *,
    folds: int = 5,
    previous: "Model | None" = None,
    tickets: Sequence[Ticket] = (),
    unanswerable: Sequence[LabelledQuestion] = (),
    give_category: int = 0,
) -> Evaluation:
    """Fit once a fold and pool the outcomes. `previous`, fitted to these entries, saves encoding again.

    The `unanswerable` questions are shared out among the folds' models. Of a large archive, only as
    many folds are fitted as it takes to ask `MOST_ASKED` questions.
    """
    from askroute.engine import fit

    outcomes: list[Outcome] = []
    splits: list[Split] = []
    room = MOST_ASKED
    for training, labelled in split_folds(entries, folds, settings.seed):
        splits.append(
            (
                training,
                random.Random(settings.seed).sample(labelled, room) if room < len(labelled) else labelled,
            )
        )
        if (room := room - len(labelled)) <= 0:
            break
    with task("Cross-validating", len(splits)) as advance:
        for fold, (training, labelled) in enumerate(splits):
            model = fit(training, settings, tickets=tickets, previous=previous)
            outcomes += ask_and_judge(model, [*labelled, *unanswerable[fold :: len(splits)]], give_category)
            advance(1)
    left_out = sum(size == 1 for size in wordings_per_label(by_wording(entries)).values())
    sampled = room < 0 or (room == 0 and len(splits) < folds)
    method = {
        "given_category_levels": give_category,
        "folds": folds if sampled else len(splits),
        "sampled": sampled,
        "left_out": left_out,
    }
    return Evaluation(outcomes, settings.precision, method)
