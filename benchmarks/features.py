"""Whether the planted features and instances are found, and what ranking costs.

python -m benchmarks.features [cells] [tiles] [own] [small] [noise] [cost]
"""

import importlib.util
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import mildm_core as mildm
from benchmarks.cohorts import OWN_COHORTS, made_up
from mildm_core import Dataset
from mildm_core.bags import Bags

METHODS = ("auto", "aMILLDM", "MILR", "MILMR")


def shared_cohort(kind: str, seed: int, features: int = 256) -> tuple[Dataset, list[int], set[str]]:
    """A cohort of tools/cohorts.py, each bag's count of planted instances, and their markers."""
    path = Path(os.environ.get("MILDM_SHARED", "../shared"), "tools", "cohorts.py")
    spec = importlib.util.spec_from_file_location("shared_cohorts", path)
    assert spec and spec.loader
    tool = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(tool)
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(60) % 2)
    if kind == "cells":
        made = tool.cells(random, labels, 3000, 0.005)
    else:
        made = tool.tiles(random, labels, 500, 0.02, features, 5.0)
    arrays, planted, markers = zip(*made, strict=True)
    bags = Bags.from_arrays(arrays)
    bags = Bags(bags.instances, bags.offsets, tool.MARKERS if kind == "cells" else None)
    return Dataset.from_arrays(bags, labels), list(map(len, planted)), set(markers[0])


def small_bags(seed: int, shift: float, width: int = 15) -> Dataset:
    """One instance of each positive bag is moved in f1 and f2."""
    random, labels = np.random.default_rng(seed), np.arange(60) % 2
    bags = [random.normal(size=(random.integers(3, 10), width)) for _ in labels]
    for bag, label in zip(bags, labels, strict=True):
        bag[0, :2] += label * shift
    return Dataset.from_arrays(bags, labels)


def _counts(model: mildm.Model, data: Dataset, planted: list[int]) -> str:
    found, wanted = model.explain(data).by_bag()["telling_count"], np.array(planted)
    has = wanted > 0
    if not has.any():
        return ""
    return (
        f"telling {found[has].mean():.1f} for {wanted[has].mean():.1f} planted, "
        f"{found[~has].mean():.1f} for none"
    )


def cells() -> None:
    for seed in range(20):
        data, planted, markers = shared_cohort("cells", seed)
        model = mildm.train(data)
        ranking = model.rank_features(data)
        found = len(markers & set(ranking["feature"][:3]))
        leading = ranking["importance"][:5].round(2)
        print(f"cells {seed}: {found} of 3 on top {leading}; {_counts(model, data, planted)}")
        print("   ", ranking.sentence)


def tiles() -> None:
    data, planted, _ = shared_cohort("tiles", 0)
    model = mildm.train(data)
    print(f"tiles: {_counts(model, data, planted)}\n   ", model.rank_features(data).sentence)


def own() -> None:
    for name, choices in OWN_COHORTS.items():
        data, planted = made_up(**choices)
        model = mildm.train(data)
        print(f"{name}: {_counts(model, data, list(map(len, planted)))}")
        print("   ", model.rank_features(data).sentence)


def _rankings(method: str, shift: float, count: int) -> list[Any]:
    datasets = (small_bags(seed, shift) for seed in range(count))
    return [mildm.train(data, method).rank_features(data) for data in datasets]


def small() -> None:
    for method in METHODS:
        rankings = _rankings(method, 3, 10)
        on_top = sum(set(ranking["feature"][:2]) == {"f1", "f2"} for ranking in rankings)
        alone = sum(set(ranking.stands_out) == {"f1", "f2"} for ranking in rankings)
        print(f"{method}: on top in {on_top} of 10, and alone stand out in {alone}")
        print("   ", rankings[0].sentence)


def noise() -> None:
    for method in METHODS:
        silent = sum(not ranking.stands_out for ranking in _rankings(method, 0, 40))
        print(f"{method}: on noise, nothing stands out in {silent} of 40")


def _seconds(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def cost() -> None:
    cases = [(small_bags(0, 3, width), method) for width in (15, 1000) for method in METHODS]
    cases += [(shared_cohort(kind, 0, 1000)[0], "auto") for kind in ("cells", "tiles")]
    for data, method in cases:
        mildm.train(small_bags(0, 3), method).rank_features(small_bags(0, 3))  # imports
        model, training = _seconds(mildm.train, data, method)
        ranking = _seconds(model.rank_features, data)[1]
        print(f"{method} on {data.bags}: ranking takes {ranking / training:.2f} of training")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (cells, tiles, own, small, noise, cost)}
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
