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
from mildm_core.evaluation.folds import Split
from mildm_core.evaluation.plan import Plan
from mildm_core.evaluation.settings import Job, Settings
from mildm_core.evaluation.sweep import Swept, by_pool_size, by_sigma
from mildm_core.mappings.limits import DEFAULT_POOL_CEILING
from mildm_core.numerics import Ints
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
        fewest_bags = min(len(split.train) for split in self.plan.splits)
        self._largest_pool = min(fewest_bags, DEFAULT_POOL_CEILING)
        self._models: dict[Job, Any] = {}
        self._entries: dict[Job, catalog.Entry] = {}
        for job in self.jobs:
            try:
                self._models[job] = self.settings.build(job)
                self._entries[job] = self.settings.method(job.method)
            except Exception as error:
                self.failures[job] = _explained(error)

    def run(self, index: int) -> list[FoldOutcome | str]:
        """Each method's outcome on a split, or why it failed there or on an earlier one."""
        split = self.plan.splits[index]
        with timed() as preparing:
            train, test = self._bags(split)
        shared = {id(self) + index: preparing.seconds} if self._preprocessing else {}
        outcomes: list[FoldOutcome | str] = []
        for number, job in enumerate(self.jobs):
            if job in self.failures:
                outcomes.append(self.failures[job])
                continue
            try:
                with step(number, len(self.jobs)):
                    outcome = self._outcome(job, train, self.plan.y[split.train], test, index == 0)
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

    def _outcome(self, job: Job, train: Bags, y: Ints, test: Bags, first: bool) -> FoldOutcome:
        unfitted, entry, sweeps = self._models[job], self._entries[job], {}
        by_size = self.settings.pool_sweep and entry.has_pool
        by_width = self.settings.sigma_sweep and entry.kind == "mapping" and entry.takes("width")
        parts = 1 + sum([by_size, by_width])
        with collecting_notes() as notes:
            with step(0, parts, length=0.9), timed() as training:
                # A MappedClassifier clones its own parts, so the far quicker copy serves for it.
                model = (copy if entry.kind == "mapping" else clone)(unfitted).fit(train, y)
            with step(0.9, parts, length=0.1), timed() as testing:
                verdict = model.classify(test)
            if not (np.abs(verdict.scores - 0.5) <= 0.5 + 1e-12).all():
                raise MildmError("It gave scores that are not numbers from 0 to 1.")
            if by_size:
                with step(1, parts):
                    sweeps["pool"] = by_pool_size(unfitted, train, y, test, self._largest_pool)
            if by_width:
                with step(parts - 1, parts):
                    sweeps["sigma"] = by_sigma(unfitted, train, y, test)
        shared, choice = training.shared | testing.shared, model.describe() if first else ""
        return FoldOutcome(
            verdict, training.seconds, testing.seconds, shared, notes, choice, sweeps
        )


def _explained(error: Exception) -> str:
    if isinstance(error, MildmError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There was not enough memory. Try a smaller pool or a simpler method."
    logging.getLogger("mildm").info("A method failed.", exc_info=error)
    return f"{type(error).__name__}: {error}"
