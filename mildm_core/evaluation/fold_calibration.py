"""A fold's probabilities and cut-off, which are learned from its training bags alone."""

from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from mildm_core.bags import Bags
from mildm_core.estimator import HeldOut, Verdict
from mildm_core.evaluation.settings import Settings
from mildm_core.learners.calibration import Calibration, cut_at, cut_off, held_out
from mildm_core.learners.mapped import MappedClassifier
from mildm_core.mappings.units import scaled_bags
from mildm_core.numerics import Floats, Ints
from mildm_core.support.errors import MildmError
from mildm_core.support.parallel import using_workers


class Training(NamedTuple):
    """A fold's training bags, with their class codes or numbers, and their groups."""

    bags: Bags
    y: Any
    groups: Ints | None


class Calibrated(NamedTuple):
    """The verdict follows the cut-off, if there is one."""

    verdict: Verdict
    probabilities: Floats | None = None
    cut: float | None = None


def is_calibrated(model: Any, settings: Settings, may_be_quick: bool) -> bool:
    """`may_be_quick` allows two inner fits that nobody asked for."""
    is_cheap = settings.probabilities is None and (model.has_held_out or may_be_quick)
    return settings.calibrates_fully or is_cheap


def calibrated(model: Any, training: Training, verdict: Verdict, settings: Settings) -> Calibrated:
    """The verdict with its probabilities, and at the cut-off that the settings ask for."""
    try:
        held = _held_out(model, training, quick=not settings.calibrates_fully)
    except MildmError, ValueError:
        if settings.calibrates_fully:
            raise
        return Calibrated(verdict)  # a method that needs more bags must not fail over an extra
    probabilities = None
    if settings.probabilities is not False:
        probabilities = Calibration.of(held, training.y).probabilities(verdict.scores)
    if not settings.has_cut_off:
        return Calibrated(verdict, probabilities)
    cut = cut_off(held, training.y, settings.sensitivity, settings.specificity)
    return Calibrated(cut_at(verdict, cut), probabilities, cut)


class _Refitted(MappedClassifier):
    """It clones its own parts when it learns, so inner fits can skip scikit-learn's slow clone."""

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.mapping, self.classifier, self.positive)


@dataclass
class _SharedSubsets:
    """Gives each of a fold's methods the same inner subsets, so they share their work on them."""

    bags: Bags

    def __getitem__(self, positions: Any) -> Any:
        return self.bags.cache.own(Bags.__getitem__, positions)


def _held_out(model: Any, training: Training, quick: bool) -> HeldOut:
    bags: Any = training.bags
    if type(model) is MappedClassifier and model.mapping is not None:
        mapping, fitted = copy(model.mapping), (model.against_rest_ or [model])[0].mapping_
        if hasattr(mapping, "scaling") and hasattr(fitted, "factors_"):
            # Inner fits keep the fold's scale, and so its table of distances.
            bags, mapping.scaling = scaled_bags(bags, fitted.factors_), "none"
            # A subset of a root would keep that root alive, and a lone split has its own.
            bags = bags if bags is bags.root else _SharedSubsets(bags)
        model = _Refitted(mapping, model.classifier, model.positive)
    with using_workers(1):  # the forecast allows memory for one fit in a fold
        return held_out(model, bags, training.y, training.groups, quick)
