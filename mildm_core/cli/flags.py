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

DATA = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE)
"""A file, a folder, or several files."""

_READING = together(
    click.option("--labels", metavar="SHEET", help='A table with a row for each bag; "" for none.'),
    click.option(
        "--labels-sheet", metavar="NAME", help="The workbook sheet that holds the labels."
    ),
    click.option("--join", metavar="COLUMN", help="The column of the labels that names the bags."),
    click.option(
        "--files", metavar="PATTERN", multiple=True, help="A folder's bags, such as *.fcs."
    ),
    click.option("--leave-out", metavar="BAG", multiple=True, help="A bag or file to do without."),
    click.option("--rename-class", metavar="OLD=NEW", multiple=True, help="Equal names merge."),
    click.option(
        "--cut-at", type=float, help="Two classes from a number: below this, and the rest."
    ),
    click.option(
        "--bag-column", metavar="COLUMN", help='Names each row\'s bag; "" if a file is one bag.'
    ),
    click.option("--label-column", metavar="COLUMN", help="The column of the labels."),
    click.option("--group-column", metavar="COLUMN", help='Keep its groups together; "" for none.'),
    click.option(
        "--group-ids",
        metavar="PART",
        type=str.lower,
        help="Group the bags by their ids' stem (all but the last part), or by parts: 2, 1-2.",
    ),
    click.option("--own-groups", is_flag=True, help="A bag whose group is empty is its own group."),
    click.option(
        "--bag-ids",
        metavar="WAY",
        type=str.lower,
        help="A bag is a whole id, one of its runs of rows, its stem, or its parts: 2, 1-2.",
    ),
    click.option(
        "--bag-within", metavar="COLUMN", help="The ids start again for each value of it."
    ),
    click.option("--ignore", metavar="COLUMNS", multiple=True, help="Columns to leave out."),
    click.option("--keep", metavar="COLUMNS", multiple=True, help="Columns to use as features."),
    click.option("--keep-positions", is_flag=True, help="Use a table's coordinates as features."),
    click.option("--compensated", is_flag=True, help="Do not apply FCS files' spillover matrix."),
    click.option("--missing", metavar="VALUE", multiple=True, help="Also counts as missing."),
    click.option("--zero", metavar="VALUE", multiple=True, help="Counts as 0, such as <LOD."),
    click.option("--keep-value", metavar="VALUE", multiple=True, help="Is real, and no stand-in."),
    click.option("--task", metavar="TASK", help="classification or regression."),
    click.option("--match", metavar="COLUMN=FEATURE", multiple=True, help="A renamed feature."),
    click.option("--no-questions", is_flag=True, help="Take doubtful columns as they stand."),
    click.option("--positive", metavar="CLASS", help="The positive class."),
    click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1250."),
    click.option("--decimal", type=click.Choice([".", ","]), help="A table's decimal mark."),
    click.option("--sheet", metavar="NAME", help="The workbook sheet, variable or array."),
    click.option(
        "--instances",
        metavar="KIND",
        type=str.lower,
        help="Of molecules: atoms or conformers. With rows, a column of SMILES is only a name.",
    ),
    click.option("--scaffolds", is_flag=True, help="Keep molecules of one scaffold together."),
    click.option("--encoder", metavar="NAME", help="For pictures: a hub model, or its folder."),
    click.option("--encoder-hash", metavar="SHA256", help="The weights that it must have."),
    click.option("--bag-word", metavar="WORD", help="What reports call a bag, such as patient."),
    click.option("--instance-word", metavar="WORD", help="The same for an instance, such as cell."),
)


def reading(command: Command) -> Command:
    """The flags of every command that reads data, passed on as one `read_options`."""

    @wraps(command)
    def gathered(**flags: Any) -> Any:
        from mildm_core.data.source import ReadOptions

        choices = {field.name: flags.pop(field.name) for field in fields(ReadOptions)}
        return command(read_options=ReadOptions(**choices), **flags)

    return _READING(gathered)


def _by_name(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"write NAME=VALUE, such as pool_size=20, not {wrong[0]}.")
    options = {}
    for pair in pairs:
        name, value = pair.split("=", 1)
        options[name.strip().replace("-", "_")] = value
    return options


def _names(flag: str, name: str, help: str) -> Decorator:
    def none_if_absent(_: click.Context, __: click.Parameter, names: tuple[str, ...]) -> Any:
        return names or None

    return click.option(
        flag, name, metavar="NAMES", multiple=True, callback=none_if_absent, help=help
    )


_cut_off = together(
    *(
        click.option(
            f"--{name}",
            type=float,
            metavar="SHARE",
            help=f"Set the cut-off so that this share of {bags} bags is right, such as 0.95.",
        )
        for name, bags in (("sensitivity", "positive"), ("specificity", "negative"))
    )
)

learning = together(
    _names(
        "--method",
        "methods",
        "Names joined by commas, or all. By default evaluate tests auto beside aMILLDM, and train "
        "uses auto. A classifier, an option, --paper or a sweep makes it aMILLDM alone.",
    ),
    _names(
        "--classifier",
        "classifiers",
        "For methods that need one. By default ib1, or for numbers ridge.",
    ),
    click.option(
        "--option",
        "options",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_by_name,
        help="Set an option, or one method's with METHOD.NAME=VALUE. `mildm methods` lists them.",
    ),
    click.option("--paper", is_flag=True, help="The paper's settings: unscaled, σ² = 800,000."),
    click.option("--standardise", is_flag=True, help="Divide each feature by its deviation."),
    _cut_off,
)


class ListsTheCatalog(click.Command):
    """A command whose help ends with the names of the methods and classifiers."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, entries in (
            ("Methods", catalog.methods()),
            ("Classifiers", catalog.classifiers(None)),
        ):
            with formatter.section(title):
                formatter.write_dl([(entry.name, entry.summary) for entry in entries])
