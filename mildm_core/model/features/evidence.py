"""What a model says about some bags and about each of their instances."""

from __future__ import annotations

from collections.abc import Callable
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
_MOST_INSTANCES, _MOST_VALUES = 6000, 2**25
_FEWEST_A_CLASS, _MOST_BAGS = 16, 1000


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


def affordable(model: Model, bags: Bags, outcomes: np.ndarray, effort: float = 1) -> Ints:
    """The positions of all the bags or, of large data, of a sample that takes each class in turn.

    Bags are taken whole, since a sample of their instances would lose the rare ones.
    """
    instances = min(_MOST_INSTANCES, _MOST_VALUES // _values_a_row(bags))
    fewest = _FEWEST_A_CLASS * max(2, len(model.classes))
    count = int(effort * min(max(len(bags) * instances / bags.n_instances, fewest), _MOST_BAGS))
    if effort < 1:  # even of small data
        count = min(count, max(fewest, int(effort**2 * len(bags))))
    order = np.random.default_rng(0).permutation(len(bags))
    kinds = np.unique(outcomes[order], return_inverse=True)[1]
    by_kind = np.argsort(kinds, kind="stable")
    turns = np.empty(len(bags), dtype=np.intp)
    turns[by_kind] = np.arange(len(bags)) - np.searchsorted(kinds[by_kind], kinds[by_kind])
    return np.sort(order[np.argsort(turns, kind="stable")[:count]])


def _values_a_row(bags: Bags) -> int:
    return max(1, stored_values(bags.root.instances).size // bags.root.n_instances)


def in_parts[T](model: Model, bags: Bags, ask: Callable[[Bags], T]) -> list[T]:
    """Preprocess and ask about a few bags at a time, so that no copy is large."""
    runs = runs_of_about(bags.sizes.tolist(), _VALUES_AT_ONCE // _values_a_row(bags))
    found = []
    for index, run in enumerate(runs):
        with step(index, len(runs)):
            found.append(ask(model.preprocessor.transform(bags[run].detached())))
    return found


def gather(model: Model, bags: Bags) -> Evidence:
    """Ask about bags that are not yet preprocessed."""

    def ask(some: Bags) -> Evidence:
        with step(0, 3):
            predicted, scores = answers(model, some)
        with step(1, 3, length=2):
            return Evidence(predicted, by_target(scores), strengths(model.estimator, some))

    return Evidence(*map(np.concatenate, zip(*in_parts(model, bags, ask), strict=True)))
