import shutil

import pytest
from checkpoints import tiny_checkpoint

from askroute.encoder import Encoder


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return tiny_checkpoint(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def tiny_encoder(tiny_bert):
    return Encoder.from_checkpoint(tiny_bert)


@pytest.fixture
def checkpoint(tiny_bert, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(tiny_bert, tmp_path / "checkpoint")
