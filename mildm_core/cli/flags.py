"""Flags that several commands take."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from mildm_core import catalog

FILE = click.Path(path_type=Path)

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def output(kinds: str) -> Decorator:
    return click.option(
        "-o", "--output", type=FILE, required=True, help=f"Where to write: {kinds}."
    )


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")

_READING = together(
    click.option("--bag-column", metavar="COLUMN", help="The column that names each row's bag."),
    click.option("--label-column", metavar="COLUMN", help="The column of class labels."),
    click.option("--group-column", metavar="COLUMN", help="Keep its groups together in folds."),
    click.option("--ignore", metavar="COLUMNS", multiple=True, help="Columns to leave out."),
    click.option("--keep", metavar="COLUMNS", multiple=True, help="Features that look like ids."),
    click.option("--positive", metavar="CLASS", help="The positive class."),
    click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1250."),
    click.option("--decimal", type=click.Choice([".", ","]), help="A table's decimal mark."),
    click.option("--sheet", metavar="NAME", help="The workbook sheet or MATLAB variable."),
)


def reading(command: Command) -> Command:
    """The flags of every command that reads data, passed on as one `read_options`."""

    @wraps(command)
    def gathered(**flags: Any) -> Any:
        from mildm_core.dataset import ReadOptions

        choices = {field.name: flags.pop(field.name) for field in fields(ReadOptions)}
        return command(read_options=ReadOptions(**choices), **flags)

    return _READING(gathered)


def _by_name(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"write NAME=VALUE, such as pool_size=20, not {wrong[0]}.")
    return {name.strip().replace("-", "_"): v for name, v in (p.split("=", 1) for p in pairs)}


def _names(flag: str, name: str, default: str, help: str) -> Decorator:
    return click.option(
        flag, name, metavar="NAMES", multiple=True, default=[default], show_default=True, help=help
    )


learning = together(
    _names("--method", "methods", catalog.DEFAULT_METHOD, "Names joined by commas, or all."),
    _names("--classifier", "classifiers", catalog.DEFAULT_CLASSIFIER, "For methods that need one."),
    click.option(
        "--option", "options", metavar="NAME=VALUE", multiple=True, callback=_by_name,
        help="Set an option, or one method's with METHOD.NAME=VALUE. `mildm methods` lists them.",
    ),
    click.option("--paper", is_flag=True, help="The paper's settings: unscaled, σ² = 800,000."),
    click.option("--standardise", is_flag=True, help="Scale features that have different units."),
)  # fmt: skip


class ListsTheCatalog(click.Command):
    """A command whose help ends with the names of the methods and classifiers."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, entries in (
            ("Methods", catalog.methods()),
            ("Classifiers", catalog.classifiers()),
        ):
            with formatter.section(title):
                formatter.write_dl([(entry.name, entry.summary) for entry in entries])
