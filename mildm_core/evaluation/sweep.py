"""One fold's verdicts over a range of pool sizes or of σ²."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from mildm_core.bags import Bags
from mildm_core.estimator import Verdict, shares, verdict_of
from mildm_core.learners.mapped import MappedClassifier
from mildm_core.numerics import Ints
from mildm_core.progress import checkpoint, collecting_notes, step

WIDTHS = 2.0 ** np.array([-5, -3, -1, 0, 1, 3, 5, 7, 9, 11])
"""σ² as a multiple of the training instances' total variance."""

_EVERY_SIZE_UP_TO = 200
_SPACED_SIZES = 30


class Swept(NamedTuple):
    """Verdicts with a leading axis, along `values`."""

    values: np.ndarray
    verdict: Verdict


def _stacked(verdicts: list[Verdict]) -> Verdict:
    return Verdict(*map(np.stack, zip(*verdicts, strict=True)))


def _with(model: MappedClassifier, **arguments: object) -> MappedClassifier:
    changed = clone(model)
    vars(changed.mapping).update(arguments)
    return changed


def by_sigma(model: MappedClassifier, train: Bags, y: Ints, test: Bags) -> Swept:
    verdicts = []
    if getattr(model.mapping, "sigma2", None) is not None:
        model = _with(model, scaling="none")  # as it was in the run itself
    for index, width in enumerate(WIDTHS):
        with step(index, len(WIDTHS)):
            verdicts.append(_with(model, sigma2=None, width=width).fit(train, y).classify(test))
    return Swept(WIDTHS, _stacked(verdicts))


def by_pool_size(model: MappedClassifier, train: Bags, y: Ints, test: Bags, most: int) -> Swept:
    """Sizes from 1 to `most`, or as far as the candidates go. The pool is selected once."""
    with collecting_notes():  # that there are fewer candidates is expected here
        fitted = _with(model, pool_size=most).fit(train, y)
    members = fitted.against_rest_ or [fitted]
    if members[0].classifier_.classifies_every_width and most <= _EVERY_SIZE_UP_TO:
        sizes = np.arange(1, most + 1)
    else:
        # Closer together at the small end, where the curve moves most.
        sizes = np.unique(np.linspace(1, most**0.5, _SPACED_SIZES) ** 2 + 0.5).astype(np.intp)
    sizes = np.unique(sizes[sizes <= min(len(m.mapping_.members_) for m in members)])
    if not fitted.against_rest_:
        return Swept(sizes, _by_prefix(fitted, train, y, test, sizes))
    scores = [
        _by_prefix(member, train, (y == code).astype(np.intp), test, sizes).scores[..., 1]
        for code, member in enumerate(members)
    ]
    return Swept(sizes, _stacked([verdict_of(each) for each in shares(np.stack(scores, axis=-1))]))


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
