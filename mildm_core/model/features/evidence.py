"""What a model says about some bags and about each of their instances."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mildm_core.bags import Bags, stored_values
from mildm_core.estimator import Verdict
from mildm_core.evaluation.metrics import SCORE_DECIMALS
from mildm_core.learners.calibration import cut_at
from mildm_core.model import pools
from mildm_core.numerics import Floats, Ints, runs_of_about
from mildm_core.progress import step

if TYPE_CHECKING:
    from mildm_core.model.trained import Model

_VALUES_AT_ONCE = 2**22
_MOST_VALUES = 2**25
_FEWEST_BAGS, _MOST_BAGS = 60, 1000


class Evidence(NamedTuple):
    """A target is the number, the positive class of two, or each class of more.

    `scores` has shape (n_bags, n_targets), and `strengths` (n_instances, n_targets). `predicted`
    holds each bag's class code or number.
    """

    predicted: np.ndarray
    scores: Floats
    strengths: Floats


def by_target(values: Floats) -> Floats:
    """A column for each target, from numbers or from a column for each class."""
    if values.ndim == 1:
        return values[:, None]
    return values[:, 1:] if values.shape[1] == 2 else values


def answers(model: Model, bags: Bags) -> tuple[np.ndarray, Floats]:
    """Each preprocessed bag's class code and scores, or its number twice."""
    if model.target_kind == "numbers":
        predicted = model.estimator.predict(bags)
        return predicted, predicted
    codes, scores = model.estimator.classify(bags)
    verdict = Verdict(codes, scores.round(SCORE_DECIMALS))
    return verdict if model.cut_off is None else cut_at(verdict, model.cut_off)


def strengths(estimator: Any, bags: Bags, importance: Floats | None = None) -> Floats:
    """Each instance's importance, on a scale that is the same in every bag."""
    if pools.can_map(estimator):
        # A mapping divides a bag's score among its instances, so two that are alike get less each.
        return by_target(estimator.instance_importance(bags.singletons()))
    return by_target(estimator.instance_importance(bags) if importance is None else importance)


def affordable(bags: Bags, outcomes: np.ndarray | None = None) -> Ints:
    """The positions of all the bags or, of large data, of a sample that spans the outcomes.

    Bags are taken whole, since a sample of their instances would lose the rare ones.
    """
    values = max(1, stored_values(bags.instances).size)
    count = int(np.clip(len(bags) * _MOST_VALUES // values, _FEWEST_BAGS, _MOST_BAGS))
    if count >= len(bags):
        return np.arange(len(bags))
    order = np.random.default_rng(0).permutation(len(bags))
    if outcomes is not None:
        order = order[np.argsort(outcomes[order], kind="stable")]
    return np.sort(order[np.linspace(0, len(bags) - 1, count).astype(np.intp)])


def gather(model: Model, bags: Bags) -> Evidence:
    """Ask about bags that are not yet preprocessed, a few at a time, so that no copy is large."""
    whole = bags.root
    row_values = max(1, stored_values(whole.instances).size // whole.n_instances)
    runs, parts = runs_of_about(bags.sizes.tolist(), _VALUES_AT_ONCE // row_values), []
    for index, run in enumerate(runs):
        with step(index, len(runs)):
            some = model.preprocessor.transform(bags[run].detached())
            predicted, scores = answers(model, some)
            parts.append((predicted, by_target(scores), strengths(model.estimator, some)))
    return Evidence(*map(np.concatenate, zip(*parts, strict=True)))
