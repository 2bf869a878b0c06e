import numpy as np

from mildm_core import Dataset

ODD_NAMES = ["=1+1", "<b>bold</b>", "$x_1$", r"\input{x}", "_Яд 活性 é"]
ODD_TITLE = "<script>50% & #1~^ [a]"


def made_up(classes, name="made up", seed=0):
    """Forty bags whose classes take turns, and overlap enough for some to be misclassified."""
    random, codes = np.random.default_rng(seed), np.arange(40) % len(classes)
    bags = [random.normal(size=(2 + i % 3, 5)) + np.eye(5)[code] for i, code in enumerate(codes)]
    return Dataset.from_arrays(bags, [classes[code] for code in codes], name=name)


def by_fold(row, measure):
    """`measure(actual, predicted, scores)` in each fold."""
    trial = row.trial
    folds = sorted(set(zip(trial.repeat, trial.fold, strict=True)))
    masks = [(trial.repeat == repeat) & (trial.fold == fold) for repeat, fold in folds]
    return np.array([measure(trial.actual[m], row.predicted[m], row.scores[m]) for m in masks])
