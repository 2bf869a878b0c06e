"""How often an explanation finds the planted instance, and what predicting and explaining cost."""

from functools import partial

import numpy as np

import mildm_core as mildm
from benchmarks.common import best_time, generated, print_table
from mildm_core import catalog
from mildm_core.evaluation.folds import stratified_splits
from scripts.make_examples import make_digits, make_molecules


def found_share(method: str, data: mildm.Dataset, planted: np.ndarray) -> str:
    """The share of positive test bags, over 10 folds, whose key instance is a planted one."""
    hits = []
    for train, test in stratified_splits(data.labels, 10, 1):
        positives = [bag for bag in test if data.labels[bag] == data.positive]
        explanation = mildm.train(data.subset(train), method).explain(
            data.subset(positives), force=True
        )
        hits += list(planted[data.bags[positives].instance_rows][explanation["key"] == "yes"])
    return f"{np.mean(hits):.1%}"


def costs(method: str, pool: int, instances: int) -> list[str]:
    model = mildm.train(generated(800, 10, 50), method, options={"pool_size": pool})
    new = list(generated(instances // 10, 10, 50).bags)
    predict, explain = (best_time(partial(ask, new), 20) for ask in (model.predict, model.explain))
    return [
        f"{method}, pool of {pool}",
        f"{instances:,}",
        f"{1000 * predict:.1f} ms",
        f"{1e9 * predict / instances / pool:.0f} ns",
        f"{explain / predict:.1f}x",
    ]


def main() -> None:
    samples = make_molecules(400, seed=7), make_digits()
    print_table(
        ["Method", "Synthetic molecules", "Digits"],
        ([m.name, *(found_share(m.name, *s) for s in samples)] for m in catalog.methods()),
    )
    cases = ("aMILLDM", 40), ("aMILLDM", 400), ("pMILIS", 400), ("MILES", 4000)
    print_table(
        ["Model", "Instances", "Predicting", "For each instance and member", "Explaining"],
        (costs(*case, instances) for case in cases for instances in (100, 100_000)),
    )


if __name__ == "__main__":
    main()
