"""Whether the defaults are right: pool methods on mixed units, and doubt on ordinary new bags.

Name parts on the command line to run only those, such as `units doubt`.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter

import numpy as np

import mildm_core as mildm
from benchmarks.common import BENCHMARKS, NINE_SETS, generated, in_mixed_units, print_table
from mildm_core.evaluation.folds import stratified_splits

DENSE_SETS = NINE_SETS[:5]
DRAWS = 5


def auc(dataset: mildm.Dataset) -> float:
    return mildm.evaluate(dataset, methods="aMILLDM").row().metric("auc").mean


def units() -> None:
    """Each draw multiplies every feature by its own power of ten."""
    table = {}
    for name in (*NINE_SETS, "trx"):
        data = mildm.read(BENCHMARKS / f"{name}.arff")
        mixed = [auc(in_mixed_units(data, seed)) for seed in range(DRAWS) if name in DENSE_SETS]
        table[name] = [auc(data), *mixed]
    table["Mean of the five dense sets"] = np.mean([table[n] for n in DENSE_SETS], axis=0).tolist()
    table["Mean of the nine sets"] = [np.mean([table[name][0] for name in NINE_SETS])]
    print_table(
        ["aMILLDM + ib1, 10×10 folds", "AUC", f"In mixed units, {DRAWS} draws"],
        (
            [name, f"{own:.3f}", f"{min(mixed):.3f} to {max(mixed):.3f}" if mixed else ""]
            for name, (own, *mixed) in table.items()
        ),
    )
    row = mildm.evaluate(BENCHMARKS / "elephant.arff", classifiers="nb").row()
    print(f"Balanced accuracy with nb on elephant: {row.metric('balanced_accuracy').mean:.3f}\n")


def doubt() -> None:
    """Each of ten folds is predicted as a file of its own, by a model of the other nine."""

    def rows() -> Iterator[list[object]]:
        for name in (*NINE_SETS, "trx"):
            data, doubted, stops = mildm.read(BENCHMARKS / f"{name}.arff"), 0, 0
            for train, test in stratified_splits(data.labels, 10, 1):
                model = mildm.train(data.subset(train), "MILMR")  # the check is that of any method
                try:
                    doubted += np.count_nonzero(model.predict(data.subset(test))["doubt"])
                except mildm.UnlikeTraining:
                    stops += 1
            yield [name, len(data.ids), doubted, stops]

    print_table(["Set", "Held-out bags", "In doubt", "Runs stopped, of 10"], rows())


def many_bags() -> None:
    data = generated(50_000, 2, 10, seed=0)
    settings = replace(mildm.Settings("aMILLDM"), holdout=0.1, repeats=1)
    forecast, start = mildm.estimate(data, settings), perf_counter()
    row = mildm.evaluate(data, settings).row()
    print_table(
        ["Work", "Time", "Forecast", "AUC"],
        [
            [
                "aMILLDM, one fold of 50,000 bags of 2",
                f"{perf_counter() - start:.1f} s",
                f"{forecast.seconds:.1f} s",
                f"{row.metric('auc').mean:.3f}",
            ]
        ],
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (units, doubt, many_bags)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
