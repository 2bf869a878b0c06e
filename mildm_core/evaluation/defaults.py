"""What is run on given data when the user has not said."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mildm_core import catalog
from mildm_core.bags import stored_values
from mildm_core.catalog.metrics import METRICS, USUAL_METRIC
from mildm_core.data.dataset import Dataset
from mildm_core.evaluation.settings import Settings
from mildm_core.support.errors import DataError
from mildm_core.target import TargetKind

LARGE_INSTANCES, LARGE_VALUES = 50_000, 5_000_000


def settings_for(settings: Settings, datasets: Dataset | Sequence[Dataset]) -> Settings:
    """Fill in whatever the settings leave open, to suit the data.

    Parameters
    ----------
    settings : what was chosen by name is kept, even if it does not suit.
    datasets : all with classes, or all with numbers.

    Returns
    -------
    Settings
        With the methods, classifiers, repetitions and metric that `evaluate` would use.
    """
    datasets = [datasets] if isinstance(datasets, Dataset) else datasets
    kind = target_kind_of(datasets)
    words = {name: word for name, (word, _) in settings.left_open.items()}
    changes: dict[str, Any] = {}
    if words.get("methods") == "all":
        changes["methods"] = [*_names(catalog.methods(kind)), *_objects(settings, settings.methods)]
    if words.get("classifiers") == "all":
        offered = _names(catalog.classifiers(kind))
        changes["classifiers"] = [*offered, *_objects(settings, settings.classifiers)]
    elif words.get("classifiers") and kind == "numbers":
        changes["classifiers"] = catalog.DEFAULT_REGRESSOR
    if settings.compare_by == Settings.compare_by:
        changes["compare_by"] = USUAL_METRIC[kind]
    if METRICS[settings.compare_by].needs_probabilities:
        changes["probabilities"] = True
    settings = with_usual_repeats(replace(settings, left_open={}, **changes), datasets)
    return with_usual_methods(settings, datasets) if words.get("methods") == "usual" else settings


def _names(entries: Sequence[catalog.Entry]) -> list[str]:
    return [entry.name for entry in entries]


def _objects(settings: Settings, names: Sequence[str]) -> list[str]:
    return [name for name in names if name in settings.estimators]


def target_kind_of(datasets: Sequence[Dataset]) -> TargetKind:
    """The one kind of target that the labelled data sets have. With none, "classes"."""
    names = {
        dataset.target_kind: dataset.name
        for dataset in datasets
        if any(label is not None for label in dataset.labels)
    }
    if len(names) > 1:
        raise DataError(
            f"The labels of {names['classes']} are classes and those of {names['numbers']} are "
            "numbers, so they cannot be compared. Test them in separate runs."
        )
    return next(iter(names), "classes")


def _largeness(datasets: Sequence[Dataset]) -> float:
    """Above 1 if any of the data sets is large."""
    instances = max((dataset.bags.n_instances for dataset in datasets), default=0)
    values = max((stored_values(dataset.bags.instances).size for dataset in datasets), default=0)
    return max(instances / LARGE_INSTANCES, values / LARGE_VALUES)


def with_usual_repeats(settings: Settings, datasets: Sequence[Dataset]) -> Settings:
    """Unless they are given: 10 repetitions, 3 for large data, and 1 from five times that size."""
    if settings.repeats is not None:
        return settings
    largeness = _largeness(datasets)
    return replace(settings, repeats=10 if largeness <= 1 else 3 if largeness <= 5 else 1)


def with_usual_methods(settings: Settings, datasets: Sequence[Dataset]) -> Settings:
    """For settings that name no method. The pool method's time grows with the instances squared."""
    is_large = any(dataset.bags.n_instances > LARGE_INSTANCES for dataset in datasets)
    if is_large and catalog.DEFAULT_METHOD in settings.methods:
        return replace(settings, methods=catalog.DEFAULT_METHOD)
    return settings
