"""`--effort best`: fine-tune the encoder, and keep it only if rows that it never saw gain by it."""

from typing import Any

import numpy as np

from askroute.arrays import Ints
from askroute.matchers.kernel import KernelMatcher
from askroute.parts import Corpus, Search
from askroute.settings import Settings

_LEAST_VALIDATION_ROWS = 30


def tuned(
    base: KernelMatcher, corpus: Corpus, validation: Ints, settings: Settings
) -> tuple[KernelMatcher | None, dict[str, Any]]:
    """The matcher on a fine-tuned encoder if it beats `base`, and what validation showed."""
    validation = validation[corpus.answers[validation] >= 0]
    if len(validation) < _LEAST_VALIDATION_ROWS:
        return None, {"kept": False, "reason": "too few answers have a second question to validate with"}
    from askroute.training.finetune import tune_encoder

    assert base.space.encoder is not None
    training = corpus.take(np.setdiff1d(np.arange(len(corpus)), validation))
    encoder = tune_encoder(training, settings, base.space.encoder.name, training.answers)
    # Leave-one-out flatters an encoder on the rows that tuned it, so the weights are not chosen again.
    matcher = KernelMatcher.fit(
        corpus, settings, encoder, recipe=base.space.recipe, guessed=len(base.guessed)
    )
    before, after = (_accuracy(candidate, corpus, validation) for candidate in (base, matcher))
    report = {"kept": after > before, "before": before, "after": after, "questions": len(validation)}
    return matcher if after > before else None, report


def _accuracy(matcher: KernelMatcher, corpus: Corpus, rows: Ints) -> float:
    search = Search(1, corpus.answers, corpus.categories, held_out=rows)
    return float(
        (matcher.match(corpus.questions.take(rows), search).answers[:, 0] == corpus.answers[rows]).mean()
    )
