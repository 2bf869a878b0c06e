"""The command that sets the runs of projects side by side."""

from pathlib import Path

import click

from mildm_core.catalog.metrics import METRICS
from mildm_core.cli import flags
from mildm_core.cli.console import check_output, print_table, tell, tell_notes, working
from mildm_core.support.errors import SettingsError


@click.command()
@click.argument("projects", metavar="PROJECT...", nargs=-1, required=True, type=flags.FILE)
@click.option(
    "--run", "numbers", type=click.IntRange(1), multiple=True, help="Only this run, from 1."
)
@click.option(
    "--compare-by",
    type=click.Choice(list(METRICS), case_sensitive=False),
    metavar="METRIC",
    help="Such as auc. By default that of the last run.",
)
@click.option("-o", "--output", type=flags.FILE, help="Also write the table here.")
def compare(
    projects: tuple[Path, ...],
    numbers: tuple[int, ...],
    compare_by: str | None,
    output: Path | None,
) -> None:
    """Set the runs of one or more projects side by side."""
    from mildm_core import io
    from mildm_core.model import load_project
    from mildm_core.reporting.report_table import flat
    from mildm_core.reporting.run_comparison import compare_runs

    if output:
        check_output(output, io.TABLE_SUFFIXES, projects)
    with working():
        runs = [run for path in projects for run in load_project(path).results]
        if (last := max(numbers, default=0)) > len(runs):
            raise SettingsError(f"There is no run {last}: the last is run {len(runs)}.")
        found = compare_runs([runs[number - 1] for number in numbers] or runs, compare_by)
    print_table(found.table)
    if found.differences.rows:
        print_table(found.differences)
    tell_notes(found.warnings)
    if output:
        io.write_table(output, *flat(found.table))
        tell(f"Wrote {output}.")


COMMANDS = (compare,)
