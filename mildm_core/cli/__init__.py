"""The `mildm` command. Each subcommand imports what it needs when it runs, so help is instant."""

import sys
from collections.abc import Sequence

import click

from mildm_core import __version__
from mildm_core.cli import data, experiments, models
from mildm_core.errors import Cancelled, MildmError

_ERROR, _INTERRUPTED = 2, 130


@click.group(
    commands=[*data.COMMANDS, *experiments.COMMANDS, *models.COMMANDS],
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


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    if hasattr(sys.stdout, "reconfigure"):  # a console that lacks σ or ± must not stop a run
        sys.stdout.reconfigure(errors="replace")
    try:
        return mildm.main(arguments, "mildm", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        message, status = error.format_message(), _ERROR
    except click.ClickException as error:
        message, status = f"Error: {error.format_message()}", _ERROR
    except MildmError as error:
        message, status = f"Error: {error}", _ERROR
    except MemoryError:
        message, status = "Error: There is not enough memory. Close other programs.", _ERROR
    except (Cancelled, click.Abort):
        message, status = "Cancelled.", _INTERRUPTED
    click.echo(message, err=True)
    return status
