"""How well auto learns numbers, beside ridge regression and a random forest on bag summaries."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.common import cohort, print_table
from mildm_core import AutoRegressor, Dataset, MappedRegressor, read
from mildm_core.numerics import Floats


def digit_bags(label: Callable[[Floats], float], count: int, sizes: range, seed: int) -> Dataset:
    """No image is in two bags."""
    images, digits = load_digits(return_X_y=True)
    random = np.random.default_rng(seed)
    members = np.split(random.permutation(len(digits)), random.choice(sizes, count).cumsum())[:-1]
    labels = [label(digits[own]) for own in members]
    return Dataset.from_arrays([images[own] for own in members], labels, task="regression")


def severity(kind: str, seed: int) -> Dataset:
    with TemporaryDirectory() as place:
        folder = cohort(kind, Path(place), seed=seed)
        sheet = f"{folder}-labels.csv"
        return read(folder, labels=sheet, label_column="severity", ignore="diagnosis")


def noise(seed: int) -> Dataset:
    random = np.random.default_rng(seed)
    return Dataset.from_arrays(random.normal(size=(100, 8, 20)), random.normal(size=100))


SETS: dict[str, Callable[[int], Dataset]] = {
    "`severity` of `cells`": lambda seed: severity("cells", seed),
    "`severity` of `tiles`": lambda seed: severity("tiles", seed),
    "The sum of 2 to 8 digits": lambda seed: digit_bags(np.sum, 300, range(2, 9), seed),
    "The sum of 5 digits": lambda seed: digit_bags(np.sum, 300, range(5, 6), seed),
    "The largest of 2 to 8 digits": lambda seed: digit_bags(np.max, 300, range(2, 9), seed),
    "Noise": noise,
}


def r2_of_each(dataset: Dataset) -> list[float]:
    y, folds = dataset.label_values(), KFold(5, shuffle=True, random_state=0)
    rows = np.array([np.r_[bag.min(0), bag.max(0), bag.mean(0)] for bag in dataset.bags])
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 5, 15)))
    runs = [(ridge, rows), (RandomForestRegressor(random_state=0), rows)]
    runs.insert(0, (AutoRegressor(), dataset.bags))
    found = [r2_score(y, cross_val_predict(model, given, y, cv=folds)) for model, given in runs]
    if dataset.bags.n_instances > 50_000:
        return [*found, np.nan]
    return [*found, r2_score(y, cross_val_predict(MappedRegressor(), dataset.bags, y, cv=folds))]


def rows() -> Iterator[list[str]]:
    for name, make in SETS.items():
        means = np.mean([r2_of_each(make(seed)) for seed in range(11, 14)], axis=0)
        yield [name, *("" if np.isnan(mean) else f"{mean:.3f}" for mean in means)]


if __name__ == "__main__":
    print_table(["R², 5 folds, 3 draws", "auto", "Ridge", "Forest", "aMILLDM + ridge"], rows())
