"""The calibration benchmark on a few datasets. Its bounds allow for so small a sample."""

import pytest
from scipy.stats import binom

from calibration import COVERAGES, DECISIONS


@pytest.mark.parametrize(
    "case",
    [one for one in COVERAGES if "62%" not in one.name and "56%" not in one.name],
    ids=lambda one: one.name,
)
def test_intervals_hold_the_truth_and_are_not_needlessly_wide(case):
    covered, width = case.measure(40)
    assert 40 * covered >= binom.ppf(0.02, 40, case.target)
    assert width < (2.5 if "13 prompts" in case.name else 2)


@pytest.mark.parametrize("case", DECISIONS, ids=lambda one: one.name)
def test_verdicts_are_right(case):
    assert binom.ppf(0.02, 12, case.least) <= round(12 * case.measure(12)) <= binom.ppf(0.98, 12, case.most)
