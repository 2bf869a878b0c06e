"""What `evaluate` and `sweep` say to people about their settings and their results."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from mildm_core import catalog
from mildm_core.cli.console import print_table, tell, tell_notes, text_width
from mildm_core.evaluation.settings import Settings

if TYPE_CHECKING:
    from mildm_core.evaluation.results import Result
    from mildm_core.target import TargetKind


def without_effect(
    settings: Settings, has_test_file: bool, target: TargetKind = "classes"
) -> Iterator[str]:
    once = has_test_file or settings.leave_one_out
    entries = list(map(catalog.method, settings.methods))
    idle = {
        "folds": once or settings.holdout,
        "repeats": once,
        "seed": once,
        "pool_sweep": not any(entry.has_pool for entry in entries),
        "sigma_sweep": not any(entry.takes("width") for entry in entries),
    }
    for name, is_idle in idle.items():
        if is_idle and getattr(settings, name) != getattr(Settings, name):
            yield f"--{name.replace('_', '-')} has no effect with these settings."
    if target == "numbers" and settings.probabilities is not None:
        flag = "--probabilities" if settings.probabilities else "--no-probabilities"
        yield f"{flag} has no effect where the labels are numbers."
    options = settings.effective_options()
    if any({"sigma2", "width"} <= entry.arguments(options).keys() for entry in entries):
        yield "width has no effect where σ² is given, as it is by --paper."


def tell_problems(result: Result) -> None:
    for trial in result.trials:
        tell_notes((*trial.description.notes, *trial.notes), trial.name)
    for row in result.rows:
        choice = [f"In the first fold: {row.choice}"] if row.choice else []
        tell_notes((*row.notes, *choice), f"{row.trial.name}, {row.name}")
    tell(*(f"Error: {failure}" for failure in result.failures))


def print_result(result: Result) -> None:
    from mildm_core.evaluation import compare, rank_methods, summary
    from mildm_core.reporting import tables

    click.echo("\n".join(click.wrap_text(verdict, text_width()) for verdict in summary(result)))
    for trial in result.trials:
        headline, *others = tables.results_tables(result, trial)
        about = f", positive class {trial.classes[1]}" if len(trial.classes) == 2 else ""
        title = f"{trial.name}: {trial.scheme}{about}"
        for table in replace(headline, title=title), *others:
            print_table(table)
        comparison = compare(result, trial)
        if comparison.pairs:
            table = tables.significance_table(comparison)
            with_best = table.rows[: len(comparison.with_best)]
            print_table(replace(table, title="The best and the rest", rows=with_best))
    if ranking := rank_methods(result):
        print_table(tables.ranks_table(ranking))
    for kind in tables.SWEPT:
        table = tables.sweep_table(result.rows, kind, result.settings.compare_by)
        if table.rows:
            print_table(table)
    print_table(tables.times_table(result.rows))
