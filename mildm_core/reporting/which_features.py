"""The part of a report that needs the data itself: the best method's leading features."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mildm_core.evaluation.results import DatasetTrial, MethodResult, Result
from mildm_core.progress import collecting_notes, step
from mildm_core.reporting.document import Block, Paragraph, plot_of
from mildm_core.reporting.report_table import ReportTable
from mildm_core.support.errors import Cancelled, DataError

if TYPE_CHECKING:
    from mildm_core.data.dataset import Dataset
    from mildm_core.model.answers import FeatureRanking

_MOST_LISTED = 10


def feature_blocks(
    result: Result, best: MethodResult, datasets: Sequence[Dataset], in_full: bool
) -> list[Block]:
    """The finding, its plot and its table; or else one line that says why there are none."""
    try:
        # The run's own notes are in the report already, and this fit would only repeat them.
        with step(0, 1, "Ranking the features", length=0), collecting_notes():
            ranking = _ranked(result, best, _data_of(best.trial, result, datasets))
    except Cancelled:
        raise
    except Exception as error:  # whatever a method does, the rest of the report must be written
        return [Paragraph(f"The features were not ranked. {str(error) or type(error).__name__}")]
    rows = ranking.rows() if in_full else ranking.rows()[:_MOST_LISTED]
    caption = "Importance runs from 0 to 1."
    if len(rows) < len(ranking):
        caption += f" These are the first {len(rows)} of {len(ranking):,} features."
    header = [name.replace("_", " ").capitalize() for name in ranking.header]
    return [
        Paragraph(ranking.sentence),
        Paragraph(
            f"This describes {best.name}, trained on all the labelled bags of {best.trial.name}. "
            "It shows what goes with that model's answers, which need not be a cause, and it "
            "means little unless the method beats the baseline."
        ),
        plot_of("The features by their part in the model's answers.", "features_figure", ranking),
        ReportTable("Features", header, rows, caption),
    ]


def _ranked(result: Result, row: MethodResult, dataset: Dataset) -> FeatureRanking:
    from mildm_core.model import train_row  # it imports scikit-learn, which is slow

    return train_row(dataset, result, row).rank_features(dataset.labelled())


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
