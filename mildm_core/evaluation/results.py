"""One immutable result, which feeds every table, plot and export."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

import numpy as np

from mildm_core.catalog.metrics import METRICS, metric_key, metric_names
from mildm_core.data.description import Description
from mildm_core.data.source import Source
from mildm_core.evaluation import curves
from mildm_core.evaluation.metrics import auc, confusions, mean_of_known, measure
from mildm_core.evaluation.settings import Job, Settings
from mildm_core.numerics import Floats, Ints
from mildm_core.support.errors import SettingsError
from mildm_core.support.frames import frame_of, html_of

BASELINE = "Majority class"

_HEADLINE = ("f1", "auc", "accuracy")

PREDICTION_COLUMNS = (
    "dataset",
    "method",
    "classifier",
    "repeat",
    "fold",
    "bag",
    "actual",
    "predicted",
    "score",
)


class Spread(NamedTuple):
    """A metric's mean and sample standard deviation over its `folds`; 0 for a single one."""

    mean: float
    std: float
    folds: int


@dataclass(frozen=True, eq=False)
class DatasetTrial:
    """One data set, and the test that every method sat on it.

    Attributes
    ----------
    digest : identifies the bags and labels that were learned from.
    ids : the names of the bags that can be tested.
    classes : in the order of their codes. Of two, the second is the positive one.
    scheme : how the bags were split, in words.
    repeat, fold, bag, actual : one entry for each prediction, all counted from 0.
    pooled : some fold lacks a class, so metrics are taken over each whole repetition.
    test_ratio : test bags for each training bag.
    groups : each bag's group, from 0, if groups were kept together.
    group_word : what the user calls a group, such as "patient".
    has_test_file : the test bags were given apart, and not drawn by chance.
    """

    name: str
    source: Source | None
    test_source: Source | None
    digest: str
    description: Description
    ids: tuple[str, ...]
    classes: tuple[str, ...]
    scheme: str
    repeat: Ints
    fold: Ints
    bag: Ints
    actual: Ints
    pooled: bool
    test_ratio: float
    notes: tuple[str, ...]
    groups: Ints | None = None
    group_word: str = ""
    has_test_file: bool = False

    def __repr__(self) -> str:
        return f"<{self.name}, by {self.scheme}>"

    @property
    def splits(self) -> Ints:
        """Each prediction's fold, counted through all the repetitions."""
        return self.repeat * (self.fold.max() + 1) + self.fold

    @property
    def units(self) -> Ints:
        """What each prediction is measured with: its fold or, if pooled, its repetition."""
        return self.repeat if self.pooled else self.splits

    def share_of(self, class_name: str) -> float:
        """The share of the test bags in a class, which is the precision of guessing."""
        return float(np.mean(self.actual == self.classes.index(class_name)))

    @property
    def curve_classes(self) -> tuple[str, ...]:
        """The classes that have a curve: the positive one, or else each against the rest."""
        return self.classes[1:] if len(self.classes) == 2 else self.classes


@dataclass(frozen=True, eq=False)
class Sweep:
    """Each metric's mean over the folds, at each pool size or relative σ².

    Its best point was picked by looking at the test bags, so it is optimistic.
    """

    values: np.ndarray
    means: dict[str, Floats]

    def to_frame(self) -> Any:
        """A DataFrame with a row for each `value` tried, and a column for each metric."""
        return frame_of({"value": self.values, **self.means})

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.values)} values>"


class BagOutcome(NamedTuple):
    """How one bag fared. `repeat` and `fold` (from 0) name its first wrong test, or its first."""

    bag: int
    name: str
    actual: str
    predicted: str  # most often
    score: float  # mean; of the positive class or, with more than two, of `predicted`
    wrong: int
    tests: int
    repeat: int
    fold: int


