"""Time one 10-fold cross-validation of each learner in Weka and in MILDM, on the same folds.

Weka's command line also starts Java, reads the file and fits an eleventh model on all the bags.
A second run does only those things, and its time is taken off. MILDM's time likewise leaves out
imports and reading. Needs Debian's `weka` package, or --jar.
"""

import argparse
import re
import shutil
import subprocess
from pathlib import Path
from time import perf_counter

import mildm_core
from benchmarks.common import BENCHMARKS, NINE_SETS, print_table

WEKA_COMMANDS = {
    "MISVM": ["weka.classifiers.mi.MISVM"],
    "MILR": ["weka.classifiers.mi.MILR"],
    "MIEMDD": ["weka.classifiers.mi.MIEMDD"],
    "MIBoost": ["weka.classifiers.mi.MIBoost", "-W", "weka.classifiers.trees.DecisionStump"],
    "MILWA": ["weka.classifiers.mi.MIWrapper", "-W", "weka.classifiers.lazy.IB1"],
    "CitationKNN": ["weka.classifiers.mi.CitationKNN"],
    "MISMO": ["weka.classifiers.mi.MISMO"],
}


def run_weka(command: list[str], timeout: float) -> tuple[float, str | None]:
    """Wall time and output; the output is None if time ran out."""
    start = perf_counter()
    try:
        done = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return timeout, None
    return perf_counter() - start, done.stdout


def time_mildm(learner: str, path: Path, workers: int | None) -> tuple[float, float]:
    """Seconds, and the percentage of bags predicted correctly."""
    mildm_core.build(learner, "ib1")  # imports the method
    evaluate, dataset = mildm_core.evaluate, mildm_core.read(path)
    start = perf_counter()
    result = evaluate(
        dataset,
        methods=[learner],
        classifiers=["ib1"],
        repeats=1,
        workers=workers,
        probabilities=False,
    )
    seconds = perf_counter() - start
    if result.failures:
        raise SystemExit(f"{learner} failed on {path.name}: {result.failures}")
    row = next(row for row in result.rows if row.method == learner)
    return seconds, 100 * (row.predicted == row.trial.actual).mean()


def compare(name: str, learner: str, options: argparse.Namespace) -> list[str]:
    """One row of the table. Where Weka ran out of time, its time and the ratio are lower bounds."""
    path = BENCHMARKS / f"{name}.arff"
    ours, accuracy = time_mildm(learner, path, options.workers)
    # -v and -o leave out the test on the training bags, and the printing of the model.
    command = [
        "java",
        "-cp",
        str(options.jar),
        *WEKA_COMMANDS[learner],
        "-t",
        str(path),
        "-v",
        "-o",
    ]
    overhead, output = run_weka([*command, "-no-cv"], options.timeout)
    theirs = overhead  # if one fit is not done in time, ten are not either
    if output is not None:
        total, output = run_weka([*command, "-x", "10", "-s", "1"], overhead + options.timeout)
        theirs = total - overhead
    if output is None:
        weka = [f"> {theirs:.0f}", f"> {theirs / ours:.1f}x", "timed out"]
    elif found := re.search(r"Correctly Classified Instances +\S+ +([\d.]+) +%", output):
        weka = [f"{theirs:.2f}", f"{theirs / ours:.1f}x", f"{float(found[1]):.1f}"]
    else:
        weka = ["-", "-", "failed: " + output.strip().partition("\n")[0]]
    return [name, learner, f"{ours:.2f}", *weka, f"{accuracy:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sets", nargs="+", default=["musk1", "elephant", "atom"], choices=[*NINE_SETS, "trx"]
    )
    parser.add_argument("--learners", nargs="+", default=list(WEKA_COMMANDS), choices=WEKA_COMMANDS)
    parser.add_argument("--timeout", type=float, default=60, help="seconds for Weka's ten folds")
    parser.add_argument("--workers", type=int, help="MILDM's threads; by default, one a core")
    parser.add_argument("--jar", type=Path, default=Path("/usr/share/java/weka.jar"))
    options = parser.parse_args()
    if not (options.jar.is_file() and shutil.which("java")):
        parser.error(f"Java or {options.jar} is missing. Install Debian's weka package.")
    print_table(
        ["Data", "Learner", "MILDM (s)", "Weka (s)", "Ratio", "Weka (% right)", "MILDM (% right)"],
        (compare(name, learner, options) for name in options.sets for learner in options.learners),
    )


if __name__ == "__main__":
    main()
