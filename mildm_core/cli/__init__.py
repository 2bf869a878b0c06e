"""The `mildm` command. Each subcommand imports what it needs when it runs, so help is instant."""

import sys

ERROR, INTERRUPTED = 2, 130


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status."""
    try:
        # Imported here, so that Ctrl+C in the first moments is no traceback either.
        from mildm_core.cli.program import run

        return run(arguments)
    except KeyboardInterrupt:
        print("Cancelled.", file=sys.stderr)
        return INTERRUPTED
