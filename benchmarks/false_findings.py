"""How often a difference is called significant on pure noise, and whether real ones are found.

Each draw is a new data set. A cell gives the share of draws in which the two methods were said to
differ, then the share in which either was said to beat the majority class.
"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import click
import numpy as np

from benchmarks.common import BENCHMARKS, print_table
from mildm_core import Dataset, compare, evaluate

SIZES = (10, 200), (15, 150), (20, 200), (50, 50)
SCHEMES: dict[str, dict[str, Any]] = {
    "10×10": {},
    "1×10": {"repeats": 1},
    "One split": {"holdout": 0.3, "repeats": 1},
}
RIVALS: dict[str, dict[str, Any]] = {
    "ib1-svm": {"classifiers": "ib1,svm"},
    "ib1-nb": {"classifiers": "ib1,nb"},
    "default": {},
}


def findings(size: tuple[int, int], choices: dict[str, Any], seed: int) -> tuple[bool, bool]:
    instances = np.random.default_rng([seed, *size]).normal(size=(sum(size), 3, 4))
    noise = Dataset.from_arrays(instances, np.repeat([1, 0], size))
    result = evaluate(noise, workers=1, **choices)
    comparison, guess = compare(result), result.baselines[0]
    return (
        any(pair.significant for pair in comparison.pairs),
        any(pair.significant and pair.worse is guess for pair in comparison.against_baseline),
    )


def noise_rows(rivals: str, schemes: list[str], draws: int) -> Iterator[list[str]]:
    with ProcessPoolExecutor() as pool:
        for size in SIZES:
            row = [rivals, "{}/{}".format(*size)]
            for scheme in schemes:
                work = partial(findings, size, RIVALS[rivals] | SCHEMES[scheme])
                row.append("{:.1%}, {:.1%}".format(*np.mean(list(pool.map(work, range(draws))), 0)))
            yield row


def real_rows() -> Iterator[list[str]]:
    for name, choices in ("news_rm", {}), ("elephant", {"classifiers": "ib1,nb", "paper": True}):
        (pair,) = compare(evaluate(BENCHMARKS / f"{name}.arff", **choices)).pairs
        yield [name, pair.better.name, pair.worse.name, f"{pair.difference:.3f}", f"{pair.p:.2g}"]


@click.command(help=__doc__)
@click.argument("rivals", nargs=-1, type=click.Choice(list(RIVALS)))
@click.option("--draws", default=200, show_default=True)
@click.option("--scheme", "schemes", multiple=True, type=click.Choice(list(SCHEMES)))
def main(rivals: tuple[str, ...], draws: int, schemes: tuple[str, ...]) -> None:
    chosen = list(schemes or SCHEMES)
    rows = (row for each in rivals or RIVALS for row in noise_rows(each, chosen, draws))
    print_table(["Methods", "Bags", *chosen], rows)
    print_table(["Data", "Ahead", "Behind", "Difference", "p"], real_rows())


if __name__ == "__main__":
    main()
