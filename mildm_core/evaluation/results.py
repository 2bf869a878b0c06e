"""One immutable result, which feeds every table, plot and export."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import Any, NamedTuple

import numpy as np

from mildm_core.catalog.metrics import METRICS, Metric, metric_key, metric_names, metrics_for
from mildm_core.data.description import Description
from mildm_core.data.source import Source
from mildm_core.evaluation import curves
from mildm_core.evaluation.intervals import Interval, Sample, interval
from mildm_core.evaluation.metrics import Predicted, auc, confusions, function_named, mean_of_known
from mildm_core.evaluation.settings import Job, Settings
from mildm_core.numerics import Floats, Ints
from mildm_core.support.errors import SettingsError
from mildm_core.support.frames import frame_of, html_of
from mildm_core.support.words import Words
from mildm_core.target import TargetKind

BASELINE = "Majority class"
MEAN_BASELINE = "Training mean"

LONGEST_RUN_NAME = 60

_HEADLINE = {"classes": ("f1", "auc", "accuracy"), "numbers": ("rmse", "r2", "spearman")}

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
    classes : in the order of their codes. Of two, the second is the positive one. () for numbers.
    scheme : how the bags were split, in words.
    repeat, fold, bag, actual : one entry for each prediction, all counted from 0. For numbers,
        `actual` is the number itself.
    pooled : metrics are taken over each whole repetition, because some fold lacks a class or the
        labels are numbers.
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
    actual: np.ndarray
    pooled: bool
    test_ratio: float
    notes: tuple[str, ...]
    groups: Ints | None = None
    group_word: str = ""
    has_test_file: bool = False

    def __repr__(self) -> str:
        return f"<{self.name}, by {self.scheme}>"

    @property
    def target_kind(self) -> TargetKind:
        return "classes" if self.classes else "numbers"

    @property
    def words(self) -> Words:
        return self.description.words

    @property
    def metrics(self) -> dict[str, Metric]:
        """The metrics that suit its target, by key."""
        return metrics_for(self.target_kind)

    @property
    def owners(self) -> Ints:
        """Each prediction's group, or else its bag. Only these are independent of each other."""
        return self.bag if self.groups is None else self.groups[self.bag]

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

    Attributes
    ----------
    bands : for each metric, the low and the high ends of its 95% intervals, as two rows.
    as_run : the pool size of the run itself, in its middle fold.
    """

    values: np.ndarray
    means: dict[str, Floats]
    bands: dict[str, Floats] = field(default_factory=dict)
    as_run: int | None = None

    def band(self, key: str) -> Floats:
        """The low and the high ends at each value. NaN if the sweep did not measure them."""
        return self.bands.get(key, np.full((2, len(self.values)), np.nan))

    def mean(self, key: str) -> Floats:
        """A metric at each value. NaN if the sweep did not measure it, as for the Brier score."""
        return self.means.get(key, np.full(len(self.values), np.nan))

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


class NumberOutcome(NamedTuple):
    """How one bag's number was predicted. `repeat` and `fold` (from 0) name its worst test."""

    bag: int
    name: str
    actual: float
    predicted: float  # mean
    error: float  # mean, without its sign
    tests: int
    repeat: int
    fold: int


