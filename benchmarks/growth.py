"""Every feature on fresh data of a usual size and of ten times as many bags.

A feature is flagged if its time grows by more than 1.5 times what its job needs: tenfold where
each instance is visited, and a hundredfold where instances or bags are compared in pairs.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mildm_core as mildm
from benchmarks.common import best_time, generated, print_table
from benchmarks.readers import FORMATS
from mildm_core import catalog
from mildm_core.reporting import REPORT_SUFFIXES

BAGS, SIZE, FEATURES = 100, 15, 50
LINEAR, PAIRS = 10, 100
_LINEAR_METHODS = "MISVM", "MILR", "MIEMDD", "MIBoost"

Feature = tuple[str, int, Callable[[], object]]


def features(scale: int, folder: Path) -> Iterator[Feature]:
    data = generated(scale * BAGS, SIZE, FEATURES)

    def evaluate(**choices: Any) -> mildm.Result:
        result = mildm.evaluate(replace(data, bags=data.bags.detached()), repeats=1, **choices)
        assert not result.failures, result.failures
        return result

    for title, (suffix, save) in {f[0]: f[2:] for f in FORMATS if "sparse" not in f[0]}.items():
        save(data, folder / f"{title}{suffix}")
        yield f"read {title}", LINEAR, partial(mildm.read, folder / f"{title}{suffix}")
    for suffix in ".arff", ".csv", ".xlsx":
        yield f"write {suffix}", LINEAR, partial(mildm.write, data, folder / f"out{suffix}")
    for entry in catalog.methods():
        need = LINEAR if entry.name in _LINEAR_METHODS else PAIRS
        # MILES and MILFM have a column for each instance, for IB1 to compare bags in pairs on.
        need *= 10 if entry.name in ("MILES", "MILFM") else 1
        yield f"10 folds of {entry.name}", need, partial(evaluate, methods=entry.name)
    for entry in catalog.classifiers():
        yield (
            f"10 folds of aMILLDM + {entry.name}",
            PAIRS,
            partial(evaluate, classifiers=entry.name),
        )
    yield "pool-size sweep", PAIRS, partial(evaluate, pool_sweep=True)
    yield "σ sweep", PAIRS, partial(evaluate, sigma_sweep=True)
    result = evaluate(methods="aMILLDM,MILMR", pool_sweep=True)
    for suffix in REPORT_SUFFIXES:
        yield f"report {suffix}", LINEAR, partial(mildm.write_report, result, folder / f"r{suffix}")
    project = folder / "p.mildmproj"
    yield "save a project", LINEAR, partial(mildm.Project(results=(result,)).save, project)
    yield "open a project", LINEAR, partial(mildm.load_project, project)
    yield "train", PAIRS, partial(mildm.train, data, "aMILLDM")
    yield "save a model", PAIRS, partial(mildm.train(data, "aMILLDM").save, folder / "m.mildm")
    yield "open a model", PAIRS, partial(mildm.load_model, folder / "m.mildm")
    model = mildm.train(generated(BAGS, SIZE, FEATURES), "aMILLDM")
    for ask in model.predict, model.explain, model.map:
        yield ask.__name__, LINEAR, partial(ask, list(data.bags))


def main() -> None:
    def line(small: Feature, large: Feature) -> list[str]:
        (name, need, work), more_work = small, large[2]
        usual, tenfold = best_time(work, 3, 2), best_time(more_work, 3, 2)
        growth, flag = tenfold / usual, "too steep" if tenfold / usual > 1.5 * need else ""
        return [name, f"{usual:.3f} s", f"{tenfold:.3f} s", f"{growth:.0f}x", f"{need}x", flag]

    with TemporaryDirectory() as one, TemporaryDirectory() as ten:
        print_table(
            ["Feature", f"{BAGS} bags", f"{10 * BAGS:,} bags", "Growth", "Needed", "Flag"],
            map(line, features(1, Path(one)), features(10, Path(ten)), strict=False),
        )


if __name__ == "__main__":
    main()
