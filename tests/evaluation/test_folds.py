"""Folds, against those that Weka 3.6.14 draws for the same labels and seed."""

import pytest

from mildm_core.evaluation.folds import stratified_splits

LABELS = "abbacabbaabcaabab"
WEKAS_FOLDS = {
    1: [
        ([8, 13, 10, 14, 7, 12, 2, 6, 3, 9, 4], [11, 0, 5, 15, 16, 1]),
        ([12, 0, 5, 3, 11, 13, 7, 16, 2, 15, 1], [4, 8, 9, 6, 14, 10]),
        ([16, 8, 15, 11, 5, 14, 4, 10, 9, 1, 0, 6], [3, 13, 12, 2, 7]),
    ],
    -7: [
        ([13, 3, 1, 8, 6, 16, 10, 0, 9, 4, 2], [15, 12, 5, 11, 7, 14]),
        ([7, 11, 16, 5, 14, 6, 12, 4, 15, 9, 8], [0, 13, 3, 2, 1, 10]),
        ([1, 7, 3, 15, 2, 10, 14, 0, 12, 5, 13, 11], [8, 9, 4, 6, 16]),
    ],
}
"""By seed, the rows of trainCV and testCV in each fold, after randomize and stratify."""


@pytest.mark.parametrize("seed", WEKAS_FOLDS)
def test_the_order_is_wekas(seed):
    ours = [(train.tolist(), test.tolist()) for train, test in stratified_splits(LABELS, 3, seed)]
    assert ours == WEKAS_FOLDS[seed]
