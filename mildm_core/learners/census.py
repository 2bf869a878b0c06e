"""Census: a bag is described by its shares of rare and common kinds of instance."""

from typing import Any

from mildm_core.bags import Bags
from mildm_core.learners.auto import Auto, AutoRegressor
from mildm_core.learners.auto.ensemble import Ensemble
from mildm_core.learners.auto.panel import Panel


class _Counting(Ensemble):
    _compares_marks = False

    def _candidates(self) -> dict[str, list[Any]]:
        return {"range": [Panel(views=["summary"], instances=0)]}

    def _counts_kinds(self, bags: Bags) -> bool:
        return True


class Census(_Counting, Auto):
    """Finds the kinds of instance whose numbers follow the labels, however rare they are.

    It is the part of `Auto` that is meant for bags of hundreds of instances or more, and takes no
    parameters. It takes each bag's shift off, so a model of the bags' summaries goes with it, for
    classes that differ by just such a shift.

    Attributes
    ----------
    kinds_, largest_bag_, groups_, scales_, shares_, slopes_, intercepts_
        As in `Auto`.
    """


class CensusRegressor(_Counting, AutoRegressor):
    """`Census` for a label that is a number."""
