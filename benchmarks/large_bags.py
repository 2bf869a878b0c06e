"""How well and how quickly auto finds rare instances in large bags.

Name parts on the command line to run only those: `finding noise speed memory forecasts`.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from benchmarks.cohorts import OWN_COHORTS, Cohort, made_up
from benchmarks.common import (
    BENCHMARKS,
    HERE,
    cohort,
    generated,
    in_new_process,
    print_table,
    released,
    run_in,
)
from mildm_core import Dataset, Settings, estimate, evaluate, read, train
from mildm_core.model import fold_model

HARD_TILES = {"gap": 4, "rare": 0.01}
SHARED_COHORTS = {
    "cells": ("cells", {}),
    "cells --rare 0.002": ("cells", {"rare": 0.002}),
    "tiles --gap 4 --rare 0.01": ("tiles", HARD_TILES),
}
SEEDS = range(11, 15)


def opened(folder: Path) -> Dataset:
    return read(folder, labels=f"{folder}-labels.csv", ignore="severity")


def from_generator(kind: str, seed: int, **shape: float) -> Cohort:
    with TemporaryDirectory() as place:
        folder = cohort(kind, Path(place), seed=seed, **shape)
        dataset, truth = opened(folder), json.loads(Path(f"{folder}-truth.json").read_text())
    return Cohort(dataset, [np.array(truth["rows"][name]) - 1 for name in dataset.ids])


def found_in(made: Cohort) -> tuple[float, list[bool]]:
    """The AUC of 5 folds and, for each test bag with planted instances, whether one is its key."""
    result = evaluate(made.dataset, methods="auto", folds=5, repeats=1)
    row, hits = result.row(), []
    for fold in range(5):
        tested = [bag for bag in row.trial.bag[row.trial.fold == fold] if len(made.planted[bag])]
        if tested:
            model, bags = fold_model(made.dataset, result, row, 0, fold), made.dataset.bags[tested]
            importance = model.estimator.instance_importance(bags)
            for bag, own in zip(tested, np.split(importance, bags.offsets[1:-1]), strict=True):
                key = own[:, model.classes.index(made.dataset.labels[bag])].argmax()
                hits.append(key in made.planted[bag])
    return row.metric("auc").mean, hits


def finding() -> None:
    def row(name: str, cohorts: Iterator[Cohort]) -> list[str]:
        aucs, hits = zip(*map(found_in, cohorts), strict=True)
        hits = np.concatenate(hits)
        return [name, f"{np.mean(aucs):.3f}", f"{hits.mean():.0%}" if len(hits) else ""]

    def rows() -> Iterator[list[str]]:
        for name, (kind, shape) in SHARED_COHORTS.items():
            yield row(f"`{name}`", (from_generator(kind, seed, **shape) for seed in SEEDS))
        for name, shape in OWN_COHORTS.items():
            yield row(name, (made_up(seed, **shape) for seed in SEEDS[:2]))

    print_table(["Cohort, 5 folds", "AUC", "The key instance is planted"], rows())


def noise() -> None:
    random = np.random.default_rng(1)

    def rows() -> Iterator[list[str]]:
        for kind, draws in ("cells", 12), ("tiles", 12):
            dataset, aucs = from_generator(kind, SEEDS[0]).dataset, []
            for _ in range(draws):
                shuffled = replace(
                    dataset, labels=tuple(random.permutation(dataset.labels).tolist())
                )
                result = evaluate(shuffled, methods="auto", folds=5, repeats=1)
                aucs.append(result.row().metric("auc").mean)
            yield [
                kind,
                str(draws),
                f"{np.mean(aucs):.3f}",
                f"{np.std(aucs, ddof=1) / draws**0.5:.3f}",
            ]

    print_table(["Shuffled labels", "Draws", "Mean AUC", "Standard error"], rows())


_FIVE_FOLDS = """
import sys, time, numpy as np, mildm_core as mildm
saved = np.load(sys.argv[1])
data = mildm.Dataset.from_arrays(np.split(saved["instances"], saved["ends"]), saved["labels"])
evaluate, start = mildm.evaluate, time.perf_counter()
evaluate(data, methods="auto", folds=5, repeats=1).row()
print(time.perf_counter() - start)
"""


def speed() -> None:
    def as_command(code: Path) -> float:
        start = perf_counter()
        run_in(
            code, "-m", "mildm_core.cli", "evaluate", BENCHMARKS / "musk2.arff", "--method", "auto"
        )
        return perf_counter() - start

    def compared(name: str, now: float, then: float) -> list[str]:
        return [name, f"{now:.1f} s", f"{then:.1f} s", f"{then / now:.1f}x"]

    def rows(release: Path) -> Iterator[list[str]]:
        for kind in "tiles", "cells":
            dataset, saved = from_generator(kind, seed=21).dataset, release / "cohort.npz"
            bags = dataset.bags
            np.savez(
                saved, instances=bags.instances, ends=bags.offsets[1:-1], labels=dataset.labels
            )
            times = (float(run_in(code, "-c", _FIVE_FOLDS, saved)) for code in (HERE, release))
            yield compared(f"5 folds of `{kind}`", *times)
        yield compared("10×10 folds of Musk2, as a command", as_command(HERE), as_command(release))

    with released() as release:
        print_table(["auto", "Time", "Release 1.0.0", "Quicker by"], rows(release))


def _one_fit(folder: Path) -> tuple[float, int]:
    dataset, start = opened(folder), perf_counter()
    train(dataset, "auto")
    return perf_counter() - start, dataset.bags.instances.nbytes


def memory() -> None:
    def rows() -> Iterator[list[str]]:
        for bags, size in (200, 1250), (200, 2500), (200, 5000), (40, 20_000):
            with TemporaryDirectory() as place:
                folder = cohort("tiles", Path(place), seed=21, bags=bags, size=size, features=512)
                (seconds, held), peak = in_new_process(_one_fit, folder)
            yield [
                f"{bags} × {size:,} × 512",
                f"{held / 1e9:.1f} GB",
                f"{seconds:.1f} s",
                f"{peak / 1e9:.1f} GB",
            ]

    print_table(["Training on tiles", "Data", "Time", "Peak memory"], rows())


def _forecast_and_time(source: Path | tuple[int, int, int], settings: Settings) -> tuple:
    if isinstance(source, tuple):
        dataset = generated(*source, seed=1)
    else:
        dataset = opened(source) if source.is_dir() else read(source)
    forecast, start = estimate(dataset, settings), perf_counter()
    evaluate(dataset, settings).row()
    return forecast, perf_counter() - start


def forecasts() -> None:
    five = Settings("auto", folds=5, repeats=1)

    def row(name: str, source: Path | tuple[int, int, int], settings: Settings) -> list[str]:
        (forecast, seconds), peak = in_new_process(_forecast_and_time, source, settings)
        ratios = f"{forecast.seconds / seconds:.2f}", f"{forecast.memory / peak:.2f}"
        return [name, f"{seconds:.1f} s", f"{peak / 1e9:.2f} GB", *ratios]

    def rows() -> Iterator[list[str]]:
        shapes = [
            {"bags": bags, "size": size, "features": 512}
            for bags, size in ((200, 5000), (40, 20_000))
        ]
        for kind, shape in ("cells", {}), ("tiles", {}), *(("tiles", shape) for shape in shapes):
            with TemporaryDirectory() as place:
                name = " × ".join(f"{count:,}" for count in shape.values())
                yield row(f"`{kind}` {name}", cohort(kind, Path(place), seed=21, **shape), five)
        for name in "musk2", "elephant", "web7", "trx":
            yield row(f"{name}, 10×3", BENCHMARKS / f"{name}.arff", Settings("auto", repeats=3))
        yield row("550 × 19 × 38", (550, 19, 38), five)
        yield row("The same, aMILGDM 10×10", (550, 19, 38), Settings("aMILGDM", paper=True))

    print_table(["auto, 5 folds", "Time", "Peak", "Forecast ÷ time", "Forecast ÷ peak"], rows())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (finding, noise, speed, memory, forecasts)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
