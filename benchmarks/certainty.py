"""Whether probabilities, cut-offs and 90% intervals hold on new bags, and what they cost."""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.model_selection import KFold

from benchmarks.common import BENCHMARKS, NINE_SETS, best_time, print_table
from benchmarks.regression import SETS
from mildm_core import Dataset, Preprocessor, build, evaluate, read, train
from mildm_core.data.norms import Norms
from mildm_core.evaluation.folds import stratified_splits
from mildm_core.numerics import Floats

METHODS = "auto", "aMILLDM"


def calibration_error(probabilities: Floats, is_positive: np.ndarray) -> float:
    """The mean gap between promise and outcome, in ten bins of equal width."""
    bins = np.minimum(9, (10 * probabilities).astype(int))
    return float(np.abs(np.bincount(bins, probabilities - is_positive)).sum() / len(bins))


def held_out_answers(dataset: Dataset, method: str) -> np.ndarray:
    """For each test of 3 × 10 folds: is it positive, its probability, and is it called so."""
    found = []
    for seed in 1, 2, 3:
        for split in stratified_splits(dataset.labels, 10, seed):
            model = train(dataset.subset(split.train), method, sensitivity=0.95)
            answers = model.predict(dataset.subset(split.test), force=True)
            actual, called = (answers[name] == dataset.positive for name in ("actual", "predicted"))
            found.append([actual, answers["probability"], called])
    return np.hstack(found)


def classes() -> None:
    def rows() -> Iterator[list[str]]:
        for method in METHODS:
            sets = [held_out_answers(read(BENCHMARKS / f"{n}.arff"), method) for n in NINE_SETS]
            actual, probabilities, _ = np.hstack(sets)
            sensitivity = np.mean([called[truth == 1].mean() for truth, _, called in sets])
            specificity = np.mean([1 - called[truth == 0].mean() for truth, _, called in sets])
            error = calibration_error(probabilities, actual)
            yield [method, f"{error:.3f}", f"{sensitivity:.1%}", f"{specificity:.1%}"]

    header = ["Nine sets", "Calibration error", "Sensitivity, asked for 95%", "Specificity then"]
    print_table(header, rows())


def coverage(dataset: Dataset, method: str) -> float:
    covered = []
    for trained, tested in KFold(5, shuffle=True, random_state=0).split(dataset.ids):
        answers = train(dataset.subset(trained), method).predict(dataset.subset(tested), force=True)
        actual = dataset.label_values()[tested]
        covered += list((answers["low"] <= actual) & (actual <= answers["high"]))
    return float(np.mean(covered))


def numbers() -> None:
    def rows() -> Iterator[list[str]]:
        for name, make in SETS.items():
            sets = [make(seed) for seed in range(11, 14)]
            methods = METHODS[: 1 if sets[0].bags.n_instances > 50_000 else 2]
            shares = [f"{np.mean([coverage(own, m) for own in sets]):.1%}" for m in methods]
            yield [name, *shares, ""][:3]

    print_table(["Covered by the 90% interval", *METHODS], rows())


def train_plainly(data: Dataset, method: str) -> None:
    """All of training but the held-out tests and the line for telling instances."""
    bags = data.bags.detached()
    build(method).fit(Preprocessor(data.features).fit_transform(bags), data.labels)
    Norms.of(bags, data.features)


def costs() -> None:
    def rows() -> Iterator[list[str]]:
        for name in "musk1", "musk2", "elephant":
            data, ratios = read(BENCHMARKS / f"{name}.arff"), []
            for method in *METHODS, "MILR":
                plain = best_time(partial(train_plainly, data, method))
                ratios.append(best_time(partial(train, data, method)) / plain)
            # In turns, since the difference is smaller than the machine's drift.
            tested = partial(evaluate, data, methods="aMILLDM")
            turns = [
                [best_time(partial(tested, probabilities=own), 1) for own in (None, False)]
                for _ in range(7)
            ]
            ratios.append(np.divide(*np.min(turns, axis=0)))
            yield [name, *(f"{ratio:.2f}x" for ratio in ratios)]

    print_table(["Against plain training", *METHODS, "MILR", "10×10 folds of aMILLDM"], rows())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (classes, numbers, costs)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
