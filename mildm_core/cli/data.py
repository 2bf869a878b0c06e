"""Commands that look at and copy data, and that list the methods."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mildm_core import catalog
from mildm_core.cli import flags
from mildm_core.cli.console import (
    check_not_read,
    check_output,
    print_json,
    tell,
    tell_notes,
    working,
)
from mildm_core.support.errors import DataError

if TYPE_CHECKING:
    from mildm_core.data.source import ReadOptions


@click.command()
@flags.DATA
@flags.as_json
@flags.reading
def info(paths: tuple[Path, ...], as_json: bool, read_options: ReadOptions) -> None:
    """Describe a data file, or a folder with a file for each bag."""
    from mildm_core.data.description import describe
    from mildm_core.io import read
    from mildm_core.support.wording import counted
    from mildm_core.support.words import Words

    with working():
        dataset = read(paths, read_options)
        about = describe(dataset)
    if as_json:
        print_json(asdict(about))
        return
    sizes = f"{about.smallest_bag:,} to {about.largest_bag:,} a bag, median {about.median_bag:,g}"
    classes = ", ".join(f"{name} ({count:,})" for name, count in about.classes.items())
    click.echo(f"Bags       {about.bags:,}\nInstances  {about.instances:,} ({sizes})")
    click.echo(f"Features   {about.features:,}")
    click.echo(f"Labels     {about.span}" if about.span else f"Classes    {classes or 'none'}")
    if about.positive is not None:
        click.echo(f"Positive   {about.positive}")
    if about.groups:
        click.echo(f"Groups     {counted(about.groups, dataset.group_word)}")
    if about.words != Words():
        click.echo(f"Words      {about.words.say('a bag')} holds {about.words.instances}")
    tell_notes(about.notes)


@click.command()
@click.argument("paths", metavar="IN...", nargs=-1, required=True, type=flags.FILE)
@click.argument("target", metavar="OUT", type=flags.FILE)
@flags.reading
def convert(paths: tuple[Path, ...], target: Path, read_options: ReadOptions) -> None:
    """Write a data file or a folder as relational ARFF, CSV or xlsx."""
    from mildm_core.io import WRITE_SUFFIXES, read, write

    check_output(target, WRITE_SUFFIXES, paths)
    with working():
        dataset = read(paths, read_options)
    check_not_read([target], [dataset])
    tell_notes(dataset.notes)
    with working():
        write(dataset, target)
    tell(f"Wrote {target}.")


@click.command()
@click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path), default="."
)
def examples(folder: Path) -> None:
    """Copy the example data to a folder, by default this one."""
    import mildm_resources

    from mildm_core.support.atomic import writing

    copies = {
        folder / path.relative_to(example.path.parent): path.read_bytes()
        for example in mildm_resources.examples()
        for path in example.files
    }
    for target, content in copies.items():
        for parent in filter(Path.is_file, target.parents):
            raise DataError(f"A different {parent} already exists. Choose another folder.")
        if target.exists() and not (target.is_file() and target.read_bytes() == content):
            raise DataError(f"A different {target} already exists. Choose another folder.")
    for target, content in copies.items():
        with suppress(OSError):  # writing says why
            for parent in reversed(target.relative_to(folder).parents):
                (folder / parent).mkdir(exist_ok=True)
        with writing(target) as file:
            file.write(content)
    for example in mildm_resources.examples():
        click.echo(f"{folder / example.path.name}: {example.title}")


@click.command()
def methods() -> None:
    """List the methods and classifiers, with what they learn and their options."""
    for title, entries in (
        ("Methods", catalog.methods()),
        ("Classifiers", catalog.classifiers(None)),
    ):
        click.secho(title, bold=True)
        for entry in entries:
            click.echo(f"  {entry.name:9} {entry.summary}")
            click.echo(f"{'':12}Learns: {' and '.join(entry.suits)}")
            if entry.options:
                click.echo(f"{'':12}Options: {', '.join(option.name for option in entry.options)}")
        click.echo()
    click.secho("Options, for --option NAME=VALUE", bold=True)
    every_entry = (*catalog.methods(), *catalog.classifiers(None))
    offered = [option for entry in every_entry for option in entry.options]
    for option in dict.fromkeys(offered):
        text = f"{option.help} {option.range_and_default()}"
        click.echo(
            click.wrap_text(
                text, width=100, initial_indent=f"  {option.name:12}", subsequent_indent=" " * 14
            )
        )
    tell_notes(catalog.plugin_problems())


COMMANDS = (info, convert, examples, methods)
