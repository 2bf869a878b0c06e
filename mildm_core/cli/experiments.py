"""The commands that test methods: `evaluate` and `sweep`."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mildm_core import catalog
from mildm_core.catalog.metrics import METRICS, USUAL_METRIC, metrics_for
from mildm_core.cli import flags
from mildm_core.cli.console import (
    check_not_read,
    check_output,
    print_json,
    tell,
    tell_notes,
    working,
    write_each,
)
from mildm_core.cli.findings import print_result, tell_problems, without_effect
from mildm_core.evaluation.settings import Settings
from mildm_core.support.errors import Cancelled, MildmError, SettingsError

if TYPE_CHECKING:
    from mildm_core.data.source import ReadOptions

_SOME_FAILED = 1

_experiment_flags = flags.together(
    flags.DATA,
    flags.learning,
    click.option("--folds", default=Settings.folds, show_default=True, help="Folds."),
    click.option("--repeats", type=int, help="Repetitions: 10, or fewer for large data."),
    click.option("--holdout", type=float, help="Test on this share, such as 0.3, not in folds."),
    click.option("--leave-one-out", is_flag=True, help="Test on each bag or group in turn."),
    click.option("--test", type=flags.FILE, help="Train on all the data and test on this."),
    click.option("--test-labels", metavar="SHEET", help="The labels of --test, if they lie apart."),
    click.option("--test-files", metavar="PATTERN", multiple=True, help="As --files, for --test."),
    click.option("--test-leave-out", metavar="BAG", multiple=True, help="As --leave-out."),
    click.option("--seed", default=Settings.seed, show_default=True, help="As in Weka."),
    click.option("--pool-sweep", is_flag=True, help="Also try a range of pool sizes."),
    click.option("--sigma-sweep", is_flag=True, help="Also try a range of σ²."),
    click.option(
        "--compare-by",
        type=click.Choice(list(METRICS), case_sensitive=False),
        metavar="METRIC",
        default=Settings.compare_by,
        help=f"For classes: {', '.join(metrics_for('classes'))}. For numbers: "
        f"{', '.join(metrics_for('numbers'))}. By default {' or '.join(USUAL_METRIC.values())}.",
    ),
    click.option(
        "--probabilities/--no-probabilities",
        default=None,
        help="Measure the Brier score in every fold, or in none. By default, where it is cheap.",
    ),
    click.option("--plain-t-test", is_flag=True, help="The paper's test, which is overconfident."),
    flags.as_json,
    click.option("--predictions", type=flags.FILE, help="Write each bag's predictions here."),
    click.option(
        "--report",
        "reports",
        type=flags.FILE,
        multiple=True,
        help="Write a report: .html, .pdf, .xlsx, .csv or .tex.",
    ),
    click.option(
        "--figures",
        type=click.Path(file_okay=False, path_type=Path),
        help="Write each figure into this folder, as PDF and as numbers.",
    ),
    click.option("--project", type=flags.FILE, help="Write a .mildmproj file for the window."),
    click.option("--workers", type=click.IntRange(1), help="The most cores to use."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
    flags.reading,
)


@click.command(cls=flags.ListsTheCatalog)
@_experiment_flags
def evaluate(**choices: Any) -> int:
    """Cross-validate methods on one or more data sets, and compare them."""
    return _experiment(**choices)


@click.command(cls=flags.ListsTheCatalog)
@_experiment_flags
def sweep(**choices: Any) -> int:
    """Evaluate at a range of pool sizes or, with --sigma-sweep, of σ²."""
    if not choices["sigma_sweep"]:
        choices["pool_sweep"] = True
    names = Settings(choices["methods"], pool_sweep=True).methods
    entries = [catalog.method(name) for name in names]
    sweeps_pool = any(entry.has_pool for entry in entries)
    sweeps_sigma = choices["sigma_sweep"] and any(entry.takes("width") for entry in entries)
    if not (sweeps_pool or sweeps_sigma):
        raise SettingsError("No chosen method has a pool to sweep. Use `mildm evaluate`.")
    return _experiment(**choices)


def _experiment(
    paths: tuple[Path, ...],
    read_options: ReadOptions,
    test: Path | None,
    as_json: bool,
    predictions: Path | None,
    reports: tuple[Path, ...],
    project: Path | None,
    figures: Path | None,
    workers: int | None,
    scheduler: str | None,
    **choices: Any,
) -> int:
    from mildm_core import evaluation, io, model, reporting
    from mildm_core.cli.plain import as_plain, prediction_table
    from mildm_core.evaluation.command import TEST_CHOICES
    from mildm_core.evaluation.defaults import target_kind_of
    from mildm_core.evaluation.plan import read_test_file

    tell_notes(catalog.plugin_problems())
    if scheduler:
        logging.disable()  # Dask logs a lost scheduler with tracebacks; the result says it plainly
    of_test = {name: own for name in TEST_CHOICES if (own := choices.pop(f"test_{name}"))}
    settings, inputs = Settings(**choices), [*paths, test]
    _check_outputs(inputs, predictions=predictions, project=project, reports=reports)
    with working():
        datasets = [io.read(path, options) for path, options in io.gather(paths, read_options)]
        tested = read_test_file(test, datasets[0], **of_test) if test else None
    check_not_read([predictions, *reports], [*datasets, tested])
    tell_notes(without_effect(settings, bool(test), target_kind_of(datasets)))
    asked, settings = settings, evaluation.settings_for(settings, datasets)
    if choices["methods"] is None and settings.methods != asked.methods:
        tell_notes(
            [f"The data is large, so only {settings.methods[0]} is tested. --method names others."]
        )
    forecast = evaluation.estimate(datasets, settings, tested)
    if forecast.can_run:
        tell(str(forecast))
    with working():
        result = evaluation.evaluate(
            datasets, settings, test=tested, workers=workers, scheduler=scheduler
        )
    if not result.rows:
        if not result.finished:
            raise Cancelled
        raise MildmError(" ".join(map(str, result.failures)))
    tell_problems(result)
    unprinted = None
    try:
        if as_json:
            print_json(as_plain(result))
        else:
            print_result(result)
    except OSError as error:  # the files may still be written
        unprinted = error
    writers: dict[Path, Callable[[Path], object]] = {}
    if predictions:
        header, rows = prediction_table(result)
        writers[predictions] = partial(io.write_table, header=header, rows=rows)
    if project:
        sources = tuple(dataset.source for dataset in datasets if dataset.source)
        test_source = tested.source if tested else None
        writers[project] = model.Project(
            sources=sources, settings=settings, results=(result,), test=test_source
        ).save
    writers |= {
        report: partial(reporting.write_report, result, datasets=datasets) for report in reports
    }
    if figures:
        writers[figures] = partial(reporting.figures.save_figures, result)
    write_each(writers)
    if unprinted:
        raise unprinted
    if not result.finished:
        raise Cancelled
    return _SOME_FAILED if result.failures else 0


def _check_outputs(
    inputs: list[Path | None],
    *,
    predictions: Path | None,
    project: Path | None,
    reports: tuple[Path, ...],
) -> None:
    from mildm_core import io, reporting
    from mildm_core.storage.archive import PROJECT_SUFFIX

    if predictions and predictions.resolve() in (report.resolve() for report in reports):
        raise SettingsError(
            f"The predictions and a report cannot both be written to {predictions}."
        )
    if predictions:
        check_output(predictions, io.TABLE_SUFFIXES, inputs)
    if project:
        check_output(project, [PROJECT_SUFFIX], inputs)
    for report in reports:
        check_output(report, reporting.REPORT_SUFFIXES, inputs)


COMMANDS = (evaluate, sweep)
