"""A slice of what tools/check_random_models.py runs."""

import pytest
from awkward_models import check


@pytest.mark.filterwarnings("error")
def test_awkward_models_match_the_reference_or_are_refused():
    assert {check(seed) for seed in range(60)} == {"matched", "refused as impossible"}
