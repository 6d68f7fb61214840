"""Where each calibration starts. An archive with one question an answer has nothing else to go on."""

from askroute.engine.decision import Calibration

# Coefficients of the score, the rival's score, two kinds of evidence, and 1; for the first answer, then later ones.
# `python -m benchmarks.priors DATA` fits the three kernel rows on public training files. The rest are rough.
_COEFFICIENTS = {
    "english": ([8, -8, 3, 3, -4], [8, -6, 2, 2, -3]),
    "multilingual": ([8, -8, 3, 3, -4], [8, -6, 2, 2, -3]),
    "lexical": ([8, -8, 5, 0, -3], [8, -6, 2, 0, -2]),
    "first stage": ([6, -6, 8, -2, -8], [6, -4, 4, 0, -5]),
    "similarity": ([10, -7, 1, 0, -3.5], [8, -7, 1, 0, -3.5]),
    "classifier": ([5, -2, 0, 0, -2], [6, -2, 0, 0, -2]),
}
CATEGORY = (6.0, -6.0, -0.5)


def prior_calibration(kind: str) -> Calibration:
    return Calibration(*_COEFFICIENTS[kind], threshold=0.5)
