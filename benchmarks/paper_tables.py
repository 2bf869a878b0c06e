"""The paper's tables on the 11 available sets, beside its published figures.

published.csv holds the means of Tables 2-5, 7, 8 and 14 of Wu, Pan, Zhu, Zhang and Wu, "Multi-
Instance Learning with Discriminative Bag Mapping", IEEE TKDE, 2018.
"""

import csv
from pathlib import Path

import click

import mildm_core as mildm
from benchmarks.common import BENCHMARKS, print_table
from mildm_core.reporting.tables import cell_text

SETS = (
    *("musk1", "musk2", "elephant", "tiger", "eastwest", "westeast", "atom"),
    *("news_rm", "news_tpm", "web7", "web8"),
)
VARIANTS = "pMILGDM", "aMILGDM", "pMILLDM", "aMILLDM"
SELECTION = (*VARIANTS, "MILMR", "MILWA", "MILIR", "MILES", "pMILIS", "aMILIS", "MILFM")
METHODS = (*SELECTION, "MISVM", "MILR", "MIEMDD", "MIBoost")


@click.command(help=__doc__)
@click.option("--repeats", default=10, show_default=True)
@click.option("--report", type=Path, help="Also write the full report, with significance tests.")
def main(repeats: int, report: Path | None) -> None:
    with Path(__file__).with_name("published.csv").open() as file:
        published = {(row["dataset"], row["method"]): row for row in csv.DictReader(file)}
    settings = mildm.Settings(METHODS, paper=True, repeats=repeats, compare_by="f1")
    result = mildm.evaluate([BENCHMARKS / f"{name}.arff" for name in SETS], settings)

    def figure(name: str, method: str, key: str, theirs: str | None) -> str:
        ours = f"{result.row(method, dataset=name).metric(key).mean:.3f}".lstrip("0")
        return f"{ours} ({published[name, method][theirs].lstrip('0') or '–'})" if theirs else ours

    for title, key, theirs in (
        ("F-measure: ours (published)", "f1", "f1"),
        ('Balanced accuracy: ours (the published "AUC")', "balanced_accuracy", "auc"),
        ("AUC from graded scores", "auc", None),
    ):
        print(f"### {title}\n")
        rows = ([m, *(figure(name, m, key, theirs) for name in SETS)] for m in METHODS)
        print_table(["Method", *SETS], rows)

    print("### Balanced accuracy on elephant by classifier (Table 13)\n")
    table = mildm.evaluate(
        BENCHMARKS / "elephant.arff", settings, methods=VARIANTS, classifiers="all"
    )
    names = table.settings.classifiers
    print_table(
        ["Method", *names],
        (
            [m, *(cell_text(table.row(m, c).metric("balanced_accuracy").mean) for c in names)]
            for m in VARIANTS
        ),
    )

    print("### Milliseconds a fold: training / testing / shared (Tables 11 and 12)\n")
    timed = "musk2", "elephant", "eastwest", "news_rm", "web7"

    def times(row: mildm.evaluation.MethodResult) -> str:
        seconds = row.train_seconds, row.test_seconds, row.shared_seconds
        return " / ".join(f"{1000 * each:.1f}" for each in seconds)

    rows = ([m, *(times(result.row(m, dataset=name)) for name in timed)] for m in METHODS)
    print_table(["Method", *timed], rows)
    print(mildm.summary(result)[0], f"The run took {result.seconds:.0f} s.")
    if report:
        mildm.write_report(result, report)


if __name__ == "__main__":
    main()
