"""Training a model on a whole data set, or again on one fold of an experiment."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from mildm_core.catalog.metrics import METRICS
from mildm_core.data.dataset import Dataset
from mildm_core.data.norms import Norms
from mildm_core.data.preprocessing import Preprocessor
from mildm_core.estimator import HeldOut
from mildm_core.evaluation.cost import job_cost, shortage
from mildm_core.evaluation.defaults import settings_for
from mildm_core.evaluation.plan import as_dataset, check_suited, digest_of, learnable, make_plan
from mildm_core.evaluation.results import MethodResult, Result
from mildm_core.evaluation.settings import Job, Settings
from mildm_core.learners.calibration import Calibration, cut_off, half_width, held_out
from mildm_core.learners.inner_folds import INNER_FOLDS
from mildm_core.model.features.telling import with_telling_limits
from mildm_core.model.trained import Model
from mildm_core.numerics import Ints
from mildm_core.progress import Progress, collecting_notes, reporting_to, step
from mildm_core.support.errors import DataError, SettingsError
from mildm_core.support.parallel import one_blas_thread


def train(
    data: Dataset | str | os.PathLike[str],
    method: Any = None,
    classifier: Any = None,
    *,
    options: dict[str, Any] | None = None,
    paper: bool = False,
    standardise: bool = False,
    sensitivity: float | None = None,
    specificity: float | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train one method on every labelled bag.

    Parameters
    ----------
    data : a `Dataset`, the path of a file or a long DataFrame.
    method : a name or an estimator. None means `auto` or, given a classifier, options or `paper`,
        aMILLDM.
    classifier : a name or an estimator, for a method that takes one. None means ib1, or
        for numbers ridge.
    options, paper, standardise, sensitivity, specificity : as in `Settings`.
    progress : called with the share done and a message.

    Returns
    -------
    Model

    Examples
    --------
    >>> train("molecules.arff", "MILR")
    <Model MILR, trained on molecules>
    """
    settings = one_method(
        methods=method,
        classifiers=classifier,
        options=options or {},
        paper=paper,
        standardise=standardise,
        sensitivity=sensitivity,
        specificity=specificity,
    )
    with reporting_to(progress):
        return train_with(as_dataset(data), settings)


def one_method(**choices: Any) -> Settings:
    """The settings for one model. Of the default methods, it takes the first."""
    settings = Settings(**choices)
    if choices.get("methods") is None:
        settings = replace(settings, methods=settings.methods[:1])
    if len(settings.jobs()) > 1:
        raise SettingsError("A model is one method with one classifier. Choose one of each.")
    return settings


def train_with(dataset: Dataset, settings: Settings) -> Model:
    """Train the one method of settings that `one_method` made."""
    settings = settings_for(settings, dataset)
    (job,) = settings.jobs()
    return _fitted(dataset, settings, job)


def train_row(
    dataset: Dataset, result: Result, row: MethodResult, *, progress: Progress | None = None
) -> Model:
    """Train a result row's method on all its data.

    Parameters
    ----------
    dataset : the data that was tested.
    result, row : what `evaluate` returned, and one of its rows.
    progress : as for `train`.

    Returns
    -------
    Model
        It keeps the row's figures.
    """
    with reporting_to(progress):
        model = _fitted(_as_tested(dataset, row), result.settings, Job(row.method, row.classifier))
    estimate = {
        key: row.metric(key)[:2] for key in METRICS if model.target_kind in METRICS[key].suits
    }
    intervals = {key: row.interval(key)[:2] for key in estimate}
    return replace(
        model, estimate=estimate, estimate_intervals=intervals, estimated_by=row.trial.scheme
    )


