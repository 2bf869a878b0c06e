"""What is run on large data when the user has not said."""

from collections.abc import Sequence
from dataclasses import replace

from mildm_core import catalog
from mildm_core.bags import stored_values
from mildm_core.data.dataset import Dataset
from mildm_core.evaluation.settings import Settings

LARGE_INSTANCES, LARGE_VALUES = 50_000, 5_000_000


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
