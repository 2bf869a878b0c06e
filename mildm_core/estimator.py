"""What every estimator shares: label handling, graded scores and one-against-rest."""

from collections.abc import Iterable
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.exceptions import NotFittedError

from mildm_core.bags import LARGEST_VALUE, Bags, as_bags
from mildm_core.numerics import TIE, Floats, Ints
from mildm_core.progress import step
from mildm_core.support.class_names import guess_positive
from mildm_core.support.errors import DataError, SettingsError
from mildm_core.support.frames import is_missing
from mildm_core.target import kind_of


class Estimator(BaseEstimator):
    """An estimator that a model file can hold.

    The file stores the constructor's arguments and each attribute ending in `_`. These may be
    numbers, text, arrays, lists, dicts with text keys, or other `Estimator`s.
    """

    takes_float32: ClassVar[bool] = False
    """Whether float32 bags are passed on as they are. Otherwise they are copied to float64."""

    @classmethod
    @cache
    def _get_param_names(cls) -> list[str]:
        # Inspecting the constructor for every clone shows in the time of a small fold.
        return list(super()._get_param_names())

    def _require_fit(self) -> None:
        if not hasattr(self, "n_features_in_"):
            raise NotFittedError(f"Call fit before using this {type(self).__name__}.")

    def _note_features(self, bags: Bags) -> None:
        """Keep the number and the names of the training features, as scikit-learn does."""
        self.n_features_in_ = bags.n_features
        self.__dict__.pop("feature_names_in_", None)  # of an earlier fit
        if bags.feature_names is not None:
            self.feature_names_in_ = np.array(bags.feature_names, dtype=object)

    def _with_fitted_features(self, bags: Bags) -> Bags:
        self._require_fit()
        if hasattr(self, "feature_names_in_"):
            bags = bags.in_order(self.feature_names_in_.tolist())
        if bags.n_features != self.n_features_in_:
            raise DataError(
                f"The bags have {bags.n_features} features, but training had {self.n_features_in_}."
            )
        return bags

    def _fitted_bags(self, X: Any) -> Bags:
        return self._with_fitted_features(as_bags(X, self.takes_float32))


class Verdict(NamedTuple):
    """For each bag or row, the predicted class's position and a score from 0 to 1 a class."""

    predicted: Ints
    scores: Floats


def joined(verdicts: Iterable[Verdict], axis: int = 0) -> Verdict:
    return Verdict(*(np.concatenate(parts, axis) for parts in zip(*verdicts, strict=True)))


def verdict_of(scores: Floats) -> Verdict:
    """Predict the class that scores highest, or the first of those tied.

    A 1-D array holds the second of two classes' scores.
    """
    if scores.ndim == 1:
        scores = np.column_stack([1 - scores, scores])
    return Verdict((scores >= scores.max(axis=1, keepdims=True) - TIE).argmax(axis=1), scores)


def shares(scores: Floats) -> Floats:
    """Scale non-negative scores to sum to 1 along the last axis; equal shares where all are 0."""
    total = scores.sum(axis=-1, keepdims=True)
    return np.divide(
        scores, total, out=np.full(scores.shape, 1 / scores.shape[-1]), where=total > 0
    )


class Labels(NamedTuple):
    """Labels as codes from 0. Of two classes, the positive one has code 1."""

    classes: np.ndarray  # sorted, as scikit-learn expects
    codes: Ints
    swapped: bool  # whether codes run against `classes`


def encode_labels(y: Any, count: int, positive: Any = None) -> Labels:
    y = np.asarray(y)
    if y.shape != (count,):
        raise DataError(
            f"Expected one label for each of {count} bags or rows, not shape {y.shape}."
        )
    if y.dtype.kind in "fO":
        labels = y.tolist()
        if any(map(is_missing, labels)):
            raise DataError("Some labels are missing. Dataset.labelled() leaves those bags out.")
        if kind_of(labels) == "numbers":
            raise DataError(
                "The labels are continuous numbers. Use a regressor, such as AutoRegressor."
            )
    classes = np.unique(y)
    if len(classes) < 2:
        raise DataError("The training data has only one class, so there is nothing to learn.")
    codes = np.searchsorted(classes, y)
    if len(classes) > 2:
        return Labels(classes, codes, False)
    if positive is not None and positive not in classes.tolist():
        raise SettingsError(f"The positive class {positive!r} is not among {classes.tolist()}.")
    swapped = guess_positive(classes.tolist()) == 0 if positive is None else classes[0] == positive
    return Labels(classes, 1 - codes if swapped else codes, bool(swapped))


class Classifier(ClassifierMixin, Estimator):
    """A classifier with graded scores."""

    classes_: np.ndarray

    def classify(self, X: Any) -> Verdict:
        """Labels and scores in one pass, both in the order of `classes_`."""
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        """Label `X`, which is given as for `fit`.

        Returns
        -------
        An array with one of `classes_` for each bag or row.
        """
        predicted = self.classify(X).predicted
        return self.classes_[predicted]

    def predict_proba(self, X: Any) -> Floats:
        """Score `X`, under scikit-learn's name. The scores are not calibrated.

        Returns
        -------
        An array of shape (n, n_classes), whose rows add up to 1.
        """
        return self.classify(X).scores

    def decision_function(self, X: Any) -> Floats:
        """How strongly each bag or row of `X` leans to a class.

        Returns
        -------
        For two classes an array of shape (n,), which is above 0 where `classes_[1]` is predicted.
        For more, the scores of `predict_proba`.
        """
        predicted, scores = self.classify(X)
        if len(self.classes_) > 2:
            return scores
        lead = scores[:, 1] - scores[:, 0]
        # Where the scores tie, the sign must still say what was predicted.
        return np.where(predicted == 1, np.maximum(lead, np.finfo(float).tiny), np.minimum(lead, 0))