def fold_model(
    dataset: Dataset,
    result: Result,
    row: MethodResult,
    repeat: int = 0,
    fold: int = 0,
    *,
    progress: Progress | None = None,
) -> Model:
    """Train again the model that made a row's predictions in one fold.

    Parameters
    ----------
    dataset, result, row, progress : as for `train_row`.
    repeat, fold : both count from 0.

    Returns
    -------
    Model
    """
    dataset, trial, chosen = _as_tested(dataset, row), row.trial, None
    if not ((trial.repeat == repeat) & (trial.fold == fold)).any():
        raise SettingsError(f"There is no fold {fold} in repetition {repeat}. Both count from 0.")
    with reporting_to(progress):
        if len(trial.ids) == len(dataset.labelled().ids):  # no test file
            split = repeat * (trial.fold.max() + 1) + fold
            chosen = make_plan(dataset, result.settings).splits[split].train
        return _fitted(dataset, result.settings, Job(row.method, row.classifier), chosen)


def _as_tested(dataset: Dataset, row: MethodResult) -> Dataset:
    """The data set with the positive class that it had in the experiment, if it is the same."""
    if len(dataset.classes) == len(row.trial.classes) == 2:
        positive = row.trial.classes[1]
        dataset = dataset.with_positive(positive) if positive in dataset.classes else dataset
    usable, _, y = learnable(dataset)
    if digest_of(usable.bags, y) != row.trial.digest:
        raise DataError(
            f"{dataset.name} is not the data that this result came from. Run the experiment again."
        )
    return dataset


def _fitted(dataset: Dataset, settings: Settings, job: Job, chosen: Ints | None = None) -> Model:
    check_suited(dataset, settings)
    usable, classes, y = learnable(dataset)
    cost = job_cost(usable, job, settings, test=usable.subset([0]))
    if why := shortage(cost, settings.method(job.method)):
        raise SettingsError(f"{job.name} cannot be trained on {dataset.name}. {why}")
    bags = (usable.bags if chosen is None else usable.bags[chosen]).detached()
    chosen = np.arange(len(y)) if chosen is None else chosen
    y, kind = y[chosen], usable.target_kind
    groups = np.unique(usable.groups, return_inverse=True)[1][chosen] if usable.groups else None
    preprocessor = Preprocessor(usable.features, settings.standardise)
    with collecting_notes() as notes, one_blas_thread(), step(0, 1, f"Training {job.name}"):
        ready, estimator = preprocessor.fit_transform(bags), settings.build(job, kind)
        fits = 1 if estimator.has_held_out else 1 + INNER_FOLDS
        with step(0, fits):
            # As a fold, it shares one table of distances with the fits that follow.
            estimator.fit(ready.as_fold(), y, groups)
        with step(1, fits, length=fits - 1):
            held = held_out(estimator, ready, y, groups)
        certainty = _certainty(held, y, settings)
        norms = Norms.of(bags, usable.features)
    model = Model(
        method=job.method,
        classifier=job.classifier,
        options=settings.effective_options(),
        features=usable.features,
        classes=classes,
        preprocessor=preprocessor,
        estimator=estimator,
        trained_on=usable.name,
        training_ids=tuple(usable.ids[i] for i in chosen),
        training_codes=y if classes else np.zeros(len(y), dtype=np.intp),
        reading=dataset.reading(),
        norms=norms,
        notes=tuple(notes),
        target_kind=kind,
        training_values=None if classes else y.astype(float),
        held_out_positions=held.positions,
        held_out_values=held.values,
        bag_word=dataset.words.bag,
        instance_word=dataset.words.instance,
        **certainty,
    )
    with one_blas_thread(), step(1, 1, length=0):
        return with_telling_limits(model, bags)


def _certainty(held: HeldOut, y: np.ndarray, settings: Settings) -> dict[str, Any]:
    """The fields of a model that say how sure it is."""
    if y.dtype.kind == "f":
        return {"half_width": half_width(held, y)}
    wanted = {"sensitivity": settings.sensitivity, "specificity": settings.specificity}
    cut = cut_off(held, y, **wanted) if any(wanted.values()) else None
    return {"calibration": Calibration.of(held, y), "cut_off": cut, **wanted}
