"""MInD: a bag is described by its mean-of-minimum distance to each training bag.

Cheplygina, Tax and Loog, "Multiple instance learning with bag dissimilarities", 2015.
"""

from typing import Any

from mildm_core.bags import Bags
from mildm_core.learners.auto import Auto
from mildm_core.learners.auto.panel import Panel

REFERENCE_INSTANCES = 4000


class MInD(Auto):
    """Ridge models on bag dissimilarities between standardised instances.

    It takes no parameters: the penalties are chosen by leave-one-out error on the training bags.

    Attributes
    ----------
    groups_, scales_, shares_, slopes_, intercepts_
        As in `Auto`, for the two models on this one view.
    """

    _compares_marks = False

    def _candidates(self) -> dict[str, list[Any]]:
        return {"spread": [Panel(views=["mind"], instances=REFERENCE_INSTANCES)]}

    def _counts_kinds(self, bags: Bags) -> bool:
        return False

    def _for_training(self, bags: Bags) -> Bags:
        return bags

    def describe(self) -> str:
        self._require_fit()
        count = len(self.groups_["spread"][0].references_)
        return f"It describes a bag by how near its instances lie to each of {count} training bags."