class HeldOut(NamedTuple):
    """Some training bags' positions, and their scores or numbers when they were held out."""

    positions: Ints
    values: Floats


class BagLearner(Estimator):
    """What classifiers and regressors of bags share."""

    has_held_out: ClassVar[bool] = False
    """Whether it tests itself while it learns, so that `held_out` has an answer."""

    def _fit(self, bags: Bags, y: Any) -> None:
        """Learn from classes coded 0, 1, ..., or from numbers."""
        raise NotImplementedError

    def _fit_in_groups(self, bags: Bags, y: Any, groups: Ints | None) -> None:
        """In place of `_fit`, for a method that tests itself and so must keep groups together."""
        self._fit(bags, y)

    def held_out(self) -> HeldOut | None:
        """What it said of training bags that it had not seen, if it tested itself."""
        return None

    def describe(self) -> str:
        """What the method chose while learning, in words. Empty if it chooses nothing."""
        return ""


def _group_codes(groups: Any, count: int) -> Ints | None:
    if groups is None:
        return None
    if len(groups) != count:
        raise DataError(f"There are {count} bags but {len(groups)} groups.")
    return np.unique(groups, return_inverse=True)[1]


class BagClassifier(Classifier, BagLearner):
    """A classifier of bags. Subclasses write `_fit` and `_scores`.

    One that sets `needs_positive` only ever sees two classes, with 1 the positive one. Given
    more, each class is learned against the rest. Its constructor takes `positive`, the label of
    the positive class, where None means a label such as 1 or yes, or else the second.
    """

    needs_positive: ClassVar[bool] = False

    def _scores(self, bags: Bags) -> Floats:
        """Shape (n_bags, n_classes), or (n_bags,) for class 1 of two. Over 0.5 means class 1."""
        raise NotImplementedError

    def _classify(self, bags: Bags) -> Verdict:
        return verdict_of(self._scores(bags))

    def _importance(self, bags: Bags) -> Floats:
        """Shape (n_instances, n_classes). By default, each instance's score as a bag alone."""
        return self._classify(bags.singletons()).scores

    def _positive(self) -> Any:
        return getattr(self, "positive", None)

    def _learns_against_rest(self) -> bool:
        return self.needs_positive

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from labelled bags.

        Parameters
        ----------
        X : `Bags`, or a list with an array or DataFrame of instances for each bag.
        y : each bag's class.
        groups : each bag's group, such as its patient, for a method that tests itself.

        Returns
        -------
        The classifier itself.
        """
        bags = as_bags(X, self.takes_float32)
        self.classes_, codes, self.swapped_ = encode_labels(y, len(bags), self._positive())
        self.against_rest_: list[Self] = []
        if len(self.classes_) > 2 and self._learns_against_rest():
            for code in range(len(self.classes_)):
                with step(code, len(self.classes_)):
                    member = clone(self).set_params(positive=1)
                    self.against_rest_.append(member.fit(bags, (codes == code).astype(np.intp)))
        else:
            self._fit_in_groups(bags, codes, _group_codes(groups, len(bags)))
        self._note_features(bags)
        return self

    def classify(self, X: Any) -> Verdict:
        bags = self._fitted_bags(X)
        if self.against_rest_:
            columns = [member.classify(bags).scores[:, 1] for member in self.against_rest_]
            return verdict_of(shares(np.column_stack(columns)))
        predicted, scores = self._classify(bags)
        return (
            Verdict(1 - predicted, scores[:, ::-1]) if self.swapped_ else Verdict(predicted, scores)
        )

    def instance_importance(self, X: Any) -> Floats:
        """How strongly each instance speaks for each class, of shape (n_instances, n_classes)."""
        bags = self._fitted_bags(X)
        if self.against_rest_:
            return np.column_stack([m.instance_importance(bags)[:, 1] for m in self.against_rest_])
        importance = self._importance(bags)
        return importance[:, ::-1] if self.swapped_ else importance


def as_numbers(y: Any, count: int) -> Floats:
    try:
        values = np.asarray(y, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"For regression, every label must be a number: {error}.") from error
    if values.shape != (count,):
        raise DataError(f"Expected one label for each of {count} bags, not shape {values.shape}.")
    if not (np.abs(values) <= LARGEST_VALUE).all():
        raise DataError("Some labels are missing or infinite. Leave those bags out.")
    if values.min() == values.max():
        raise DataError("All training bags have the same number, so there is nothing to learn.")
    return values


class BagRegressor(RegressorMixin, BagLearner):
    """Predicts a number for each bag. Subclasses write `_fit` and `_predict`."""

    def _predict(self, bags: Bags) -> Floats:
        raise NotImplementedError

    def _importance(self, bags: Bags) -> Floats:
        """By default, each instance's prediction as a bag alone."""
        return self._predict(bags.singletons())

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from bags and their numbers.

        Parameters
        ----------
        X, groups : as for `BagClassifier.fit`.
        y : each bag's number.

        Returns
        -------
        The regressor itself.
        """
        bags = as_bags(X, self.takes_float32)
        self._fit_in_groups(bags, as_numbers(y, len(bags)), _group_codes(groups, len(bags)))
        self._note_features(bags)
        return self

    def predict(self, X: Any) -> Floats:
        """Predict for `X`, which is given as for `fit`.

        Returns
        -------
        An array with a number for each bag.
        """
        return self._predict(self._fitted_bags(X))

    def instance_importance(self, X: Any) -> Floats:
        """How much each instance raises its bag's number, of shape (n_instances,)."""
        return self._importance(self._fitted_bags(X))
