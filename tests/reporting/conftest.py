from dataclasses import replace

import numpy as np
import pytest

import mildm_core as mildm
from mildm_core.evaluation.results import Failure
from tests.reporting.samples import ODD_NAMES, ODD_TITLE, made_up


@pytest.fixture(scope="session")
def usual(tmp_path_factory):
    """Two methods on a file, with both sweeps."""
    path = tmp_path_factory.mktemp("data") / "two classes.arff"
    mildm.write(made_up(["no", "yes"]), path)
    choices = {"folds": 4, "repeats": 2, "seed": 7, "pool_sweep": True, "sigma_sweep": True}
    return mildm.evaluate(path, methods="aMILLDM,pMILGDM", **choices)


@pytest.fixture(scope="session")
def odd():
    """Five classes and a data set whose names are markup in one format or another."""
    data = made_up(ODD_NAMES, ODD_TITLE)
    return mildm.evaluate(data, methods="aMILLDM,MILMR", folds=2, repeats=1)


@pytest.fixture(scope="session")
def several():
    sets = [made_up(["no", "yes"], f"set{seed}", seed) for seed in range(3)]
    return mildm.evaluate(sets, methods="aMILLDM,MILMR,pMILGDM", folds=3, repeats=1)


@pytest.fixture(scope="session")
def one_class_tested():
    test = made_up(["no", "yes"], seed=5).subset(np.arange(1, 40, 2))
    return mildm.evaluate(made_up(["no", "yes"]), test=test, pool_sweep=True)


@pytest.fixture(scope="session")
def left_out():
    return mildm.evaluate(made_up(["no", "yes"]), methods="MILMR", leave_one_out=True)


@pytest.fixture(scope="session")
def fifty(usual):
    rows = [replace(usual.rows[i % 2], method=f"aMILLDM{i:02}") for i in range(50)]
    return replace(usual, rows=tuple(replace(row, sigma_sweep=None) for row in rows))


@pytest.fixture(scope="session")
def failed(usual):
    failure = Failure("two classes", "aMILLDM", "ib1", "It ran out of memory.")
    return replace(usual, rows=(), failures=(failure,), finished=False)


@pytest.fixture(scope="session")
def empty():
    return mildm.Result(mildm.Settings())
