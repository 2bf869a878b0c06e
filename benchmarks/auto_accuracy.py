"""How accurate auto is: the nine sets, imbalanced data, noise, and a feature in another unit.

Name parts on the command line to run only those, such as `nine noise`.
"""

import sys
from collections.abc import Iterator

import numpy as np

from benchmarks.common import BENCHMARKS, NINE_SETS, print_table
from mildm_core import Dataset, catalog, evaluate
from mildm_core.io import read
from mildm_core.numerics import dense

METRICS = ("f1", "auc", "accuracy", "balanced_accuracy")
TITLES = ("F", "AUC", "Accuracy", "Balanced accuracy")
IMBALANCED = ("trx.arff", "component.mat")


def measure(dataset: Dataset, repeats: int = 10, method: str = "auto") -> np.ndarray:
    row = evaluate(dataset, methods=[method], folds=10, repeats=repeats, seed=1).row()
    return np.array([row.metric(key).mean for key in METRICS])


def shown(values: np.ndarray) -> list[str]:
    return [f"{value:.3f}" for value in values]


def nine() -> None:
    def rows() -> Iterator[list[str]]:
        table = []
        for name in NINE_SETS:
            dataset = read(BENCHMARKS / f"{name}.arff")
            table.append(np.append(measure(dataset), measure(dataset, method="MInD")[:2]))
            yield [name, *shown(table[-1])]
        yield ["Mean", *shown(np.mean(table, axis=0))]

    print_table(["Set, 10×10 folds", *TITLES, "MInD's F", "MInD's AUC"], rows())


def imbalanced() -> None:
    rows = ([name, *shown(measure(read(BENCHMARKS / name)))] for name in IMBALANCED)
    print_table(["Set, 10×10 folds", *TITLES], rows)


def rivals() -> None:
    """Balanced accuracy on one repetition, since some methods are slow on these sets."""

    def rows() -> Iterator[list[str]]:
        for name in IMBALANCED:
            # With one column an instance, these two need gigabytes on many bags.
            too_wide = ("MILES", "MILFM") if name == "component.mat" else ()
            methods = [entry.name for entry in catalog.methods() if entry.name not in too_wide]
            result = evaluate(BENCHMARKS / name, methods=methods, classifiers="all", repeats=1)
            found = {row.name: row.metric("balanced_accuracy").mean for row in result.rows}
            ours, best = found.pop("auto"), max(found, key=found.__getitem__)
            yield [name, f"{ours:.3f}", f"{found[best]:.3f}", best, str(len(found))]

    print_table(["Set, 10 folds", "auto", "Best other", "Which", "Others tried"], rows())


def noise() -> None:
    """Each draw is a new data set, since repeating the folds does not average out a lucky one."""
    musk = read(BENCHMARKS / "musk1.arff")
    random = np.random.default_rng(1)
    makers = {
        "Gaussian noise": lambda: [random.normal(size=(size, 20)) for size in musk.bags.sizes],
        "musk1": lambda: list(musk.bags),
    }

    def rows() -> Iterator[list[str]]:
        for name, make in makers.items():
            draws = (
                Dataset.from_arrays(make(), random.permutation(musk.labels)) for _ in range(100)
            )
            aucs = np.array([measure(draw, 1)[1] for draw in draws])
            yield [name, *shown(np.array([aucs.mean(), aucs.std(ddof=1) / len(aucs) ** 0.5]))]

    print_table(["Shuffled labels, 100 draws", "Mean AUC", "Standard error"], rows())


def units() -> None:
    def rows() -> Iterator[list[str]]:
        for name in ("musk1", "tiger", "news_rm"):
            dataset = read(BENCHMARKS / f"{name}.arff")
            for factor in (1, 1_000_000):
                bags = [dense(bag).copy() for bag in dataset.bags]
                for bag in bags:
                    bag[:, 0] *= factor
                changed = Dataset.from_arrays(bags, dataset.labels)
                yield [name, f"{factor:,}", *shown(measure(changed, 1))]

    print_table(["Set, 10 folds", "First feature ×", *TITLES], rows())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (nine, imbalanced, rivals, noise, units)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