@dataclass(frozen=True, eq=False)
class MethodResult:
    """How one method did in one trial.

    Attributes
    ----------
    predicted, scores : the class code and every class's score for each of the trial's predictions.
        For numbers, the predicted number and no scores.
    per_fold : each metric in each of the trial's units.
    train_seconds, test_seconds : the method's own work in a fold, on average.
    shared_seconds : work that it needs but shares with other folds or methods, such as the
        distance table, counted in full and divided by the number of folds.
    choice : what the method chose in its first fold, in words, if it chooses anything.
    probabilities : like `scores`, calibrated inside each training fold. NaN in the folds that were
        not calibrated, and None if none was.
    cuts : each fold's cut-off on the positive class's score, if one was asked for.
    place : its position among the methods of its run, from 0, which decides its style in plots.
    """

    trial: DatasetTrial
    method: str
    classifier: str | None
    predicted: np.ndarray
    scores: Floats
    per_fold: dict[str, Floats]
    train_seconds: float = 0.0
    test_seconds: float = 0.0
    shared_seconds: float = 0.0
    notes: tuple[str, ...] = ()
    choice: str = ""
    pool_sweep: Sweep | None = None
    sigma_sweep: Sweep | None = None
    probabilities: Floats | None = None
    cuts: Floats | None = None
    place: int | None = None

    @property
    def name(self) -> str:
        return Job(self.method, self.classifier).name

    def __repr__(self) -> str:
        keys = _HEADLINE[self.trial.target_kind]
        figures = (f"{METRICS[key].name} {self.metric(key).mean:.3f}" for key in keys)
        return f"{self.trial.name}, {self.name}: {', '.join(figures)}"

    def by_fold(self, key: str) -> Floats:
        """A metric in each of the trial's units. One newer than a stored result is measured now."""
        key, trial = metric_key(key), self.trial
        if key in self.per_fold:
            return self.per_fold[key]
        if key not in trial.metrics:
            return np.full(trial.units.max() + 1, np.nan)
        return function_named(METRICS[key].function)(self._sample.found)

    @cached_property
    def _sample(self) -> Sample:
        trial, is_guess = self.trial, self.method == MEAN_BASELINE
        found = Predicted(
            trial.actual, self.predicted, self.scores, trial.units, self.probabilities, is_guess
        )
        return Sample(found, trial.bag, trial.owners, is_resampled=not trial.has_test_file)

    @cached_property
    def _intervals(self) -> dict[str, Interval]:
        return {}

    def losses(self, key: str) -> Floats:
        """Each prediction's loss under a metric that has losses, such as its squared error."""
        return function_named(METRICS[key].losses)(self._sample.found)

    def to_frame(self) -> Any:
        """A DataFrame with a row for each fold, and a column for each metric."""
        return frame_of({key: self.by_fold(key) for key in self.trial.metrics})

    def metric(self, key: str) -> Spread:
        """Sum up a metric over the folds.

        Parameters
        ----------
        key : such as "auc" or "f1".

        Returns
        -------
        Spread
            Its mean is NaN if the test bags lack a class that the metric needs, or if the metric
            does not suit the target. The Brier score is over the folds that were calibrated.
        """
        values = self.by_fold(key)
        if METRICS[metric_key(key)].needs_probabilities and not np.isnan(values).all():
            values = values[~np.isnan(values)]
        spread = float(values.std(ddof=1)) if len(values) > 1 else 0.0
        return Spread(float(values.mean()), spread, len(values))

    def interval(self, key: str) -> Interval:
        """Say how far a metric may be from what the method would achieve on many new bags.

        Parameters
        ----------
        key : as for `metric`.

        Returns
        -------
        Interval
            The `low` and `high` ends of a 95% interval. It counts bags, or groups, and not folds.
        """
        key = metric_key(key)
        if key not in self._intervals:
            self._intervals[key] = interval(METRICS[key], self._sample, self.metric(key).mean)
        return self._intervals[key]

    def _require_classes(self) -> None:
        if not self.trial.classes:
            raise SettingsError(f"This needs classes, and {self.trial.name} has numbers as labels.")

    def confusion(self) -> Ints:
        """Counts over all repetitions, by actual class (rows) and predicted class (columns)."""
        self._require_classes()
        trial = self.trial
        return confusions(trial.actual, self.predicted, trial.repeat, len(trial.classes)).sum(0)

    def _code(self, class_name: str | None) -> int:
        self._require_classes()
        return self.trial.classes.index(class_name or self.trial.classes[-1])

    def _against_rest(self, class_name: str | None) -> tuple[np.ndarray, Floats]:
        code = self._code(class_name)
        return self.trial.actual == code, self.scores[:, code]

    def roc(self, class_name: str | None = None) -> curves.Curve:
        """The mean over the repetitions of the curve of all their predictions.

        Its `area` is the method's one AUC, as in the tables, which is taken within folds.
        """
        positive, scores = self._against_rest(class_name)
        area = float(mean_of_known(auc(positive, scores, self.trial.units)))
        return curves.roc(positive, scores, self.trial.repeat)._replace(area=area)

    def roc_band(self, class_name: str | None = None) -> tuple[Floats, Floats]:
        """The low and high ends of a 95% interval at each point of `roc`, by bags or groups."""
        return curves.roc_band(self.roc(class_name), self._sample, self._code(class_name))

    def precision_recall(self, class_name: str | None = None) -> curves.Curve:
        """The mean over the repetitions of the curve of all their predictions."""
        return curves.precision_recall(*self._against_rest(class_name), self.trial.repeat)

    @cached_property
    def _rocs(self) -> dict[int, tuple[curves.Curve, float, float]]:
        return {}

    def counts_at(
        self,
        *,
        false_positive_rate: float | None = None,
        sensitivity: float | None = None,
        class_name: str | None = None,
    ) -> curves.Counts:
        """Read a point off the ROC curve. Picking it by the test bags makes it a little optimistic.

        Parameters
        ----------
        false_positive_rate, sensitivity : give one of them, from 0 to 1.
        class_name : None means the positive class.

        Returns
        -------
        Counts
            The `sensitivity` and `specificity`, and how many bags of one repetition are `found`,
            `missed`, `false_alarms` and rightly `cleared`. All NaN if there is no curve.
        """
        given = [share for share in (false_positive_rate, sensitivity) if share is not None]
        if len(given) != 1 or not 0 <= given[0] <= 1:
            raise SettingsError("Give a false-positive rate or a sensitivity, from 0 to 1.")
        if (code := self._code(class_name)) not in self._rocs:  # kept, since a drag asks often
            sizes = np.bincount(self.trial.actual == code, minlength=2) / (
                self.trial.repeat.max() + 1
            )
            self._rocs[code] = self.roc(class_name), float(sizes[1]), float(sizes[0])
        return curves.counts_at(*self._rocs[code], false_positive_rate, sensitivity)

    def calibration(self, class_name: str | None = None, bins: int = 10) -> curves.Reliability:
        """Set the probabilities beside how often they came true.

        Parameters
        ----------
        class_name : None means the positive class.
        bins : the number of equal steps from 0 to 1.

        Returns
        -------
        Reliability
            For each bin with bags in it, `predicted`, `observed` and `counts`.
        """
        code, trial = self._code(class_name), self.trial
        given = (
            np.full(self.scores.shape, np.nan) if self.probabilities is None else self.probabilities
        )
        return curves.reliability(trial.actual == code, given[:, code], trial.repeat, bins)

    def outcomes(self) -> list[Any]:
        """A `BagOutcome` or `NumberOutcome` for each bag that was tested, in the file's order."""
        order = np.argsort(self.trial.bag, kind="stable")
        by_bag = np.split(order, np.flatnonzero(np.diff(self.trial.bag[order])) + 1)
        return list(
            map(self._class_outcome if self.trial.classes else self._number_outcome, by_bag)
        )

    def _class_outcome(self, tests: Ints) -> BagOutcome:
        trial = self.trial
        wrong = self.predicted[tests] != trial.actual[tests]
        usual, shown = np.bincount(self.predicted[tests]).argmax(), tests[wrong.argmax()]
        return BagOutcome(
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

    def _number_outcome(self, tests: Ints) -> NumberOutcome:
        trial = self.trial
        errors = np.abs(self.predicted[tests] - trial.actual[tests])
        shown = tests[errors.argmax()]
        return NumberOutcome(
            int(trial.bag[shown]),
            trial.ids[trial.bag[shown]],
            float(trial.actual[shown]),
            float(self.predicted[tests].mean()),
            float(errors.mean()),
            len(tests),
            int(trial.repeat[shown]),
            int(trial.fold[shown]),
        )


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
    baselines : for each trial, what always answering the commonest training class, or the
        training mean, achieves.
    finished : False while it runs, and after it was cancelled.
    started : in ISO 8601, with the local time zone.
    versions : of the software that made it.
    name : what the user has called it, if anything. See `name_runs`.
    """

    settings: Settings
    rows: tuple[MethodResult, ...] = ()
    baselines: tuple[MethodResult, ...] = ()
    failures: tuple[Failure, ...] = ()
    finished: bool = False
    started: str = ""
    seconds: float = 0.0
    versions: dict[str, str] = field(default_factory=dict)
    name: str = ""

    def with_name(self, name: str) -> Result:
        """The same run under a name of your own, which a project keeps.

        Parameters
        ----------
        name : a blank one leaves the naming to `name_runs`.

        Returns
        -------
        Result
        """
        name = " ".join(name.split())
        if len(name) > LONGEST_RUN_NAME or not name.isprintable():
            raise SettingsError(f"A run's name is plain text of up to {LONGEST_RUN_NAME} letters.")
        return replace(self, name=name)

    def with_words(self, trial: DatasetTrial, words: Words) -> Result:
        """The same run, with other words for the bags and instances of one data set.

        Parameters
        ----------
        trial : one of `trials`.
        words : such as a data set's `words`.

        Returns
        -------
        Result
        """
        about = replace(trial.description, bag_word=words.bag, instance_word=words.instance)
        source = trial.source and trial.source.with_words(words)
        worded = replace(trial, description=about, source=source)

        def moved(rows: tuple[MethodResult, ...]) -> tuple[MethodResult, ...]:
            return tuple(replace(row, trial=worded) if row.trial is trial else row for row in rows)

        return replace(self, rows=moved(self.rows), baselines=moved(self.baselines))

    @property
    def trials(self) -> tuple[DatasetTrial, ...]:
        return tuple(baseline.trial for baseline in self.baselines)

    @property
    def target_kind(self) -> TargetKind:
        """All the data sets of an experiment have the same kind."""
        return (
            METRICS[self.settings.compare_by].suits[0]
            if not self.trials
            else self.trials[0].target_kind
        )

    @property
    def metrics(self) -> dict[str, Metric]:
        """The metrics that suit its target, by key."""
        return metrics_for(self.target_kind)

    @property
    def prediction_columns(self) -> tuple[str, ...]:
        """Numbers have no score."""
        return PREDICTION_COLUMNS if self.target_kind == "classes" else PREDICTION_COLUMNS[:-1]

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
        """Every prediction, under `prediction_columns`."""
        for row in self.rows:
            trial = row.trial
            answers = [trial.actual, row.predicted]
            if trial.classes:
                names = np.array(trial.classes, dtype=object)
                answers = [
                    *(names[codes] for codes in answers),
                    shown_scores(row.scores, row.predicted),
                ]
            bags = np.array(trial.ids, dtype=object)[trial.bag]
            columns = trial.repeat + 1, trial.fold + 1, bags, *answers
            for line in zip(*(column.tolist() for column in columns), strict=True):
                yield trial.name, row.method, row.classifier or "", *line

    def to_frame(self) -> Any:
        """A DataFrame with a row for each method on each data set, the baseline included.

        Each metric has a column of means, such as `auc`, and one of deviations, `auc_std`,
        and the ends of its 95% interval, `auc_low` and `auc_high`.
        """
        lines = []
        for row in (*self.rows, *self.baselines):
            line: dict[str, Any] = {
                "dataset": row.trial.name,
                "method": row.method,
                "classifier": row.classifier,
            }
            spreads = {key: row.metric(key) for key in self.metrics}
            means = {key: spread.mean for key, spread in spreads.items()}
            deviations = {f"{key}_std": spread.std for key, spread in spreads.items()}
            line |= {**means, **deviations}
            for key in self.metrics:
                line[f"{key}_low"], line[f"{key}_high"] = row.interval(key)
            lines.append(line)
        return frame_of(lines)

    def predictions_frame(self) -> Any:
        """`predictions` as a DataFrame."""
        return frame_of(self.predictions(), self.prediction_columns)

    def _repr_html_(self) -> str:
        rows = (*self.rows, *self.baselines)
        lines = (
            [r.trial.name, r.name, *(r.metric(key).mean for key in self.metrics)] for r in rows
        )
        table = html_of(["Data set", "Method", *metric_names(self.target_kind)], lines, len(rows))
        return table + "".join(f"<p>{escape(str(failure))}</p>" for failure in self.failures)

    def __repr__(self) -> str:
        return "\n".join(map(str, [*self.rows, *self.failures])) or "No results."
