"""Cross-validation, single fits and sweeps against a plain scikit-learn loop.

With PyPI's `mil` installed (pip install --no-deps mil), single fits are also timed against it.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec

import click
import numpy as np

import mildm_core as mildm
from benchmarks import plain
from benchmarks.common import (
    BENCHMARKS,
    best_time,
    generated,
    in_mixed_units,
    in_new_process,
    print_table,
)
from mildm_core.numerics import dense

VARIANTS = "aMILGDM", "pMILGDM", "aMILLDM", "pMILLDM"
SMALL_BAGS = "550 bags of 19 × 38"

Line = tuple[str, str, float, float, str]


@cache
def data(name: str) -> mildm.Dataset:
    if name == SMALL_BAGS:
        return generated(550, 19, 38, seed=3)
    return mildm.read(BENCHMARKS / f"{name}.arff")


def arrays(name: str) -> tuple[list, np.ndarray]:
    return list(data(name).bags), (np.array(data(name).labels) == data(name).positive).astype(int)


def evaluate(name: str, **choices: object) -> mildm.Result:
    """From bags that remember nothing of an earlier run."""
    fresh = replace(data(name), bags=data(name).bags.detached())
    return mildm.evaluate(fresh, probabilities=False, **choices)  # the peers calibrate nothing


def loop_time(name: str, variant: str, repeats: int) -> float:
    """Seconds for 10 × 10 folds. The loop shares nothing, so repetitions cost the same."""
    work = partial(plain.cross_validate, *arrays(name), variant, repeats)
    return best_time(work, runs=1) * 10 / repeats


def peak_of_musk2() -> None:
    evaluate("musk2", methods="aMILGDM", paper=True)


def musk2(repeats: int) -> Iterator[Line]:
    loop = loop_time("musk2", "aMILGDM", repeats)
    for what, choices, target in ("--paper", {"paper": True}, 100), ("defaults", {}, 10):
        ours = best_time(partial(evaluate, "musk2", methods="aMILGDM", **choices))
        yield f"10×10 aMILGDM + ib1, musk2, {what}", "plain loop", ours, loop, f"≥ {target}x"
    slowest = max(
        best_time(partial(mildm.evaluate, in_mixed_units(data("musk2"), seed), methods="aMILGDM"))
        for seed in range(3)
    )
    yield "The same in mixed units, slowest of 3 draws", "plain loop", slowest, loop, "≥ 10x"
    scaled = best_time(partial(evaluate, "musk2", methods="aMILGDM", standardise=True))
    yield "The same, standardised in each fold", "plain loop", scaled, loop, ""
    command = [sys.executable, "-m", "mildm_core.cli", "evaluate", BENCHMARKS / "musk2.arff"]
    run = partial(
        subprocess.run,
        [*command, "--method", "aMILGDM", "--paper"],
        check=True,
        capture_output=True,
    )
    yield "--paper, as a command with start-up", "plain loop", best_time(run), loop, ""
    auto = best_time(partial(evaluate, "musk2", methods="auto", repeats=1))
    yield "10 folds of auto, musk2", "10 folds of the loop", auto, loop / 10, "≥ 0.5x"


def small_bags(repeats: int) -> Iterator[Line]:
    for name in SMALL_BAGS, "atom":
        ours = best_time(partial(evaluate, name, methods="aMILGDM", paper=True))
        loop = loop_time(name, "aMILGDM", repeats)
        yield f"10×10 aMILGDM + ib1, {name}, --paper", "plain loop", ours, loop, "≥ 100x"


def variants(repeats: int) -> Iterator[Line]:
    for name in "elephant", "atom", "web7":
        loop = sum(loop_time(name, variant, repeats) for variant in VARIANTS)
        for what, paper, target in ("--paper", True, "≥ 100x"), ("defaults", False, ""):
            ours = best_time(partial(evaluate, name, methods=VARIANTS, paper=paper))
            yield f"10×10, four variants, {name}, {what}", "plain loop for each", ours, loop, target


def _with_mil(bags: list, y: np.ndarray) -> None:
    from mil.bag_representation import DiscriminativeMapping

    DiscriminativeMapping(m=len(bags)).fit_transform(bags, y)


def fits(_: int) -> Iterator[Line]:
    for name in "musk1", "elephant", "musk2", "web7":
        bags, y = arrays(name)
        peers = {"plain loop": best_time(partial(plain.fit_transform, bags, y, "aMILGDM"))}
        if find_spec("mil") and name != "web7":  # it takes dense bags only, and minutes for web7
            peers["mil"] = best_time(partial(_with_mil, list(map(dense, bags)), y))
        ours = best_time(partial(mildm.aMILGDM().fit_transform, bags, y), runs=20)
        for peer, seconds in peers.items():
            yield f"One fit and transform, {name}", peer, ours, seconds, "≥ 3x"


def sweeps(_: int) -> Iterator[Line]:
    for name in "musk1", "musk2", "elephant", "atom", "web7":
        one, swept = (
            best_time(partial(evaluate, name, methods="aMILLDM", pool_sweep=on))
            for on in (False, True)
        )
        yield f"Every pool size, aMILLDM + ib1, {name}", "one evaluation", swept, one, "≥ 0.2x"


PARTS: dict[str, Callable[[int], Iterator[Line]]] = {
    part.__name__: part for part in (musk2, small_bags, variants, fits, sweeps)
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--loop-repeats", default=10, show_default=True, help="Fewer are scaled up to 10.")
def main(parts: tuple[str, ...], loop_repeats: int) -> None:
    lines = (line for part in parts or PARTS for line in PARTS[part](loop_repeats))
    print_table(
        ["Work", "Against", "Ours", "Theirs", "Speed", "Target"],
        (
            [work, peer, f"{ours:.3g} s", f"{theirs:.3g} s", f"{theirs / ours:,.3g}x", target]
            for work, peer, ours, theirs, target in lines
        ),
    )
    print(f"Peak memory for musk2: {in_new_process(peak_of_musk2)[1] / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
