"""Commands that train a model and use it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from mildm_core import catalog
from mildm_core.catalog.metrics import METRICS
from mildm_core.cli import flags
from mildm_core.cli.console import (
    check_not_read,
    check_output,
    print_table,
    tell,
    tell_notes,
    working,
    write_each,
)
from mildm_core.support.errors import Cancelled, SettingsError, UnlikeTraining
from mildm_core.support.wording import counted

if TYPE_CHECKING:
    from mildm_core.data.dataset import Dataset
    from mildm_core.data.source import ReadOptions
    from mildm_core.model import Listing, Model

_model = click.argument("model_file", metavar="MODEL", type=flags.FILE)
_TABLES = ".csv, .tsv, .xlsx or .arff"
_table = flags.output(_TABLES)
_table_or_screen = click.option(
    "-o", "--output", type=flags.FILE, help=f"Where to write: {_TABLES}. By default it is printed."
)
_force = click.option(
    "--force", is_flag=True, help="Answer even for bags unlike the training bags."
)
_reports = click.option(
    "--report",
    "reports",
    type=flags.FILE,
    multiple=True,
    help="Write a report: .html, .pdf or .tex.",
)
_applying = flags.together(_model, flags.DATA, _table, _force, flags.reading)
_showing = flags.together(_model, flags.DATA, _table_or_screen, _force, flags.reading)
_MOST_PRINTED_FEATURES = 30


@click.command(cls=flags.ListsTheCatalog)
@flags.DATA
@flags.output("a .mildm file")
@flags.learning
@click.option("--estimate", is_flag=True, help="Cross-validate first, and keep the figures.")
@_reports
@flags.reading
def train(
    paths: tuple[Path, ...],
    output: Path,
    estimate: bool,
    reports: tuple[Path, ...],
    read_options: ReadOptions,
    **choices: Any,
) -> None:
    """Train one method on all the labelled bags, and save the model."""
    from mildm_core import evaluation, io, reporting
    from mildm_core.data.description import describe
    from mildm_core.model import training
    from mildm_core.model.trained import PRIVACY_NOTICE
    from mildm_core.storage.archive import MODEL_SUFFIX

    tell_notes(catalog.plugin_problems())
    settings = training.one_method(**choices)
    check_output(output, [MODEL_SUFFIX], paths)
    _check_reports(reports, paths)
    with working():
        dataset = io.read(paths, read_options)
        if estimate:
            result = evaluation.evaluate(dataset, settings)
            if not result.finished:
                raise Cancelled
            model = training.train_row(dataset, result, result.row())
        else:
            model = training.train_with(dataset, settings)
        model.save(output)
    click.echo(model.describe())
    tell_notes(
        [*describe(dataset, settings.depends_on_units()).notes, *model.notes, PRIVACY_NOTICE]
    )
    tell(f"Wrote {output}.")
    write = partial(reporting.write_model_report, model, dataset=dataset)
    write_each(dict.fromkeys(reports, write))


def _check_reports(reports: Sequence[Path], inputs: Sequence[Path]) -> None:
    from mildm_core import reporting

    for report in reports:
        check_output(report, reporting.MODEL_REPORT_SUFFIXES, [*inputs])


class _Applied(NamedTuple):
    model: Model
    dataset: Dataset
    answer: Any


def _apply(
    ask: Callable[[Model], Callable[..., Listing]],
    model_file: Path,
    paths: tuple[Path, ...],
    output: Path | None,
    force: bool,
    read_options: ReadOptions,
) -> _Applied:
    from mildm_core.io import TABLE_SUFFIXES
    from mildm_core.model import load_model

    if output:
        check_output(output, TABLE_SUFFIXES, [model_file, *paths])
    with working():
        model = load_model(model_file)
        positive = read_options.positive
        if positive is not None and not model.classes:
            raise SettingsError("This model predicts numbers. Leave out --positive.")
        if positive is not None and positive.casefold() != model.classes[-1].casefold():
            raise SettingsError("A model's positive class is set in training. Train it again.")
        answer_for = ask(model)
        try:
            dataset = model.read(paths, read_options, positive=None)
            check_not_read([output], [dataset])
            answer = answer_for(dataset, force=force)
        except UnlikeTraining as error:
            raise UnlikeTraining(f"{error} Correct the file, or go on with --force.") from None
        if output:
            answer.save(output)
    tell(model.describe())
    tell_notes(answer.notes)
    if output:
        tell(f"Wrote {len(answer):,} rows to {output}.")
    return _Applied(model, dataset, answer)


def _print(title: str, listing: Listing, most: int | None = None) -> None:
    from mildm_core.reporting.tables import ReportTable

    rows = listing.rows()[:most]
    rest = (
        f"The first {most} of {len(listing):,}. For all, give -o."
        if len(rows) < len(listing)
        else ""
    )
    print_table(ReportTable(title, listing.header, rows, rest))


@click.command()
@_showing
@_reports
def predict(reports: tuple[Path, ...], **arguments: Any) -> None:
    """Label the bags of a file or folder. If they have labels, also say how good that is."""
    from mildm_core import reporting
    from mildm_core.reporting.tables import cell_text

    _check_reports(reports, [arguments["model_file"], *arguments["paths"]])
    model, dataset, predictions = _apply(lambda model: model.predict, **arguments)
    if not arguments["output"]:
        _print("Predictions", predictions)
        click.echo(nl=bool(predictions.metrics))
    for key, value in predictions.metrics.items():
        click.echo(f"{METRICS[key].name:18} {cell_text(value)}")
    write = partial(reporting.write_predictions_report, model, dataset, predictions)
    write_each(dict.fromkeys(reports, write))


@click.command()
@_applying
@click.option(
    "--drawings",
    type=flags.FILE,
    metavar="FOLDER",
    help="Draw each molecule, picture or heat map there, with its telling instances coloured.",
)
def explain(drawings: Path | None, **arguments: Any) -> None:
    """List the instances with their values, and say which are telling."""
    explanation = _apply(lambda model: model.explain, **arguments).answer
    if drawings:
        from mildm_core.reporting.figures import save_drawings

        with working():
            written = save_drawings(explanation, drawings)
        tell(f"Wrote {counted(len(written), 'drawing')} in {drawings}.")


@click.command()
@_showing
def features(**arguments: Any) -> None:
    """Rank the features by their part in the model's answers for these bags."""
    ranking = _apply(lambda model: model.rank_features, **arguments).answer
    click.echo(ranking.sentence)
    if not arguments["output"]:
        _print("Features", ranking, _MOST_PRINTED_FEATURES)


@click.command("map")
@_applying
def map_(**arguments: Any) -> None:
    """Write each bag as one row of numbers, for another tool."""
    _apply(lambda model: model.map, **arguments)


@click.command()
@_model
@_table
def pool(model_file: Path, output: Path) -> None:
    """Write the members of a model's pool, with their scores and source bags."""
    from mildm_core.io import TABLE_SUFFIXES
    from mildm_core.model import load_model

    check_output(output, TABLE_SUFFIXES, [model_file])
    load_model(model_file).pool().save(output)
    tell(f"Wrote {output}.")


COMMANDS = (train, predict, explain, features, map_, pool)
