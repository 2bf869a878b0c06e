"""What was found on each data set, including what needs the data itself: the features."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary, ref

from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result
from mildm_core.evaluation.significance import Comparison, compare
from mildm_core.progress import checkpoint, collecting_notes, step
from mildm_core.reporting.contents.items import clearest_item
from mildm_core.support.errors import Cancelled, DataError

if TYPE_CHECKING:
    from mildm_core.data.dataset import Dataset
    from mildm_core.data.source import ReadOptions
    from mildm_core.model.answers import Explanation, FeatureRanking

    type _Drivers = tuple[FeatureRanking, Explanation | None]

_rankings = WeakKeyDictionary[MethodResult, tuple["ref[Dataset]", "_Drivers"]]()
"""So that a second report of the same result and data trains nothing."""


@dataclass(frozen=True)
class Finding:
    """`why_unranked` says why there are no `features`. `reading` is how the data was read.

    `example` explains one item, if the bags were made from molecules or pictures.
    """

    comparison: Comparison
    reading: ReadOptions | None
    features: FeatureRanking | None = None
    example: Explanation | None = None
    why_unranked: str = ""

    @property
    def trial(self) -> DatasetTrial:
        return self.comparison.trial

    @property
    def best(self) -> MethodResult:
        return self.comparison.ranked[0]

    @property
    def beats_guessing(self) -> bool:
        check = self.comparison.against_baseline[0]
        return check.better is self.best and check.significant


def findings_of(result: Result, datasets: Sequence[Dataset]) -> list[Finding]:
    """One for each data set on which a method finished."""
    trials = filter(result.rows_of, result.trials)
    return [_finding(result, trial, datasets) for trial in trials]


def _finding(result: Result, trial: DatasetTrial, datasets: Sequence[Dataset]) -> Finding:
    checkpoint()
    comparison, chosen = compare(result, trial), trial.source.options if trial.source else None
    if not result.finished:  # whoever cancelled a run does not want to wait for more training
        why = "The features were not ranked, because the run did not finish."
        return Finding(comparison, chosen, why_unranked=why)
    try:
        # The run's own notes are in the report already, and this fit would only repeat them.
        with step(0, 1, "Ranking the features", length=0), collecting_notes():
            dataset = _data_of(trial, result, datasets)
            return Finding(
                comparison, dataset.reading(), *_ranked(result, comparison.ranked[0], dataset)
            )
    except Cancelled:
        raise
    except Exception as error:  # whatever a method does, the rest of the report must be written
        why = f"The features were not ranked. {str(error) or type(error).__name__}"
        return Finding(comparison, chosen, why_unranked=why)


def _ranked(result: Result, row: MethodResult, dataset: Dataset) -> _Drivers:
    from mildm_core.model import train_row  # it imports scikit-learn, which is slow

    if (known := _rankings.get(row)) and known[0]() is dataset:
        return known[1]
    model, labelled = train_row(dataset, result, row), dataset.labelled()
    drivers = model.rank_features(labelled), clearest_item(model, labelled)
    _rankings[row] = ref(dataset), drivers
    return drivers


def _data_of(trial: DatasetTrial, result: Result, datasets: Sequence[Dataset]) -> Dataset:
    """The likeliest data set. Training refuses it unless it holds the bags that were tested."""
    from mildm_core import io

    for dataset in datasets:
        if trial.source and dataset.source == trial.source:
            return dataset
    if len(datasets) == len(result.trials):  # data sets of one name were renamed for the run
        in_order = datasets[result.trials.index(trial)]
        if trial.name.startswith(in_order.name):
            return in_order
    for dataset in datasets:
        if dataset.name == trial.name:
            return dataset
    if not trial.source:
        raise DataError("That needs the data, which came from no file and was not given.")
    try:
        dataset = io.read(trial.source.path, trial.source.options)
    except DataError:
        raise DataError(f"That needs {trial.name}, which can no longer be read.") from None
    if not dataset.source or dataset.source.hashes != trial.source.hashes:
        raise DataError(f"That needs {trial.name} as it was for this run, but it has changed.")
    return dataset