@dataclass(frozen=True, eq=False)
class MethodResult:
    """How one method did in one trial.

    Attributes
    ----------
    predicted, scores : the class code and every class's score for each of the trial's predictions.
    per_fold : each metric in each of the trial's units.
    train_seconds, test_seconds : the method's own work in a fold, on average.
    shared_seconds : work that it needs but shares with other folds or methods, such as the
        distance table, counted in full and divided by the number of folds.
    choice : what the method chose in its first fold, in words, if it chooses anything.
    """

    trial: DatasetTrial
    method: str
    classifier: str | None
    predicted: Ints
    scores: Floats
    per_fold: dict[str, Floats]
    train_seconds: float = 0.0
    test_seconds: float = 0.0
    shared_seconds: float = 0.0
    notes: tuple[str, ...] = ()
    choice: str = ""
    pool_sweep: Sweep | None = None
    sigma_sweep: Sweep | None = None

    @property
    def name(self) -> str:
        return Job(self.method, self.classifier).name

    def __repr__(self) -> str:
        figures = (f"{METRICS[key].name} {self.metric(key).mean:.3f}" for key in _HEADLINE)
        return f"{self.trial.name}, {self.name}: {', '.join(figures)}"

    def by_fold(self, key: str) -> Floats:
        """A metric in each of the trial's units. One newer than a stored result is measured now."""
        key, trial = metric_key(key), self.trial
        if key in self.per_fold:
            return self.per_fold[key]
        return measure(trial.actual, self.predicted, self.scores, trial.units)[key]

    def to_frame(self) -> Any:
        """A DataFrame with a row for each fold, and a column for each metric."""
        return frame_of({key: self.by_fold(key) for key in METRICS})

    def metric(self, key: str) -> Spread:
        """Sum up a metric over the folds.

        Parameters
        ----------
        key : such as "auc" or "f1".

        Returns
        -------
        Spread
            Its mean is NaN if the test bags lack a class that the metric needs.
        """
        values = self.by_fold(key)
        spread = float(values.std(ddof=1)) if len(values) > 1 else 0.0
        return Spread(float(values.mean()), spread, len(values))

    def confusion(self) -> Ints:
        """Counts over all repetitions, by actual class (rows) and predicted class (columns)."""
        trial = self.trial
        return confusions(trial.actual, self.predicted, trial.repeat, len(trial.classes)).sum(0)

    def _against_rest(self, class_name: str | None) -> tuple[np.ndarray, Floats]:
        code = self.trial.classes.index(class_name or self.trial.classes[-1])
        return self.trial.actual == code, self.scores[:, code]

    def roc(self, class_name: str | None = None) -> curves.Curve:
        """The mean over the repetitions of the curve of all their predictions.

        Its `area` is the method's one AUC, as in the tables, which is taken within folds.
        """
        positive, scores = self._against_rest(class_name)
        area = float(mean_of_known(auc(positive, scores, self.trial.units)))
        return curves.roc(positive, scores, self.trial.repeat)._replace(area=area)

    def precision_recall(self, class_name: str | None = None) -> curves.Curve:
        """The mean over the repetitions of the curve of all their predictions."""
        return curves.precision_recall(*self._against_rest(class_name), self.trial.repeat)

    def outcomes(self) -> list[BagOutcome]:
        """One for each bag that was tested, in the file's order."""
        trial, outcomes = self.trial, []
        order = np.argsort(trial.bag, kind="stable")
        for tests in np.split(order, np.flatnonzero(np.diff(trial.bag[order])) + 1):
            wrong = self.predicted[tests] != trial.actual[tests]
            usual, shown = np.bincount(self.predicted[tests]).argmax(), tests[wrong.argmax()]
            outcomes.append(
                BagOutcome(
                    int(trial.bag[shown]),
                    trial.ids[trial.bag[shown]],
                    trial.classes[trial.actual[shown]],
                    trial.classes[usual],
                    float(shown_scores(self.scores[tests], np.full(len(tests), usual)).mean()),
                    int(wrong.sum()),
                    len(tests),
                    int(trial.repeat[shown]),
                    int(trial.fold[shown]),
                )
            )
        return outcomes


