"""Fit the coefficients in `askroute.engine.priors`, which serve archives that cannot calibrate themselves.

    python -m benchmarks.priors DATA_FOLDER

From each set's training file it makes small archives with one or two questions an answer, withholds a
fifth of the answers, and asks the file's other questions. No test file is read.
"""

import random
from collections import Counter
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import click
import numpy as np

from askroute.engine import calibration, fit
from askroute.engine.decision import Calibration
from askroute.engine.scope import Scope
from askroute.engine.trials import Outcomes, Questions
from askroute.formats import ReadOptions, read_entries
from askroute.matchers.ranking import joined
from askroute.records import LabelledQuestion
from askroute.settings import Settings

SETS = {"en": ["banking77", "clinc150", "curekart"], "ko": ["ko_parakqc", "ko_qna_chitchat", "ko_chatbot"]}
SHAPES = [(1, 15), (1, 60), (1, 400), (2, 150)]
"""Questions an answer, and answers."""
ASKED = 500
START = Calibration([8, -8, 3, 3, 0.5, -4], [8, -6, 2, 2, 0, -3])


def trial(entries, phrasings, answers, effort, seed) -> Outcomes:
    chance = random.Random(seed)
    repeated = sorted(
        key for key, count in Counter(e.answer_id for e in entries).items() if count > phrasings
    )
    chosen = chance.sample(repeated, min(answers, len(repeated)))
    known, seen, stored, asked = set(chosen[len(chosen) // 5 :]), Counter(), [], []
    chosen = set(chosen)
    for entry in chance.sample(entries, len(entries)):
        seen[entry.answer_id] += 1
        if entry.answer_id in known and seen[entry.answer_id] <= phrasings:
            stored.append(entry)
        elif entry.answer_id in chosen:
            asked.append(LabelledQuestion(entry.question, (entry.answer_id,)))
    model = fit(stored, Settings(effort=effort))
    scope = Scope(model.catalog, plain=False)
    questions = Questions.real(chance.sample(asked, min(ASKED, len(asked))), scope)
    outcomes = questions.outcomes(questions.ranked(model.router, scope))
    return replace(outcomes, weights=outcomes.weights * ASKED / len(questions))


def coefficients(trials: list[Outcomes]) -> str:
    names = ("right", "weights", "answerable", "real")
    columns = [np.concatenate([getattr(trial, name) for trial in trials]) for name in names]
    fitted = calibration.fitted(Outcomes(joined([trial.matches for trial in trials]), *columns), START)
    return f"Calibration({np.round(fitted.first, 1).tolist()}, {np.round(fitted.later, 1).tolist()})"


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    archives = {
        language: [
            read_entries(path, ReadOptions()).entries
            for path in [
                *(data / name / "train.csv" for name in names),
                Path(str(files("askroute") / "samples" / f"helpdesk_{language}.csv")),
            ]
        ]
        for language, names in SETS.items()
    }
    for name, effort, sources in [
        ("ENGLISH", "balanced", archives["en"]),
        ("MULTILINGUAL", "balanced", archives["ko"]),
        ("LEXICAL", "fast", archives["en"] + archives["ko"]),
    ]:
        trials = [
            trial(entries, *shape, effort, seed) for entries in sources for seed, shape in enumerate(SHAPES)
        ]
        print(f"{name} = {coefficients(trials)}", flush=True)


if __name__ == "__main__":
    main()
