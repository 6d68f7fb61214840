"""The parts that give a question's category probabilities. Each is imported only when chosen."""

from pkgutil import resolve_name

from askroute.parts import Classifier
from askroute.settings import check_choice

CLASSIFIERS = {
    "kernel": "askroute.classifiers.kernel:KernelClassifier",
    "svm": "askroute.classifiers.svm:SvmClassifier",
    "lstm-cnn": "askroute.classifiers.neural:LstmCnnClassifier",
    "glove-lstm": "askroute.classifiers.neural:GloveLstmClassifier",
    "transformer": "askroute.classifiers.neural:TransformerClassifier",
    "electra-glove-lstm": "askroute.classifiers.neural:EnsembleClassifier",
}


def classifier_type(name: str) -> type[Classifier]:
    """The class that `--classifier NAME` chooses."""
    check_choice("classifier", name, CLASSIFIERS)
    return resolve_name(CLASSIFIERS[name])
