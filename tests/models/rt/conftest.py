import pytest

from scm.lexicon.vocabulary import load_lexicon
from scm.models.base import Context
from scm.models.registry import create_model


@pytest.fixture
def model():
    return create_model("scm_rt", Context(load_lexicon()))
