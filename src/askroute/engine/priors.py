"""Where each calibration starts. An archive with one question an answer has nothing else to go on."""

from askroute.engine.decision import Calibration

# Fitted on public training files by `python -m benchmarks.priors DATA_FOLDER`.
ENGLISH = Calibration([8, -8, 3, 3, -4], [8, -6, 2, 2, -3])
MULTILINGUAL = Calibration([8, -8, 3, 3, -4], [8, -6, 2, 2, -3])
LEXICAL = Calibration([8, -8, 5, 0, -3], [8, -6, 2, 0, -2])

# Rough starting points.
FIRST_STAGE = Calibration([4, -3, 12, -3, -11], [6, -5, 9, -1, -9])
SIMILARITY = Calibration([10, -7, 1, 0, -3.5], [8, -7, 1, 0, -3.5])
CLASSIFIER = Calibration([5, -2, 0, 0, -2], [6, -2, 0, 0, -2])
CATEGORY = (6.0, -6.0, -0.5)
