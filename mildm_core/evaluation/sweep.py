"""One fold's verdicts over a range of pool sizes or of σ²."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from mildm_core.bags import Bags
from mildm_core.estimator import BagRegressor, Verdict, shares, verdict_of
from mildm_core.learners.mapped import MappedClassifier, MappedRegressor
from mildm_core.numerics import Floats, Ints
from mildm_core.progress import checkpoint, collecting_notes, step

WIDTHS = 2.0 ** np.array([-5, -3, -1, 0, 1, 3, 5, 7, 9, 11])
"""σ² as a multiple of the training instances' total variance."""

_EVERY_SIZE_UP_TO = 200
_SPACED_SIZES = 30

Mapped = MappedClassifier | MappedRegressor


class Swept(NamedTuple):
    """Verdicts with a leading axis, along `values`."""

    values: np.ndarray
    verdict: Verdict
    as_run: int | None = None


def _of_numbers(predicted: Any) -> Verdict:
    return Verdict(predicted, np.empty((len(predicted), 0)))


def answers(model: Any, bags: Bags) -> Verdict:
    """A classifier's verdict, or a regressor's numbers in a verdict that has no scores."""
    return (
        _of_numbers(model.predict(bags))
        if isinstance(model, BagRegressor)
        else model.classify(bags)
    )


def _stacked(verdicts: list[Verdict]) -> Verdict:
    return Verdict(*map(np.stack, zip(*verdicts, strict=True)))


def _with(model: Mapped, **arguments: object) -> Mapped:
    changed = clone(model)
    vars(changed.mapping).update(arguments)
    return changed


def by_sigma(model: Mapped, train: Bags, y: Any, test: Bags) -> Swept:
    verdicts = []
    if getattr(model.mapping, "sigma2", None) is not None:
        model = _with(model, scaling="none")  # as it was in the run itself
    for index, width in enumerate(WIDTHS):
        with step(index, len(WIDTHS)):
            verdicts.append(answers(_with(model, sigma2=None, width=width).fit(train, y), test))
    return Swept(WIDTHS, _stacked(verdicts))


def pool_size_of(fitted: Mapped) -> int:
    """With a pool for each class, the size of the smallest."""
    members: list[Any] = getattr(fitted, "against_rest_", None) or [fitted]
    return min(len(member.mapping_.members_) for member in members)


def by_pool_size(model: Mapped, train: Bags, y: Any, test: Bags, most: int) -> Swept:
    """Sizes from 1 to `most`, or as far as the candidates go. The pool is selected once."""
    with collecting_notes():  # that there are fewer candidates is expected here
        fitted = _with(model, pool_size=most).fit(train, y)
    if isinstance(fitted, MappedRegressor):
        return _numbers_by_prefix(fitted, train, y, test, most)
    members = fitted.against_rest_ or [fitted]
    if members[0].classifier_.classifies_every_width and most <= _EVERY_SIZE_UP_TO:
        sizes = np.arange(1, most + 1)
    else:
        sizes = _spaced_sizes(most)
    sizes = np.unique(sizes[sizes <= pool_size_of(fitted)])
    if not fitted.against_rest_:
        return Swept(sizes, _by_prefix(fitted, train, y, test, sizes))
    scores = [
        _by_prefix(member, train, (y == code).astype(np.intp), test, sizes).scores[..., 1]
        for code, member in enumerate(members)
    ]
    return Swept(sizes, _stacked([verdict_of(each) for each in shares(np.stack(scores, axis=-1))]))


def _spaced_sizes(most: int) -> Ints:
    """Closer together at the small end, where the curve moves most."""
    return np.unique((np.linspace(1, most**0.5, _SPACED_SIZES) ** 2 + 0.5).astype(np.intp))


def _numbers_by_prefix(
    fitted: MappedRegressor, train: Bags, y: Floats, test: Bags, most: int
) -> Swept:
    known, unknown = fitted.mapping_.features(train), fitted.mapping_.features(test)
    sizes, verdicts = _spaced_sizes(most), []
    sizes = sizes[sizes <= known.shape[1]]
    for size in sizes:
        checkpoint()
        smaller = clone(fitted.regressor_).learn(known[:, :size], y)
        verdicts.append(_of_numbers(smaller.predict_checked(unknown[:, :size])))
    return Swept(sizes, _stacked(verdicts))


def _by_prefix(fitted: MappedClassifier, train: Bags, y: Ints, test: Bags, sizes: Ints) -> Verdict:
    unknown = fitted.mapping_.features(test)
    classifier: Any = fitted.classifier_
    if classifier.classifies_every_width:
        return classifier.classify_by_width(unknown, sizes)
    known, verdicts = fitted.mapping_.features(train), []
    for size in sizes:
        checkpoint()
        smaller = clone(classifier).learn(known[:, :size], y)
        verdicts.append(smaller.classify_checked(unknown[:, :size]))
    return _stacked(verdicts)
