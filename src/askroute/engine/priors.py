"""Where each calibration starts. An archive with one question an answer has nothing else to go on."""

from askroute.engine.decision import Calibration

# Fitted on public training files by `python -m benchmarks.priors DATA_FOLDER`.
ENGLISH = Calibration([10.6, -11.5, 0.2, 2.1, 0.0, -2.1], [13.3, -8.2, 0.0, 1.5, 0.0, -3.3])
MULTILINGUAL = Calibration([17.3, -11.8, 0.0, 0.0, 0.2, -2.8], [18.8, -9.0, 0.0, 0.0, 0.0, -4.1])
LEXICAL = Calibration([17.5, -13.5, 0.0, 3.0, 0.3, -2.2], [19.2, -8.6, 0.0, 2.0, 0.0, -3.3])

# Rough starting points.
FIRST_STAGE = Calibration([4, -3, 12, -3, 1, -9], [6, -5, 9, -1, 0, -8])
SIMILARITY = Calibration([10, -7, 1, 0, 0, -3.5], [8, -7, 1, 0, 0, -3.5])
CLASSIFIER = Calibration([5, -2, 0, 0, 0, -2], [6, -2, 0, 0, 0, -2])
CATEGORY = (6.0, -6.0, -0.5)
