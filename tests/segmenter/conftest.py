import copy

import pytest
from segmenter_sample import SENTENCES

from hmmc import Segmenter

OPTIONS = {
    "textbook": {"method": "textbook"},
    "textbook-2": {"method": "textbook", "order": 2},
    "hmm-1": {"order": 1},
    "hmm-2": {},
    "hmm-bi": {"tag_set": "bi", "smoothing": "add-1"},
    "hmm-six": {"tag_set": "six", "smoothing": "good-turing"},
    "crf": {"method": "crf", "lexicon": [("图书馆", 50, "n"), ("博物馆", 9), "计算机科学", "书"]},
    "crf-six": {"method": "crf", "tag_set": "six", "order": 2},
}


@pytest.fixture(scope="session", params=OPTIONS)
def any_segmenter(request):
    """Shared by tests, which must copy it before they change it."""
    return Segmenter.train(SENTENCES, **OPTIONS[request.param])


@pytest.fixture(scope="session")
def trained():
    return Segmenter.train(SENTENCES)


@pytest.fixture
def segmenter(trained):
    return copy.copy(trained)
