"""MILDM as one would first write it with scikit-learn: the yardstick for our speed."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from mildm_core.evaluation.folds import stratified_splits
from mildm_core.numerics import Floats, Ints, Matrix, stack_rows

SIGMA2 = 800_000


def similarities(bags: list[Matrix], points: Matrix) -> Floats:
    nearest = [euclidean_distances(bag, points, squared=True).min(axis=0) for bag in bags]
    return np.exp(-np.array(nearest) / SIGMA2)


def fit_transform(bags: list[Matrix], y: Ints, variant: str) -> tuple[Matrix, Floats]:
    """The pool and the mapped training bags."""
    instances = stack_rows(bags)
    owners = np.repeat(np.arange(len(bags)), [bag.shape[0] for bag in bags])
    columns = similarities(bags, instances)
    same = y[:, None] == y
    q = np.where(same, -1 / same.sum(), 1 / (~same).sum())
    scores = (columns * ((np.diag(q.sum(axis=1)) - q) @ columns)).sum(axis=0)
    sources = np.flatnonzero(y) if variant.startswith("p") else np.arange(len(bags))
    if variant.endswith("LDM"):
        rows = np.array([np.where(owners == bag, scores, -np.inf).argmax() for bag in sources])
    else:
        rows = np.argsort(-np.where(np.isin(owners, sources), scores, -np.inf))[: len(sources)]
    return instances[rows], columns[:, rows]


def cross_validate(bags: list[Matrix], y: Ints, variant: str, repeats: int) -> float:
    """The mean accuracy of 1-nearest-neighbour over 10 folds, repeated."""
    accuracies = []
    for seed in range(1, repeats + 1):
        for train, test in stratified_splits(y.tolist(), 10, seed):
            pool, mapped = fit_transform([bags[i] for i in train], y[train], variant)
            model = make_pipeline(MinMaxScaler(), KNeighborsClassifier(1)).fit(mapped, y[train])
            accuracies.append(model.score(similarities([bags[i] for i in test], pool), y[test]))
    return float(np.mean(accuracies))