def shown_scores(scores: Floats, predicted: Ints) -> Floats:
    """The score that tables show: the positive class's or, of more than two, the predicted's."""
    return scores[:, 1] if scores.shape[1] == 2 else scores[np.arange(len(scores)), predicted]


@dataclass(frozen=True)
class Failure:
    """A method that could not finish on a data set. With no method, the data set is unusable."""

    dataset: str
    method: str | None
    classifier: str | None
    message: str

    def __str__(self) -> str:
        if self.method is None:
            return self.message
        name = Job(self.method, self.classifier).name
        return f"{name} failed on {self.dataset}: {self.message}"


@dataclass(frozen=True, eq=False)
class Result:
    """An experiment, or the part of it that has finished.

    Attributes
    ----------
    baselines : for each trial, what always answering the commonest training class achieves.
    finished : False while it runs, and after it was cancelled.
    started : in ISO 8601, with the local time zone.
    versions : of the software that made it.
    """

    settings: Settings
    rows: tuple[MethodResult, ...] = ()
    baselines: tuple[MethodResult, ...] = ()
    failures: tuple[Failure, ...] = ()
    finished: bool = False
    started: str = ""
    seconds: float = 0.0
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def trials(self) -> tuple[DatasetTrial, ...]:
        return tuple(baseline.trial for baseline in self.baselines)

    def rows_of(self, trial: DatasetTrial) -> list[MethodResult]:
        return [row for row in self.rows if row.trial is trial]

    def baseline_of(self, trial: DatasetTrial) -> MethodResult:
        return self.baselines[self.trials.index(trial)]

    def row(
        self, method: str | None = None, classifier: str | None = None, dataset: str | None = None
    ) -> MethodResult:
        """Find how one method did.

        Parameters
        ----------
        method, classifier, dataset : names in any letter case. None matches any.

        Returns
        -------
        MethodResult
            The first that matches.
        """
        for row in self.rows:
            pairs = (method, row.method), (classifier, row.classifier), (dataset, row.trial.name)
            if all(not wanted or wanted.lower() == str(own).lower() for wanted, own in pairs):
                return row
        raise SettingsError(" ".join(["There is no such result.", *map(str, self.failures)]))

    def predictions(self) -> Iterator[tuple[Any, ...]]:
        """Every prediction, under `PREDICTION_COLUMNS`."""
        for row in self.rows:
            trial, classes = row.trial, row.trial.classes
            scores = shown_scores(row.scores, row.predicted)
            columns = trial.repeat + 1, trial.fold + 1, trial.bag, trial.actual, row.predicted
            for *place, bag, actual, predicted, score in zip(
                *(column.tolist() for column in (*columns, scores)), strict=True
            ):
                outcome = trial.ids[bag], classes[actual], classes[predicted], score
                yield trial.name, row.method, row.classifier or "", *place, *outcome

    def to_frame(self) -> Any:
        """A DataFrame with a row for each method on each data set, the majority class included.

        Each metric has a column of means, such as `auc`, and one of deviations, `auc_std`.
        """
        lines = []
        for row in (*self.rows, *self.baselines):
            line = {"dataset": row.trial.name, "method": row.method, "classifier": row.classifier}
            spreads = {key: row.metric(key) for key in METRICS}
            means = {key: spread.mean for key, spread in spreads.items()}
            deviations = {f"{key}_std": spread.std for key, spread in spreads.items()}
            lines.append({**line, **means, **deviations})
        return frame_of(lines)

    def predictions_frame(self) -> Any:
        """`predictions` as a DataFrame."""
        return frame_of(self.predictions(), PREDICTION_COLUMNS)

    def _repr_html_(self) -> str:
        rows = (*self.rows, *self.baselines)
        lines = ([r.trial.name, r.name, *(r.metric(key).mean for key in METRICS)] for r in rows)
        table = html_of(["Data set", "Method", *metric_names()], lines, len(rows))
        return table + "".join(f"<p>{escape(str(failure))}</p>" for failure in self.failures)

    def __repr__(self) -> str:
        return "\n".join(map(str, [*self.rows, *self.failures])) or "No results."
