"""Generated bags for the tests."""

import os
from importlib.util import find_spec

import numpy as np
import pytest

from mildm_core import Dataset, catalog

JOBS = [
    (entry.name, classifier)
    for entry in catalog.methods()
    for classifier in (["ib1", "nb", "j48", "svm"] if entry.uses_classifier else [None])
]
"""Every method with every classifier that it takes."""

ENTRIES = [job for job in JOBS if job[1] in ("ib1", None) or job[0] in ("aMILLDM", "MILWA")]
"""Every method and every classifier at least once."""


def planted(count=40, classes=2, width=6, seed=0, shift=5.0):
    """Bags, labels, and the row in each bag of the instance that marks its class (not class 0)."""
    random = np.random.default_rng(seed)
    y = np.arange(count) % classes
    bags = [random.normal(size=(random.integers(2, 7), width)) for _ in y]
    keys = [int(random.integers(len(bag))) for bag in bags]
    for bag, label, key in zip(bags, y, keys, strict=True):
        if label:
            bag[key] = 0.5 * random.normal(size=width) + shift * np.eye(width)[label]
    return bags, y, keys


def planted_dataset(*arguments, name="planted", **keywords):
    return Dataset.from_arrays(*planted(*arguments, **keywords)[:2], name=name)


def graded(count=60, seed=0):
    """Bags, numbers, and the row in each bag whose first feature sets its number."""
    random = np.random.default_rng(seed)
    y = random.uniform(0, 8, count)
    bags = [random.normal(size=(random.integers(3, 6), 6)) for _ in y]
    keys = [int(random.integers(len(bag))) for bag in bags]
    for bag, value, key in zip(bags, y, keys, strict=True):
        bag[key, 0] = 1 + value
    return bags, y + random.normal(0, 0.3, count), keys


def needs(*modules):
    """Skip without an extra, except in CI, where nobody would see the skip."""
    for module in modules:
        if not (find_spec(module) or os.environ.get("CI")):
            pytest.skip(f"{module} is not installed", allow_module_level=True)
