"""Training and testing some methods on one fold, here or on a cluster's worker."""

import logging
from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone

from mildm_core import catalog
from mildm_core.bags import Bags
from mildm_core.data.preprocessing import Preprocessor
from mildm_core.estimator import Verdict
from mildm_core.evaluation.fold_calibration import Calibrated, Training, calibrated, is_calibrated
from mildm_core.evaluation.folds import Split
from mildm_core.evaluation.plan import Plan
from mildm_core.evaluation.settings import Job, Settings
from mildm_core.evaluation.sweep import Swept, answers, by_pool_size, by_sigma, pool_size_of
from mildm_core.mappings.limits import DEFAULT_POOL_CEILING
from mildm_core.numerics import Floats
from mildm_core.progress import collecting_notes, step
from mildm_core.support.errors import MildmError
from mildm_core.support.timing import timed


@dataclass
class FoldOutcome:
    """One method on one fold."""

    verdict: Verdict
    train_seconds: float
    test_seconds: float
    shared: dict[int, float]
    notes: list[str]
    choice: str
    sweeps: dict[str, Swept]
    probabilities: Floats | None = None
    cut: float | None = None


Outcomes = list[list[FoldOutcome | str]]
"""For each fold, each method's outcome or why it failed."""


@dataclass
class Batch:
    """Methods that take each fold together, because they share work in it."""

    plan: Plan
    settings: Settings
    jobs: list[Job]
    failures: dict[Job, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._preprocessor = Preprocessor(self.plan.features, self.settings.standardise)
        self._preprocessing = self._preprocessor.changes(self.plan.bags)
        self._folds_a_repetition = int(self.plan.trial.fold.max()) + 1
        fewest_bags = min(len(split.train) for split in self.plan.splits)
        self._largest_pool = min(fewest_bags, DEFAULT_POOL_CEILING)
        self._models: dict[Job, Any] = {}
        self._entries: dict[Job, catalog.Entry] = {}
        for job in self.jobs:
            try:
                self._models[job] = self.settings.build(job, self.plan.trial.target_kind)
                self._entries[job] = self.settings.method(job.method)
            except Exception as error:
                self.failures[job] = _explained(error)

    def run(self, index: int) -> list[FoldOutcome | str]:
        """Each method's outcome on a split, or why it failed there or on an earlier one."""
        split = self.plan.splits[index]
        with timed() as preparing:
            train, test = self._bags(split)
        shared = {id(self) + index: preparing.seconds} if self._preprocessing else {}
        training = Training(train, self.plan.y[split.train], self.plan.groups_of(split.train))
        outcomes: list[FoldOutcome | str] = []
        for number, job in enumerate(self.jobs):
            if job in self.failures:
                outcomes.append(self.failures[job])
                continue
            try:
                with step(number, len(self.jobs)):
                    outcome = self._outcome(job, training, test, index)
                outcome.shared |= shared
                outcomes.append(outcome)
            except Exception as error:
                outcomes.append(self.failures.setdefault(job, _explained(error)))
        return outcomes

    def _bags(self, split: Split) -> tuple[Bags, Bags]:
        train, test = self.plan.bags[split.train], self.plan.bags[split.test]
        if len(self.plan.splits) == 1 or self._preprocessing:
            train, test = train.detached(), test.detached()
        if not self._preprocessing:
            return train, test
        preprocessor = clone(self._preprocessor).fit(train)
        train, test = preprocessor.transform(train), preprocessor.transform(test)
        several = len(self.jobs) > 1 or self.settings.sigma_sweep
        if several and len(self.plan.splits) > 1:
            train = train.as_fold()
        return train, test

    def _outcome(self, job: Job, training: Training, test: Bags, index: int) -> FoldOutcome:
        unfitted, entry, sweeps = self._models[job], self._entries[job], {}
        train, y, _ = training
        by_size = self.settings.pool_sweep and entry.has_pool
        by_width = self.settings.sigma_sweep and entry.kind == "mapping" and entry.takes("width")
        parts = 1 + sum([by_size, by_width])
        fit_length = 0.2 if self.settings.calibrates_fully else 0.8
        with collecting_notes() as notes:
            with step(0, parts, length=fit_length), timed() as fitting:
                # A mapped model clones its own parts, so the far quicker copy serves for it.
                model = (copy if entry.kind == "mapping" else clone)(unfitted).fit(*training)
            with step(fit_length, parts, length=0.1), timed() as testing:
                verdict = _checked(answers(model, test))
            found = Calibrated(verdict)
            is_quick = index < self._folds_a_repetition and job in self.plan.quickly_calibrated
            if self.plan.trial.classes and is_calibrated(model, self.settings, is_quick):
                with step(fit_length + 0.1, parts, length=0.9 - fit_length):
                    found = calibrated(model, training, verdict, self.settings)
            if by_size:
                with step(1, parts):
                    swept = by_pool_size(unfitted, train, y, test, self._largest_pool)
                    sweeps["pool"] = swept._replace(as_run=pool_size_of(model))
            if by_width:
                with step(parts - 1, parts):
                    sweeps["sigma"] = by_sigma(unfitted, train, y, test)
        if sweeps and self.settings.has_cut_off:
            notes.append(
                "The sweeps use the method's usual cut-off, not the one that was asked for."
            )
        return FoldOutcome(
            found.verdict,
            fitting.seconds,
            testing.seconds,
            fitting.shared | testing.shared,
            notes,
            model.describe() if index == 0 else "",
            sweeps,
            found.probabilities,
            found.cut,
        )


def _checked(verdict: Verdict) -> Verdict:
    if not (np.abs(verdict.scores - 0.5) <= 0.5 + 1e-12).all():
        raise MildmError("It gave scores that are not numbers from 0 to 1.")
    if not np.isfinite(verdict.predicted).all():
        raise MildmError("It gave predictions that are not numbers.")
    return verdict


def _explained(error: Exception) -> str:
    if isinstance(error, MildmError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There was not enough memory. Try a smaller pool or a simpler method."
    logging.getLogger("mildm").info("A method failed.", exc_info=error)
    return f"{type(error).__name__}: {error}"
