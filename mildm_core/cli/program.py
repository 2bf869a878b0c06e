"""The group of commands, and the one plain message for whatever stops one."""

import os
import sys
from collections.abc import Sequence

import click

from mildm_core import __version__
from mildm_core.cli import ERROR, INTERRUPTED, data, experiments, models, runs
from mildm_core.cli.console import spell_out_what_cannot_be_printed
from mildm_core.support.atomic import clean_up_if_terminated
from mildm_core.support.errors import Cancelled, MildmError


@click.group(
    commands=[*data.COMMANDS, *experiments.COMMANDS, *runs.COMMANDS, *models.COMMANDS],
    context_settings={
        "help_option_names": ["-h", "--help"],
        "token_normalize_func": str.lower,
        "max_content_width": 100,
    },
)
@click.version_option(__version__, prog_name="mildm")
def mildm() -> None:
    """Multi-instance learning: test methods on bags of instances, and apply them to new ones.

    To try it, run `mildm examples`, then `mildm evaluate molecules.arff`. For the window, run
    `mildm-gui`.
    """


def run(arguments: Sequence[str] | None) -> int:
    spell_out_what_cannot_be_printed()
    clean_up_if_terminated()
    try:
        return mildm.main(arguments, "mildm", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        message, status = error.format_message(), ERROR
    except click.ClickException as error:
        message, status = f"Error: {error.format_message()}", ERROR
    except MildmError as error:
        message, status = f"Error: {error}", ERROR
    except OSError as error:
        what = error.filename or "the output"
        message, status = (
            f"Error: Could not write or read {what}: {error.strerror or error}.",
            ERROR,
        )
        _drop_unwritten_output()
    except MemoryError:
        message, status = "Error: There is not enough memory. Close other programs.", ERROR
    except Cancelled, click.Abort:
        message, status = "Cancelled.", INTERRUPTED
    click.echo(message, err=True)
    return status


def _drop_unwritten_output() -> None:
    """Python would try to write it again on exit, and print a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
